package dev.baton.integration.torture;

import dev.baton.testkit.ChildJvm;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Starts the processes of a run: small, and each with a log of its own. */
final class Jvms {
    private Jvms() {}

    static ChildJvm start(Path log, List<String> options, Class<?> main, String... args) {
        return start(log, Map.of(), options, main, args);
    }

    static ChildJvm start(
            Path log, Map<String, String> variables, List<String> options, Class<?> main, String... args) {
        List<String> all = new ArrayList<>(List.of(
                "-Xmx192m",
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "-XX:-UsePerfData",
                "-XX:+ExitOnOutOfMemoryError",
                "-Dorg.slf4j.simpleLogger.logFile=" + log,
                "-Dorg.slf4j.simpleLogger.showDateTime=true",
                "-Dorg.slf4j.simpleLogger.dateTimeFormat=HH:mm:ss.SSS",
                "-Dorg.slf4j.simpleLogger.defaultLogLevel=info",
                "-Dorg.slf4j.simpleLogger.log.org.apache=warn"));
        all.addAll(options);
        return ChildJvm.startWithEnvironment(variables, all, main, args);
    }
}
