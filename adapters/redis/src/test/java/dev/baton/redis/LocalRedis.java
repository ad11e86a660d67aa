package dev.baton.redis;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.testkit.LocalZooKeeper;
import io.lettuce.core.KillArgs;
import io.lettuce.core.RedisClient;
import io.lettuce.core.RedisURI;
import io.lettuce.core.api.StatefulRedisConnection;
import io.lettuce.core.api.sync.RedisCommands;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.awaitility.Awaitility;
import org.awaitility.core.ThrowingRunnable;
import org.junit.jupiter.api.Assumptions;

/** A {@code redis-server} process on loopback, with its data in a directory of the test's. */
public final class LocalRedis implements AutoCloseable {
    private static final RedisClient ADMINS = RedisClient.create();

    final int port = LocalZooKeeper.freePort();

    private final List<String> command = new ArrayList<>();
    private final Path directory;
    private volatile Process process;
    private StatefulRedisConnection<String, String> admin;

    /** The options are lines of a configuration file. If they start with a sentinel's, it is one. */
    public LocalRedis(Path parent, String... options) throws IOException {
        requireRedis();
        directory = Files.createTempDirectory(parent, "redis");
        Path config = directory.resolve("redis.conf");
        Files.writeString(config, "bind 127.0.0.1\nport " + port + "\nsave \"\"\n" + String.join("\n", options) + "\n");
        Collections.addAll(command, "redis-server", config.toString());
        if (options.length > 0 && options[0].startsWith("sentinel ")) {
            command.add("--sentinel");
        }
        Runtime.getRuntime()
                .addShutdownHook(new Thread(() -> Optional.ofNullable(process).ifPresent(Process::destroyForcibly)));
        start();
    }

    private static void requireRedis() {
        boolean installed = Stream.of(System.getenv("PATH").split(File.pathSeparator, -1))
                .anyMatch(each -> Files.isExecutable(Path.of(each, "redis-server")));
        String message = "redis-server is not on the PATH; on Debian, install the package of that name";
        if (!installed && System.getenv("BATON_REQUIRE_TOOLS") != null) {
            throw new AssertionError(message);
        }
        Assumptions.assumeTrue(installed, message);
    }

    void start() throws IOException {
        Path log = directory.resolve("log");
        process = new ProcessBuilder(command)
                .directory(directory.toFile())
                .redirectErrorStream(true)
                .redirectOutput(log.toFile())
                .start();
        until(() -> assertThat(Files.readString(log)).containsAnyOf("Ready to accept connections", "+monitor"));
    }

    static void until(ThrowingRunnable assertion) {
        Awaitility.await()
                .atMost(Duration.ofSeconds(45))
                .pollInSameThread()
                .pollInterval(Duration.ofMillis(20))
                .untilAsserted(assertion);
    }

    public String uri() {
        return "redis://127.0.0.1:" + port;
    }

    synchronized RedisCommands<String, String> admin() {
        if (admin == null) {
            admin = ADMINS.connect(RedisURI.create(uri()));
        }
        return admin.sync();
    }

    /** Makes a replica miss its master's writes from now on. Both go on answering clients. */
    void stopReplicating() {
        admin().configSet("masterauth", "wrong");
        admin().clientKill(KillArgs.Builder.typeMaster());
        until(() -> assertThat(admin().info("replication")).contains("master_link_status:down"));
    }

    /** With SIGKILL. */
    synchronized void kill() {
        if (admin != null) {
            admin.close();
            admin = null;
        }
        process.destroyForcibly().onExit().join();
    }

    @Override
    public void close() {
        kill();
    }
}
