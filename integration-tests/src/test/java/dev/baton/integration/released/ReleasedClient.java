package dev.baton.integration.released;

import dev.baton.testkit.ChildJvm;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * Runs a test's main class in a child JVM on the jars of the last release, for tests in which released and current
 * clients share a path. The main class may use only what that release had.
 */
public final class ReleasedClient {
    static final Path ROOT = Path.of("..").toAbsolutePath().normalize();
    static final Path FOLDER = ROOT.resolve("released");

    private ReleasedClient() {}

    public static ChildJvm start(Class<?> mainClass, String... args) {
        List<String> options = List.of("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-Xmx256m", "-cp", classPath());
        return ChildJvm.start(options, mainClass, args);
    }

    /** The released jars, this module's test classes and other libraries, and none of today's modules. */
    public static String classPath() {
        List<String> classPath = new ArrayList<>();
        jars().forEach(jar -> classPath.add(jar.toString()));
        for (String entry : System.getProperty("java.class.path").split(File.pathSeparator, -1)) {
            if (!entry.isEmpty() && !isCurrentModule(Path.of(entry))) {
                classPath.add(entry);
            }
        }
        return String.join(File.pathSeparator, classPath);
    }

    /** Every jar that the release had, whether or not its file is there. */
    static List<Path> jars() {
        try {
            return Files.readAllLines(FOLDER.resolve("SHA256SUMS")).stream()
                    .map(line -> FOLDER.resolve(line.substring(line.lastIndexOf(' ') + 1)))
                    .toList();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Maven gives a module as its jar or as its folder of classes, depending on the phase that it runs to. */
    private static boolean isCurrentModule(Path entry) {
        return entry.endsWith("classes") || entry.getFileName().toString().startsWith("baton-");
    }
}
