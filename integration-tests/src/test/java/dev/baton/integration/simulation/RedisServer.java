package dev.baton.integration.simulation;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.baton.redis.LocalRedis;
import dev.baton.redis.internal.Script;
import io.lettuce.core.RedisClient;
import io.lettuce.core.ScriptOutputType;
import io.lettuce.core.api.sync.RedisCommands;
import io.lettuce.core.codec.ByteArrayCodec;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;

/**
 * A real {@code redis-server} that runs the real scripts, one at a time and on the simulation's clock. Its second database
 * stands for a replica.
 */
final class RedisServer implements AutoCloseable {
    /** An item as Redis has it. The record has a character for each byte, and the holder is empty if it was never claimed. */
    record Row(String key, String record, String holder) {}

    record Message(String channel, String text) {}

    /** The rows of one stream are in its order. */
    record Effect(List<Object> reply, List<Message> published, List<Row> stored) {}

    private static final String REPLICATE = """
            redis.call('SELECT', 1)
            redis.call('FLUSHDB')
            redis.call('SELECT', 0)
            for _, key in ipairs(redis.call('KEYS', '*')) do redis.call('COPY', key, key, 'DB', 1) end
            return 0""";

    private final LocalRedis process;
    private final RedisClient client;
    private final RedisCommands<byte[], byte[]> redis;
    private final String frame;
    private final Map<Script, String> digests = new EnumMap<>(Script.class);

    RedisServer(Path directory) throws IOException {
        process = new LocalRedis(directory);
        client = RedisClient.create(process.uri());
        redis = client.connect(ByteArrayCodec.INSTANCE).sync();
        try (InputStream in = RedisServer.class.getResourceAsStream("observed.lua")) {
            frame = new String(in.readAllBytes(), UTF_8);
        }
        loadScripts(UnaryOperator.identity());
    }

    /** The edit lets a test take a safeguard out. */
    void loadScripts(UnaryOperator<String> edit) {
        for (Script script : Script.values()) {
            String source = edit.apply(new String(script.source, UTF_8));
            digests.put(script, redis.scriptLoad(frame.replace("--[[script]]", source)));
        }
    }

    void wipe() {
        redis.flushall();
    }

    /** Throws Lettuce's error if Redis answers with one. */
    Effect run(Script script, byte[][] keys, byte[][] arguments, long micros) {
        byte[][] all = Arrays.copyOf(arguments, arguments.length + 1);
        all[arguments.length] = Long.toString(micros).getBytes(UTF_8);
        List<Object> parts = redis.evalsha(digests.get(script), ScriptOutputType.MULTI, keys, all);
        return new Effect(
                List.copyOf((List<?>) parts.get(0)),
                table(parts.get(1)).stream()
                        .map(row -> new Message(row.get(0), row.get(1)))
                        .toList(),
                table(parts.get(2)).stream()
                        .map(row -> new Row(row.get(0), row.get(1), row.get(2)))
                        .toList());
    }

    private static List<List<String>> table(Object rows) {
        return ((List<?>) rows)
                .stream()
                        .map(row -> ((List<?>) row)
                                .stream()
                                        .map(cell -> new String((byte[]) cell, ISO_8859_1))
                                        .toList())
                        .toList();
    }

    /** The replica catches up. */
    void replicate() {
        redis.eval(REPLICATE, ScriptOutputType.INTEGER);
    }

    /** The replica takes over, without what it had missed. */
    void failOver() {
        redis.swapdb(0, 1);
        replicate();
    }

    @Override
    public void close() {
        client.shutdown();
        process.close();
    }
}
