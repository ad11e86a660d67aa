package dev.baton.redis.internal;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.netty.channel.ChannelDuplexHandler;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelPromise;
import java.time.Duration;

/**
 * Closes a socket on which a request is met with silence, so that Lettuce makes a new one. By itself it would go on
 * writing to a dead socket until the kernel gave up.
 */
final class SilenceTimeout extends ChannelDuplexHandler {
    private final long limitNanos;
    private long askedAt;
    private boolean waiting;
    private boolean watching;

    SilenceTimeout(Duration limit) {
        limitNanos = limit.toNanos();
    }

    @Override
    public void write(ChannelHandlerContext context, Object message, ChannelPromise promise) throws Exception {
        if (!waiting) {
            waiting = true;
            askedAt = System.nanoTime();
            if (!watching) {
                watch(context);
            }
        }
        super.write(context, message, promise);
    }

    @Override
    public void channelRead(ChannelHandlerContext context, Object message) throws Exception {
        waiting = false;
        super.channelRead(context, message);
    }

    @SuppressWarnings(
            "FutureReturnValueIgnored") // Netty logs what a task throws, and closing is all that is left to try.
    private void watch(ChannelHandlerContext context) {
        long left = askedAt + limitNanos - System.nanoTime();
        watching = waiting && left > 0;
        if (watching) {
            context.executor().schedule(() -> watch(context), left, NANOSECONDS);
        } else if (waiting) {
            context.close();
        }
    }
}
