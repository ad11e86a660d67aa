package dev.baton.integration.simulation;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.io.PrintWriter;
import java.io.StringWriter;

/** Takes what Baton logs on this thread, since it reports its own bugs there rather than throw them. */
final class LogWatch implements AutoCloseable {
    private static final ThreadLocal<ByteArrayOutputStream> CAPTURED = new ThreadLocal<>();
    private static PrintStream installed;

    private final World world;
    private final boolean errorsExpected;
    private final Text text = new Text();

    /** Edits by hand give Baton reason to log errors that are no bugs. */
    LogWatch(World world, boolean errorsExpected) {
        this.world = world;
        this.errorsExpected = errorsExpected;
        install();
        CAPTURED.set(text);
    }

    /** The logger writes to whatever the standard error stream is at the time. */
    private static synchronized void install() {
        PrintStream original = System.err;
        if (!original.equals(installed)) {
            OutputStream router = new OutputStream() {
                @Override
                public void write(int oneByte) throws IOException {
                    write(new byte[] {(byte) oneByte}, 0, 1);
                }

                @Override
                public void write(byte[] bytes, int from, int length) throws IOException {
                    OutputStream captured = CAPTURED.get();
                    (captured == null ? original : captured).write(bytes, from, length);
                }
            };
            installed = new PrintStream(router, true, UTF_8);
            System.setErr(installed);
        }
    }

    static String stackOf(Throwable error) {
        StringWriter stack = new StringWriter();
        error.printStackTrace(new PrintWriter(stack));
        return stack.toString();
    }

    void afterStep() {
        if (text.isEmpty()) {
            return;
        }
        String logged = text.toString(UTF_8);
        text.reset();
        if (logged.contains("this is a bug")
                || logged.contains("A callback threw")
                || logged.contains("A listener of ")
                || (logged.contains("] ERROR ") && !errorsExpected)) {
            world.violation("bug", "Baton logged " + logged.strip());
        }
    }

    @Override
    public void close() {
        CAPTURED.remove();
    }

    private static final class Text extends ByteArrayOutputStream {
        /** Asked after every step, so it takes no lock. */
        boolean isEmpty() {
            return count == 0;
        }
    }
}
