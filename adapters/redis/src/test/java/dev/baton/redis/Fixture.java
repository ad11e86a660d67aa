package dev.baton.redis;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.lettuce.core.Limit;
import io.lettuce.core.Range;
import io.lettuce.core.RedisClient;
import io.lettuce.core.ScriptOutputType;
import io.lettuce.core.api.sync.RedisCommands;
import io.lettuce.core.codec.StringCodec;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A server's keys as the commands that make them again, one a line, with tabs between URL-encoded arguments. Unlike
 * the output of DUMP, that can be read in a review and loads into any version of Redis.
 */
final class Fixture implements AutoCloseable {
    private static final String WRITTEN_AT = "# Redis commands, URL-encoded and tab-separated. Written at ";

    private final RedisClient client;
    private final RedisCommands<String, String> redis;
    private final List<String> lines = new ArrayList<>();

    Fixture(LocalRedis server) {
        client = RedisClient.create(server.uri());
        redis = client.connect(new StringCodec(ISO_8859_1)).sync();
    }

    List<String> dump() {
        lines.clear();
        lines.add(WRITTEN_AT + System.currentTimeMillis());
        for (String key : redis.keys("*").stream().sorted().toList()) {
            switch (redis.type(key)) {
                case "string" -> add("SET", key, redis.get(key));
                case "hash" -> redis.hgetall(key).forEach((field, value) -> add("HSET", key, field, value));
                case "zset" ->
                    redis.zrangeWithScores(key, 0, -1)
                            .forEach(each -> add("ZADD", key, (long) each.getScore(), each.getValue()));
                case "stream" -> dumpStream(key);
                default -> throw new AssertionError(key + " is a " + redis.type(key));
            }
            long expiry = redis.pttl(key);
            if (expiry > 0) {
                add("PEXPIRE", key, expiry);
            }
        }
        return List.copyOf(lines);
    }

    /** Moves the scores and other times, so that the data is of that age whatever this machine's clock says. */
    void load(List<String> dumped, Duration age) {
        long writtenAt = Long.parseLong(dumped.get(0).substring(WRITTEN_AT.length()));
        long shift = System.currentTimeMillis() - age.toMillis() - writtenAt;
        for (String line : dumped.subList(1, dumped.size())) {
            String[] command = Stream.of(line.split("\t", -1))
                    .map(word -> shifted(URLDecoder.decode(word, ISO_8859_1), shift))
                    .toArray(String[]::new);
            redis.eval("redis.call(unpack(ARGV))", ScriptOutputType.VALUE, new String[0], command);
        }
    }

    @Override
    public void close() {
        client.close();
    }

    private void dumpStream(String key) {
        redis.xrange(key, Range.unbounded())
                .forEach(entry ->
                        entry.getBody().forEach((field, value) -> add("XADD", key, entry.getId(), field, value)));
        for (Object each : redis.xinfoGroups(key)) {
            List<?> info = (List<?>) each;
            String group = (String) info.get(info.indexOf("name") + 1);
            add("XGROUP", "CREATE", key, group, info.get(info.indexOf("last-delivered-id") + 1), "MKSTREAM");
            redis.xpending(key, group, Range.unbounded(), Limit.from(1000))
                    .forEach(held -> add(
                            "XCLAIM",
                            key,
                            group,
                            held.getConsumer(),
                            0,
                            held.getId(),
                            "RETRYCOUNT",
                            held.getRedeliveryCount(),
                            "FORCE"));
        }
    }

    private void add(Object... command) {
        lines.add(Stream.of(command).map(Fixture::encoded).collect(Collectors.joining("\t")));
    }

    /** Keys stay as they are, for the reader's sake. */
    private static String encoded(Object argument) {
        String text = argument.toString();
        return text.matches("[\\w:{}/-]*") ? text : URLEncoder.encode(text, ISO_8859_1);
    }

    private static String shifted(String word, long millis) {
        if (word.matches("\\d{13}")) {
            return Long.toString(Long.parseLong(word) + millis);
        }
        if (word.matches("(?s).{12}\\d{13}")) {
            // An item's id, and the end of its de-duplication window.
            return word.substring(0, 12) + shifted(word.substring(12), millis);
        }
        return word.matches("\\d{16}") ? Long.toString(Long.parseLong(word) + 1000 * millis) : word;
    }
}
