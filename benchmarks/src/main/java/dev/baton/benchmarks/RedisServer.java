package dev.baton.benchmarks;

import dev.baton.redis.RedisStore;
import dev.baton.testkit.LocalZooKeeper;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** A {@code redis-server} in its own process that forces every write to disk, as the ZooKeeper servers do. */
final class RedisServer implements AutoCloseable {
    private final Process process;
    private final String uri;

    private RedisServer(Process process, String uri) {
        this.process = process;
        this.uri = uri;
    }

    /** Returns once it answers. Its data is deleted with that of the ZooKeeper servers. */
    static RedisServer start(Servers servers) throws IOException, InterruptedException {
        int port = LocalZooKeeper.freePort();
        Path data = Files.createTempDirectory(servers.directory(), "redis-");
        Process process = new ProcessBuilder(
                        "redis-server",
                        "--bind",
                        "127.0.0.1",
                        "--port",
                        Integer.toString(port),
                        "--save",
                        "",
                        "--appendonly",
                        "yes",
                        "--appendfsync",
                        "always",
                        "--auto-aof-rewrite-percentage",
                        "0")
                .directory(data.toFile())
                .redirectOutput(ProcessBuilder.Redirect.DISCARD)
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start();
        Runtime.getRuntime().addShutdownHook(new Thread(process::destroyForcibly));
        RedisServer server = new RedisServer(process, "redis://127.0.0.1:" + port);
        try (RedisStore first = RedisStore.server(server.uri).build()) {
            first.awaitConnected(Round.TIMEOUT);
        }
        return server;
    }

    String uri() {
        return uri;
    }

    @Override
    public void close() {
        process.destroyForcibly().onExit().join();
    }
}
