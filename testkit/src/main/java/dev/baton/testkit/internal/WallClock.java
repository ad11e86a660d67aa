package dev.baton.testkit.internal;

import dev.baton.testkit.ChildJvm;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** The wall clock of child processes, set apart from this machine's with libfaketime. Their monotonic clock stays true. */
public final class WallClock {
    public static final String MISSING = "This needs libfaketime, from Debian's package of that name";

    private final Path file;

    /** The offset is kept in the file. */
    public WallClock(Path file, Duration offset) throws IOException {
        this.file = file;
        set(offset);
    }

    public static Optional<Path> library() throws IOException {
        try (Stream<Path> folders = Files.list(Path.of("/usr/lib"))) {
            return folders.map(folder -> folder.resolve("faketime/libfaketimeMT.so.1"))
                    .filter(Files::exists)
                    .findFirst();
        }
    }

    /** In whole seconds. Processes that are running see it within a second or two. */
    public void set(Duration offset) throws IOException {
        Path next = Files.writeString(
                file.resolveSibling(file.getFileName() + ".next"),
                String.format(Locale.ROOT, "%+d%n", offset.toSeconds()));
        Files.move(next, file, StandardCopyOption.ATOMIC_MOVE);
    }

    public ChildJvm start(Class<?> mainClass, String... args) throws IOException {
        List<String> options = List.of("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-Xmx256m");
        return ChildJvm.startWithEnvironment(environment(), options, mainClass, args);
    }

    /** The variables that put a process on this clock. */
    public Map<String, String> environment() throws IOException {
        return Map.of(
                "LD_PRELOAD",
                        library().orElseThrow(() -> new IOException(MISSING)).toString(),
                "FAKETIME_TIMESTAMP_FILE", file.toString(),
                "FAKETIME_CACHE_DURATION", "1",
                "FAKETIME_DONT_FAKE_MONOTONIC", "1",
                // Otherwise the JVM's timed waits return at once, and it spins.
                "FAKETIME_FORCE_MONOTONIC_FIX", "0");
    }
}
