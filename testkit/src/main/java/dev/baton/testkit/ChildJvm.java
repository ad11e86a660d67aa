package dev.baton.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * A main class running in its own JVM on this JVM's class path, so that a test can crash or freeze it.
 *
 * <p>Talk to it in lines of UTF-8 over its standard input and output; its standard error is this JVM's. It is killed
 * on {@link #close}, or else when this JVM shuts down. {@link #pause} and {@link #resume} need a POSIX shell.
 *
 * <p>Thread-safe. Each line of output goes to one reader.
 */
public final class ChildJvm implements AutoCloseable {
    private static final List<String> QUICK_START = List.of("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-Xmx256m");
    private static final Set<Process> running = ConcurrentHashMap.newKeySet();

    static {
        Runtime.getRuntime().addShutdownHook(new Thread(() -> running.forEach(Process::destroyForcibly)));
    }

    private final String name;
    private final Process process;
    private final AtomicReference<@Nullable Process> guard = new AtomicReference<>();

    // An empty element is the end of the output.
    private final BlockingQueue<Optional<String>> lines = new LinkedBlockingQueue<>();

    private ChildJvm(String name, Process process) {
        this.name = name + " (pid " + process.pid() + ")";
        this.process = process;
        running.add(process);
        TestThreads.start("child-output", this::collectOutput);
    }

    /** Starts {@code mainClass} in a JVM that is tuned to start quickly, with a heap of 256 MB. */
    public static ChildJvm start(Class<?> mainClass, String... args) {
        return start(QUICK_START, mainClass, args);
    }

    /**
     * Starts {@code mainClass} with these JVM options, which may name another class path. Settings of SLF4J's
     * simple logger are passed on as well.
     */
    public static ChildJvm start(List<String> jvmOptions, Class<?> mainClass, String... args) {
        return startWithEnvironment(Map.of(), jvmOptions, mainClass, args);
    }

    /** Like {@link #start(List, Class, String...)}, with these variables added to its environment. */
    public static ChildJvm startWithEnvironment(
            Map<String, String> variables, List<String> jvmOptions, Class<?> mainClass, String... args) {
        List<String> command = new ArrayList<>();
        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        command.addAll(List.of("-Dfile.encoding=UTF-8", "-Dstdout.encoding=UTF-8"));
        System.getProperties().stringPropertyNames().stream()
                .filter(key -> key.startsWith("org.slf4j.simpleLogger."))
                .forEach(key -> command.add("-D" + key + "=" + System.getProperty(key)));
        command.addAll(List.of("-cp", System.getProperty("java.class.path")));
        command.addAll(jvmOptions);
        command.add(mainClass.getName());
        command.addAll(List.of(args));
        try {
            ProcessBuilder builder = new ProcessBuilder(command).redirectError(Redirect.INHERIT);
            builder.environment().putAll(variables);
            return new ChildJvm(mainClass.getSimpleName(), builder.start());
        } catch (IOException e) {
            throw new UncheckedIOException("Cannot start a JVM for " + mainClass.getName(), e);
        }
    }

    /** Returns the process id. */
    public long pid() {
        return process.pid();
    }

    /** Returns whether the process exists, paused or not. */
    public boolean isAlive() {
        return process.isAlive();
    }

    /**
     * Returns the next line of output. Lines written before the process ended can still be read.
     *
     * @throws IllegalStateException if the output has ended
     */
    public String readLine(Duration timeout) throws InterruptedException, TimeoutException {
        return awaitLine("", timeout);
    }

    /**
     * Skips output up to the next line that starts with {@code prefix}, and returns that whole line.
     *
     * @throws IllegalStateException if the output ends first
     */
    public String awaitLine(String prefix, Duration timeout) throws InterruptedException, TimeoutException {
        String wanted = prefix.isEmpty() ? "a line" : "a line that starts with \"" + prefix + "\"";
        long deadline = System.nanoTime() + timeout.toNanos();
        while (true) {
            Optional<String> line = lines.poll(deadline - System.nanoTime(), TimeUnit.NANOSECONDS);
            if (line == null) {
                throw new TimeoutException(name + " did not write " + wanted + " within " + timeout.toMillis() + " ms");
            }
            if (line.isEmpty()) {
                lines.add(line);
                throw new IllegalStateException(name + " ended before it wrote " + wanted);
            }
            if (line.get().startsWith(prefix)) {
                return line.get();
            }
        }
    }

    /** Returns the unread lines without waiting for more. After {@link #kill} or {@link #awaitExit}, that is all. */
    public List<String> drainLines() {
        List<Optional<String>> unread = new ArrayList<>();
        lines.drainTo(unread);
        if (unread.contains(Optional.<String>empty())) {
            lines.add(Optional.empty());
        }
        return unread.stream().flatMap(Optional::stream).toList();
    }

    /** Writes a line to the standard input of the process. */
    public synchronized void writeLine(String line) {
        try {
            process.getOutputStream().write((line + "\n").getBytes(UTF_8));
            process.getOutputStream().flush();
        } catch (IOException e) {
            throw new UncheckedIOException("Cannot write to " + name, e);
        }
    }

    /** Freezes the process with SIGSTOP, as a long garbage collection would. It dies if this JVM is killed meanwhile. */
    public void pause() {
        // A frozen process cannot notice that its input has ended, so a shell does that for it.
        replaceGuard(shell("trap '' HUP INT TERM; read -r _; kill -KILL " + pid(), "pause " + name));
        signal("STOP");
    }

    /** Lets a paused process run on. */
    public void resume() {
        signal("CONT");
        replaceGuard(null);
    }

    /** Kills the process with SIGKILL, so that it cleans nothing up, and waits until it is gone. Safe to repeat. */
    public void kill() {
        // Process.destroyForcibly would also discard output that is still in the pipe.
        process.toHandle().destroyForcibly();
        awaitEnd();
    }

    /** Waits for the process to end by itself, and returns its exit code. */
    public int awaitExit(Duration timeout) throws InterruptedException, TimeoutException {
        if (!process.waitFor(timeout.toNanos(), TimeUnit.NANOSECONDS)) {
            throw new TimeoutException(name + " did not end within " + timeout.toMillis() + " ms");
        }
        awaitEnd();
        return process.exitValue();
    }

    /** Does the same as {@link #kill}. */
    @Override
    public void close() {
        kill();
    }

    private void replaceGuard(@Nullable Process next) {
        Process last = guard.getAndSet(next);
        if (last != null) {
            // Through the handle, since Process.destroyForcibly also ends the shell's input.
            last.toHandle().destroyForcibly();
        }
        if (next != null && !process.isAlive()) {
            replaceGuard(null);
        }
    }

    private void awaitEnd() {
        TestThreads.await(name + " to end", () -> !process.isAlive() && !running.contains(process));
    }

    private void signal(String signal) {
        // Once the process has gone, its id may be another's.
        if (!process.isAlive()) {
            throw new IllegalStateException(name + " has ended");
        }
        String purpose = "send SIG" + signal + " to " + name;
        if (shell("kill -" + signal + " " + pid(), purpose).onExit().join().exitValue() != 0) {
            throw new IllegalStateException("Cannot " + purpose);
        }
    }

    private static Process shell(String script, String purpose) {
        try {
            return new ProcessBuilder("sh", "-c", script).start();
        } catch (IOException e) {
            throw new UncheckedIOException("Cannot " + purpose, e);
        }
    }

    private void collectOutput() {
        try (BufferedReader output = process.inputReader(UTF_8)) {
            output.lines().forEach(line -> lines.add(Optional.of(line)));
        } catch (IOException | UncheckedIOException e) {
            // A broken pipe ends the output too.
        } finally {
            lines.add(Optional.empty());
            process.onExit().join();
            replaceGuard(null);
            running.remove(process);
        }
    }
}
