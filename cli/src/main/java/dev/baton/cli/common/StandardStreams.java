package dev.baton.cli.common;

import java.io.FileDescriptor;
import java.io.IOException;
import java.lang.reflect.Method;
import java.nio.file.Files;
import java.nio.file.Path;

/** What has become of the streams that this process was started with. */
public final class StandardStreams {
    private static final int POLLOUT = 4;
    private static final int POLLERR_OR_POLLHUP = 8 | 16;

    private StandardStreams() {}

    /** If it was, the JVM has given its descriptor to the first file that it opened, which nobody means to read. */
    public static boolean inputWasClosed() {
        try {
            return Files.isSameFile(Path.of("/dev/fd/0"), Path.of(System.getProperty("java.home"), "lib", "modules"));
        } catch (IOException notThatFile) {
            return false;
        }
    }

    /** Whether standard output or error is a pipe that nobody reads any more. It writes nothing to find out. */
    public static boolean outputIsBroken() {
        try {
            // Java has no public way to poll a descriptor. The jar's manifest opens this one.
            Method poll = Class.forName("sun.nio.ch.Net")
                    .getDeclaredMethod("poll", FileDescriptor.class, int.class, long.class);
            poll.setAccessible(true);
            int events = (int) poll.invoke(null, FileDescriptor.out, POLLOUT, 0L)
                    | (int) poll.invoke(null, FileDescriptor.err, POLLOUT, 0L);
            return (events & POLLERR_OR_POLLHUP) != 0;
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException("Cannot look at the standard output", e);
        }
    }
}
