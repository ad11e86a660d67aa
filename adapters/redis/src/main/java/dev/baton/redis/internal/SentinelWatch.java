package dev.baton.redis.internal;

import dev.baton.session.internal.runtime.Futures;
import dev.baton.session.internal.runtime.Loop;
import io.lettuce.core.sentinel.api.StatefulRedisSentinelConnection;
import java.net.SocketAddress;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Asks a sentinel for the master's address twice a second, and reports a change. After a planned failover the old master goes on
 * taking writes for some seconds, all of which are lost, and nothing on its connection shows that. Used on the loop.
 */
final class SentinelWatch {
    private static final long PERIOD = TimeUnit.MILLISECONDS.toNanos(500);

    private final Loop loop;
    private final Supplier<CompletionStage<StatefulRedisSentinelConnection<String, String>>> connect;
    private final String masterName;
    private final Runnable onChange;
    private @Nullable CompletionStage<StatefulRedisSentinelConnection<String, String>> connection;
    private @Nullable SocketAddress master;
    private boolean closed;

    SentinelWatch(
            Loop loop,
            Supplier<CompletionStage<StatefulRedisSentinelConnection<String, String>>> connect,
            String masterName,
            Runnable onChange) {
        this.loop = loop;
        this.connect = connect;
        this.masterName = masterName;
        this.onChange = onChange;
    }

    void ask() {
        if (closed) {
            return;
        }
        CompletionStage<StatefulRedisSentinelConnection<String, String>> asked =
                connection != null ? connection : connect.get();
        connection = asked;
        Futures.onDone(
                asked.thenCompose(made -> made.async().getMasterAddrByName(masterName)),
                address -> loop.execute(() -> answered(address)),
                error -> loop.execute(() -> {
                    // The next connection is to whichever sentinel answers first.
                    Futures.onDone(asked, LettuceClient::close, never -> {});
                    connection = null;
                    answered(null);
                }));
    }

    private void answered(@Nullable SocketAddress address) {
        if (address != null && !address.equals(master) && !closed) {
            if (master != null) {
                onChange.run();
            }
            master = address;
        }
        loop.schedule(PERIOD, this::ask);
    }

    void close() {
        closed = true;
    }
}
