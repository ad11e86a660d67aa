package dev.baton.testkit;

import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.IntToLongFunction;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * One direction of a proxied connection. One thread reads frames and another delivers them when they are due, so that
 * a delay adds latency without limiting throughput.
 */
final class Pipe {
    interface Inspector {
        /** Returns false to end the connection in place of delivering this frame. */
        boolean admit(byte[] frame);
    }

    interface Destination {
        Socket open() throws IOException;
    }

    /** A null frame is the end of the stream, which is delayed and held like any other. */
    private record Parcel(@Nullable ByteBuffer frame, long dueNanos) {}

    private static final int MAX_FRAME_BYTES = 256 << 20;
    private static final int BUFFER_BYTES = 1 << 16;

    private final BlockingQueue<Parcel> inFlight = new LinkedBlockingQueue<>();
    private final LongSupplier delayNanos;
    private final IntToLongFunction nanosToCarry;
    private final BooleanSupplier held;
    private volatile boolean closed;
    private volatile @Nullable Thread deliverer;

    Pipe(LongSupplier delayNanos, IntToLongFunction nanosToCarry, BooleanSupplier held) {
        this.nanosToCarry = nanosToCarry;
        this.delayNanos = delayNanos;
        this.held = held;
    }

    /** Reads until the stream ends or the inspector refuses a frame. */
    void readFrom(Socket source, Inspector inspector) {
        try {
            DataInputStream in = new DataInputStream(new BufferedInputStream(source.getInputStream(), BUFFER_BYTES));
            long busyUntil = System.nanoTime();
            for (int length = in.readInt(); length >= 0 && length <= MAX_FRAME_BYTES; length = in.readInt()) {
                byte[] frame = new byte[length];
                in.readFully(frame);
                long now = System.nanoTime();
                busyUntil = now + Math.max(0, busyUntil - now) + nanosToCarry.applyAsLong(Integer.BYTES + length);
                long due = busyUntil + delayNanos.getAsLong();
                if (!inspector.admit(frame)) {
                    break;
                }
                inFlight.add(new Parcel(ByteBuffer.wrap(frame), due));
            }
        } catch (IOException e) {
            // A reset is passed on as the end of the stream.
        } finally {
            inFlight.add(new Parcel(null, System.nanoTime() + delayNanos.getAsLong()));
        }
    }

    /** Delivers until the stream ends. The destination is opened when the first frame gets through. */
    void deliverTo(Destination destination) {
        deliverer = Thread.currentThread();
        try {
            DataOutputStream out = null;
            while (true) {
                ByteBuffer frame = awaitTurn(inFlight.take());
                if (frame == null) {
                    return;
                }
                if (out == null) {
                    out = new DataOutputStream(
                            new BufferedOutputStream(destination.open().getOutputStream(), BUFFER_BYTES));
                }
                out.writeInt(frame.remaining());
                out.write(frame.array(), frame.arrayOffset(), frame.remaining());
                Parcel next = inFlight.peek();
                if (next == null
                        || next.frame() == null
                        || next.dueNanos() - System.nanoTime() > 0
                        || held.getAsBoolean()) {
                    out.flush();
                }
            }
        } catch (IOException | InterruptedException e) {
            // The caller closes the connection however delivery ends.
        }
    }

    /** Makes the deliverer look again at whether it is held. */
    void wake() {
        Thread thread = deliverer;
        if (thread != null) {
            LockSupport.unpark(thread);
        }
    }

    void close() {
        closed = true;
        inFlight.add(new Parcel(null, 0));
        wake();
    }

    private @Nullable ByteBuffer awaitTurn(Parcel parcel) {
        while (!closed) {
            long early = parcel.dueNanos() - System.nanoTime();
            if (early > 0) {
                LockSupport.parkNanos(early);
            } else if (held.getAsBoolean()) {
                LockSupport.park();
            } else {
                return parcel.frame();
            }
        }
        return null;
    }
}
