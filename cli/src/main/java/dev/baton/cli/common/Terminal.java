package dev.baton.cli.common;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.baton.session.internal.runtime.Text;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStreamWriter;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.Locale;

/** All that commands print. Control characters are written as escapes, so no text from a node can steer a terminal. */
public final class Terminal {
    private static final PrintWriter OUT = writer(FileDescriptor.out);
    private static final PrintWriter ERR = writer(FileDescriptor.err);

    private Terminal() {}

    /** A line of standard output. Ends the command if nobody reads it any more. */
    public static void say(String line) {
        OUT.println(Text.printable(line));
        if (OUT.checkError()) {
            throw new Failure(Exit.BROKEN_PIPE, "");
        }
    }

    public static void warn(String line) {
        ERR.println("baton: " + Text.printable(line));
    }

    public static void trace(Throwable error) {
        StringWriter trace = new StringWriter();
        error.printStackTrace(new PrintWriter(trace));
        trace.toString().lines().forEach(line -> ERR.println(Text.printable(line.replace("\t", "    "))));
    }

    /** Overwrites the present line of standard error, which must be a terminal. Empty text clears it. */
    public static void progress(String text) {
        ERR.print("\r" + text + "\033[K");
        ERR.flush();
    }

    /** Whether the file descriptor is a terminal. {@link System#console} cannot tell for a single one. */
    public static boolean isAt(int descriptor) throws IOException, InterruptedException {
        ProcessBuilder test = new ProcessBuilder("sh", "-c", "test -t " + descriptor);
        return test.inheritIO().start().waitFor() == 0;
    }

    /** Such as "1 item" or "2,000 items". */
    public static String count(long number, String noun) {
        return String.format(Locale.ROOT, "%,d %s%s", number, noun, number == 1 ? "" : "s");
    }

    private static PrintWriter writer(FileDescriptor stream) {
        return new PrintWriter(new OutputStreamWriter(new FileOutputStream(stream), UTF_8), true);
    }
}
