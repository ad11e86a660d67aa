package dev.baton.cli;

import dev.baton.cli.common.Exit;
import dev.baton.cli.common.Failure;
import dev.baton.cli.common.Port;
import dev.baton.cli.common.Signals;
import dev.baton.cli.common.Terminal;
import dev.baton.testkit.LocalZooKeeper;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "server",
        description = {
            "Run a local ZooKeeper that keeps its data.",
            "It listens on loopback only, and is meant for development."
        },
        footer = {"%nExample:", "  baton server --port 2181 --data ./baton-data"})
final class ServerCommand implements Callable<Integer> {
    @Option(
            names = {"-p", "--port"},
            paramLabel = "N",
            converter = Port.class,
            description = "The port, or 0 for a free one. Default: 2181.")
    int port = 2181;

    @Option(names = "--data", paramLabel = "DIR", description = "Where the data is kept. Default: ./baton-data.")
    Path data = Path.of("baton-data");

    @Override
    public Integer call() throws IOException, InterruptedException {
        try (FileChannel lockFile = openLockFile()) {
            // Two servers that append to one log would ruin it.
            if (lockFile.tryLock() == null) {
                throw new Failure(
                        Exit.FAILED, "Another server is using " + data + ". Stop it, or choose another --data");
            }
            try (LocalZooKeeper server = start()) {
                Terminal.say("ZooKeeper is running, with its data in "
                        + data.toAbsolutePath().normalize() + ". Ctrl-C stops it. To use it:");
                Terminal.say("  export BATON_CONNECT=" + server.connectString());
                return Signals.await();
            }
        }
    }

    private FileChannel openLockFile() {
        try {
            Files.createDirectories(data);
            return FileChannel.open(data.resolve("lock"), StandardOpenOption.CREATE, StandardOpenOption.WRITE);
        } catch (IOException e) {
            throw new Failure(Exit.FAILED, "Cannot write to the directory " + data + ". Choose another --data");
        }
    }

    private LocalZooKeeper start() {
        try {
            return LocalZooKeeper.builder().port(port).dataDirectory(data).start();
        } catch (UncheckedIOException e) {
            throw new Failure(Exit.FAILED, String.valueOf(e.getMessage())).then("Choose another --port or --data");
        }
    }
}
