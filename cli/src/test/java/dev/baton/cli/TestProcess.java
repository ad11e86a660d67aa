package dev.baton.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.json.JsonMapper;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The packaged jar, or another program, as a real process. Its output goes to files, so it never blocks on a pipe. */
final class TestProcess implements AutoCloseable {
    static final Duration PATIENCE = Duration.ofSeconds(170);
    static final Path JAR = Path.of(System.getProperty("baton.jar"));
    private static final String JAVA =
            Path.of(System.getProperty("java.home"), "bin", "java").toString();
    private static final Path CLASS_ARCHIVE = JAR.resolveSibling("tests.jsa");
    private static boolean archived;

    private final Process process;
    private final Path out;
    private final Path err;

    TestProcess(Path directory, Map<String, String> environment, List<String> command) throws IOException {
        out = Files.createTempFile(directory, "out", ".txt");
        err = Files.createTempFile(directory, "err", ".txt");
        ProcessBuilder builder = new ProcessBuilder(command)
                .directory(directory.toFile())
                .redirectOutput(out.toFile())
                .redirectError(err.toFile());
        builder.environment()
                .keySet()
                .removeIf(name -> name.startsWith("BATON_") || name.matches(".*JAVA(_TOOL)?_OPT(ION)?S"));
        builder.environment().putAll(environment);
        process = builder.start();
    }

    static List<String> java(Path jar, List<String> options, String... args) {
        List<String> command = new ArrayList<>(List.of(
                JAVA,
                "-XX:TieredStopAtLevel=1",
                "-XX:CompileThresholdScaling=10",
                "-XX:+UseSerialGC",
                "-XX:-UsePerfData",
                "-Xmx256m"));
        command.addAll(options);
        command.addAll(List.of("-jar", jar.toString()));
        command.addAll(List.of(args));
        return command;
    }

    /** The command line for these arguments. Classes that a first run has archived make each later start cheaper. */
    static synchronized List<String> baton(String... args) throws Exception {
        if (!archived) {
            List<String> options = List.of("-XX:ArchiveClassesAtExit=" + CLASS_ARCHIVE);
            String words = "routes register /warm-up service host:1 --connect-timeout=1m -c "
                    + OnOneServer.SERVER.connectString() + " true";
            List<String> first = java(JAR, options, words.split(" "));
            try (TestProcess run = new TestProcess(JAR.getParent(), Map.of(), first)) {
                run.exits(0);
            }
            archived = true;
        }
        return java(JAR, List.of("-XX:SharedArchiveFile=" + CLASS_ARCHIVE, "-Xlog:disable"), args);
    }

    TestProcess type(byte[] input) throws IOException {
        process.getOutputStream().write(input);
        process.getOutputStream().flush();
        return this;
    }

    TestProcess type(String input) throws IOException {
        return type(input.getBytes(UTF_8));
    }

    /** Ends the input and waits for the process. */
    int exitCode() throws Exception {
        process.getOutputStream().close();
        assertThat(process.waitFor(PATIENCE.toSeconds(), TimeUnit.SECONDS))
                .as("ended: %s", this)
                .isTrue();
        return process.exitValue();
    }

    TestProcess exits(int code) throws Exception {
        assertThat(exitCode()).as("exit code of %s", this).isEqualTo(code);
        return this;
    }

    /** Checks that it succeeds with nothing on standard error, and returns its output. */
    String output() throws Exception {
        assertThat(exits(0).err()).isEmpty();
        return out();
    }

    JsonNode json() throws Exception {
        return new JsonMapper().readTree(output());
    }

    /** Checks that it fails with this code and a single line, and returns that line. */
    String error(int code) throws Exception {
        assertThat(exits(code).err()).startsWith("baton: ").hasLineCount(1);
        return err();
    }

    /** Waits for output that matches, and returns the match's last group. */
    String awaitOutput(String regex) {
        Pattern pattern = Pattern.compile(regex);
        await().atMost(PATIENCE)
                .pollInterval(Duration.ofMillis(20))
                .until(() -> !process.isAlive() || pattern.matcher(out()).find());
        Matcher match = pattern.matcher(out());
        assertThat(match.find()).as("%s in %s", regex, this).isTrue();
        return match.group(match.groupCount());
    }

    TestProcess signal(String name) throws Exception {
        return kill(name, Long.toString(process.pid()));
    }

    /** For a process that was started as the leader of a group of its own. */
    TestProcess signalGroup(String name) throws Exception {
        return kill(name, "-- -" + process.pid());
    }

    private TestProcess kill(String name, String target) throws Exception {
        assertThat(process.isAlive()).as("running: %s", this).isTrue();
        new ProcessBuilder("sh", "-c", "kill -s " + name + " " + target).start().waitFor();
        return this;
    }

    boolean isAlive() {
        return process.isAlive();
    }

    /** Whether a process runs. An orphan that nobody has reaped yet does not: it has no command any more. */
    static boolean isRunning(long pid) {
        return ProcessHandle.of(pid).flatMap(handle -> handle.info().command()).isPresent();
    }

    String out() {
        return read(out);
    }

    String err() {
        return read(err);
    }

    private static String read(Path file) {
        try {
            return new String(Files.readAllBytes(file), UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void close() {
        List<ProcessHandle> descendants = process.descendants().toList();
        process.destroyForcibly().onExit().join();
        descendants.forEach(ProcessHandle::destroyForcibly);
        // Or one might still write to the directory while JUnit deletes it.
        await().atMost(PATIENCE)
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(20))
                .until(() -> descendants.stream().map(ProcessHandle::pid).noneMatch(TestProcess::isRunning));
    }

    @Override
    public String toString() {
        return "a process with output [" + out() + "] and errors [" + err() + "]";
    }
}
