package dev.baton.benchmarks;

import static dev.baton.benchmarks.QueueWork.ITEM;
import static dev.baton.benchmarks.Round.TIMEOUT;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.baton.benchmarks.Round.Result;
import dev.baton.queues.Codec;
import dev.baton.queues.WorkQueue;
import dev.baton.redis.RedisStore;
import io.lettuce.core.Consumer;
import io.lettuce.core.RedisClient;
import io.lettuce.core.StreamMessage;
import io.lettuce.core.XReadArgs;
import io.lettuce.core.XReadArgs.StreamOffset;
import io.lettuce.core.api.StatefulRedisConnection;
import io.lettuce.core.api.async.RedisAsyncCommands;
import io.lettuce.core.codec.ByteArrayCodec;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Future;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** The work queue on Redis beside bare pipelined stream commands, and beside the same queue on ZooKeeper. */
final class RedisSuite {
    private static final double TARGET = 0.6;
    private static final int PUTS_PER_FLUSH = 500;
    private static final byte[] NAME = "bare".getBytes(UTF_8);

    private final String uri;
    private final RedisClient client;

    private RedisSuite(String uri, RedisClient client) {
        this.uri = uri;
        this.client = client;
    }

    static List<Scenario> scenarios() {
        return Stream.of(plainQueues(), features(), LargeBacklog.scenariosOnRedis())
                .flatMap(List::stream)
                .toList();
    }

    /** The peer is a queue on Redis without the feature. */
    private static List<Scenario> features() {
        return List.of(
                scenario("deduplicated-puts", 0.35, suite -> suite.deduplicatedPuts(0)),
                scenario("repeated-puts", 0.2, suite -> suite.deduplicatedPuts(10)),
                scenario(
                        "prioritized-drain",
                        0.8,
                        suite -> new Comparison(
                                round -> QueueFeatureWork.prioritizedDrain(round, suite.builder(round)),
                                "Plain",
                                suite::batonDrain)));
    }

    private Comparison deduplicatedPuts(int repeatPeriod) {
        return new Comparison(
                round -> QueueFeatureWork.deduplicatedPuts(round, builder(round), repeatPeriod),
                "Plain",
                round -> QueueWork.puts(round, queue(round)));
    }

    private static List<Scenario> plainQueues() {
        return List.of(
                scenario(
                        "puts",
                        TARGET,
                        suite -> new Comparison(
                                        round -> QueueWork.puts(round, suite.queue(round)), "Bare", suite::barePuts)
                                .beside("ZooKeeper", QueueWork::batonPuts)),
                scenario(
                        "drain",
                        TARGET,
                        suite -> new Comparison(suite::batonDrain, "Bare", suite::bareDrain)
                                .beside("ZooKeeper", QueueWork::batonDrain)));
    }

    private static Scenario scenario(String scenario, double target, Function<RedisSuite, Comparison> comparison) {
        return QueueSuite.shortened(scenario, 4, (name, bench) -> {
            try (RedisServer server = RedisServer.start(bench.servers());
                    RedisClient client = RedisClient.create(server.uri())) {
                // The proxy that adds a delay speaks only ZooKeeper's protocol.
                List<Network> networks =
                        bench.networks().stream().filter(Network::isDirect).toList();
                comparison
                        .apply(new RedisSuite(server.uri(), client))
                        .target(Network.LOOPBACK, target)
                        .run(
                                name,
                                new Bench(
                                        bench.servers(),
                                        networks,
                                        bench.rounds(),
                                        bench.roundLength(),
                                        bench.warmUp(),
                                        bench.report()));
            }
        });
    }

    /** The server is emptied when the round ends. */
    private StatefulRedisConnection<byte[], byte[]> connect(Round round) {
        StatefulRedisConnection<byte[], byte[]> connection = round.closing(client.connect(ByteArrayCodec.INSTANCE));
        round.closing(() -> {
            connection.setAutoFlushCommands(true);
            connection.sync().flushall();
        });
        return connection;
    }

    private WorkQueue.Builder<byte[]> builder(Round round) {
        connect(round);
        return round.closing(RedisStore.server(uri).build()).workQueue(round.path(), Codec.bytes());
    }

    private WorkQueue<byte[]> queue(Round round) throws InterruptedException {
        WorkQueue<byte[]> queue = round.closing(builder(round).build());
        queue.settings(TIMEOUT);
        return queue;
    }

    private Result batonDrain(Round round) throws Exception {
        int backlog = QueueWork.backlog(round);
        WorkQueue<byte[]> queue = queue(round);
        QueueWork.fill(queue, backlog);
        Result result = round.time(() -> QueueWork.drain(queue, backlog));
        QueueWork.require(queue.stats(TIMEOUT).isEmpty(), "Baton left items behind");
        return result;
    }

    private Result barePuts(Round round) throws Exception {
        StatefulRedisConnection<byte[], byte[]> connection = connect(round);
        long end = System.nanoTime() + round.length().toNanos();
        return round.time(() -> add(connection, count -> System.nanoTime() - end < 0));
    }

    /** Returns how many it added, once all are confirmed. */
    private static long add(StatefulRedisConnection<byte[], byte[]> connection, Predicate<Long> goOn) throws Exception {
        connection.setAutoFlushCommands(false);
        RedisAsyncCommands<byte[], byte[]> commands = connection.async();
        Map<byte[], byte[]> body = Collections.singletonMap(NAME, ITEM);
        Deque<Future<String>> unconfirmed = new ArrayDeque<>();
        long count = 0;
        for (; goOn.test(count); count += PUTS_PER_FLUSH) {
            while (unconfirmed.size() + PUTS_PER_FLUSH > QueueWork.UNCONFIRMED_PUTS) {
                result(unconfirmed.remove());
            }
            for (int i = 0; i < PUTS_PER_FLUSH; i++) {
                unconfirmed.add(commands.xadd(NAME, body));
            }
            connection.flushCommands();
        }
        while (!unconfirmed.isEmpty()) {
            result(unconfirmed.remove());
        }
        connection.setAutoFlushCommands(true);
        return count;
    }

    private Result bareDrain(Round round) throws Exception {
        StatefulRedisConnection<byte[], byte[]> connection = connect(round);
        int backlog = QueueWork.backlog(round);
        add(connection, count -> count < backlog);
        connection.sync().xgroupCreate(StreamOffset.from(NAME, "0"), NAME);
        connection.setAutoFlushCommands(false);
        RedisAsyncCommands<byte[], byte[]> commands = connection.async();
        return round.time(() -> {
            long deleted = 0;
            List<Future<Long>> removal = List.of();
            do {
                Future<List<StreamMessage<byte[], byte[]>>> read = read(commands);
                connection.flushCommands();
                String[] ids = result(read).stream().map(StreamMessage::getId).toArray(String[]::new);
                deleted += removal.isEmpty() ? 0 : result(removal.get(1));
                removal =
                        ids.length == 0 ? List.of() : List.of(commands.xack(NAME, NAME, ids), commands.xdel(NAME, ids));
            } while (!removal.isEmpty());
            return deleted;
        });
    }

    @SuppressWarnings("unchecked") // Lettuce takes the streams as generic varargs.
    private static Future<List<StreamMessage<byte[], byte[]>>> read(RedisAsyncCommands<byte[], byte[]> commands) {
        return commands.xreadgroup(
                Consumer.from(NAME, NAME), XReadArgs.Builder.count(QueueWork.BATCH), StreamOffset.lastConsumed(NAME));
    }

    private static <T> T result(Future<T> reply) throws Exception {
        return reply.get(TIMEOUT.toNanos(), NANOSECONDS);
    }
}
