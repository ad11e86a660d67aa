package dev.baton.cli.common;

import dev.baton.session.internal.runtime.Deadline;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandleProxies;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The process's signals. The first one interrupts the main thread, which then closes what it has opened, and a second
 * one exits at once. While a user's command runs, they go to it instead.
 */
public final class Signals {
    /** The JVM keeps SIGQUIT for itself. It has a use for SIGUSR2 only while it profiles, and crashes on another's. */
    private static final List<String> HANDLED = List.of("HUP", "INT", "TERM", "USR1", "USR2");

    private static final CompletableFuture<Void> FIRST = new CompletableFuture<>();

    public record Signal(String name, int number) {}

    private static @Nullable Consumer<Signal> receiver;
    private static int received;

    private Signals() {}

    /** Installs the handlers by reflection, since javac's warning about sun.misc cannot be switched off. */
    public static void install() {
        try {
            Class<?> signalType = Class.forName("sun.misc.Signal");
            Class<?> handlerType = Class.forName("sun.misc.SignalHandler");
            MethodHandle run =
                    MethodHandles.lookup().findVirtual(Runnable.class, "run", MethodType.methodType(void.class));
            Thread main = Thread.currentThread();
            for (String name : HANDLED) {
                Object signal = signalType.getConstructor(String.class).newInstance(name);
                int number = (int) signalType.getMethod("getNumber").invoke(signal);
                Runnable action = () -> receive(new Signal(name, number), main);
                Object handler = MethodHandleProxies.asInterfaceInstance(
                        handlerType, MethodHandles.dropArguments(run.bindTo(action), 0, signalType));
                signalType.getMethod("handle", signalType, handlerType).invoke(null, signal, handler);
            }
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException("Baton's command line needs POSIX signals", e);
        }
    }

    /** Starts something, and sends every later signal to it. Fails without starting it if a signal has come already. */
    public static synchronized <T> T divertTo(Supplier<T> start, BiConsumer<T, Signal> newReceiver) {
        if (received != 0) {
            throw new Failure(exitCode(), "");
        }
        T started = start.get();
        receiver = signal -> newReceiver.accept(started, signal);
        return started;
    }

    public static synchronized boolean wasReceived() {
        return received != 0;
    }

    public static boolean awaitReceived(Duration timeout) {
        return Deadline.after(timeout).awaitUninterruptibly(FIRST);
    }

    public static synchronized int exitCode() {
        return Exit.SIGNALLED + received;
    }

    /** For commands that run until they are told to stop. */
    public static int await() throws InterruptedException {
        new CountDownLatch(1).await();
        return exitCode();
    }

    private static synchronized void receive(Signal signal, Thread main) {
        if (receiver != null) {
            receiver.accept(signal);
        } else if (received == 0) {
            received = signal.number();
            FIRST.complete(null);
            main.interrupt();
        } else {
            System.exit(Exit.SIGNALLED + signal.number());
        }
    }
}
