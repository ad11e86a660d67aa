package dev.baton.registry;

import dev.baton.session.BatonException;
import dev.baton.session.ClosedException;
import dev.baton.session.IncompatibleException;
import dev.baton.session.Subscription;
import dev.baton.session.internal.client.Call;
import dev.baton.session.internal.client.Core;
import dev.baton.session.internal.client.Session;
import dev.baton.session.internal.recipe.UserListener;
import dev.baton.session.internal.runtime.Backoff;
import dev.baton.session.internal.runtime.Subscribers;
import dev.baton.session.internal.wire.Request;
import dev.baton.session.internal.wire.WatchKind;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.apache.zookeeper.KeeperException.Code;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Follows one settings node with a one-shot watch, which the client arms again after a reconnect. On the loop. */
final class SettingsReader implements SettingsWatch, Core.Observer {
    private static final Logger LOG = LoggerFactory.getLogger(SettingsReader.class);

    private final Core core;
    private final SettingsNode node;
    private final RegistryMeters meters;
    private final CompletableFuture<Void> loaded = new CompletableFuture<>();
    private final Subscribers<Consumer<ServiceSettings>> listeners = new Subscribers<>();
    private Subscription observation = () -> {};
    private Subscription watch = () -> {};
    private Subscription reading = () -> {};
    private volatile ServiceSettings current;
    private volatile boolean closed;
    private int refusals;

    SettingsReader(Core core, SettingsNode node, RegistryMeters meters) {
        this.core = core;
        this.node = node;
        this.meters = meters;
        this.current = node.of(Optional.empty());
    }

    /** On any thread. */
    CompletableFuture<Void> open() {
        core.loop().execute(() -> {
            observation = core.observe(this);
            joinSession();
        });
        return loaded;
    }

    @Override
    public void ended(Session session) {
        joinSession();
    }

    private void joinSession() {
        watch.close();
        if (core.isOpen()) {
            watch = core.session().watch(node.path(), WatchKind.DATA, event -> read());
            read();
        } else {
            loaded.completeExceptionally(core.whyNotOpen());
            close();
        }
    }

    /** Only "exists" watches a missing node. The data is read after it, so a change between the two is reported. */
    private void read() {
        send(
                new Request.Exists(node.path(), true),
                armed -> send(new Request.GetData(node.path(), false), this::apply));
    }

    private <T> void send(Request<T> request, Consumer<Optional<T>> onAnswer) {
        reading.close();
        Call<T> call = core.session().retrying(request, result -> {
            if (closed || result.is(Code.SESSIONEXPIRED)) {
                return;
            }
            if (result.isOk() || result.is(Code.NONODE)) {
                onAnswer.accept(Optional.ofNullable(result.answer()));
                return;
            }
            BatonException error = core.error(request, result);
            if (!loaded.completeExceptionally(error) && ++refusals == 1) {
                LOG.warn("{}; the last settings stay in use", error.getMessage());
            }
            reading.close();
            reading = core.loop().schedule(Backoff.REPAIR.nanosAfter(refusals, core.random()), this::read);
        });
        // A withdrawn "exists" would leave no watch, so only a read of the data gives way to a newer request.
        reading = request instanceof Request.GetData ? call::cancel : () -> {};
    }

    private void apply(Optional<Request.Node> stored) {
        refusals = 0;
        try {
            ServiceSettings next = node.of(stored);
            if (next.revision() != current.revision() || !Metadata.same(next.values(), current.values())) {
                current = next;
                listeners.forEach(listener -> listener.accept(next));
            }
            loaded.complete(null);
        } catch (IncompatibleException bad) {
            meters.badRecords.increment();
            if (!loaded.completeExceptionally(bad)) {
                LOG.warn("{}; the last settings stay in use", bad.getMessage());
            }
        }
    }

    @Override
    public ServiceSettings current() {
        return current;
    }

    @Override
    public Subscription addListener(Consumer<ServiceSettings> listener) {
        if (closed) {
            throw new ClosedException("The settings watch is closed");
        }
        UserListener<ServiceSettings> feed = new UserListener<>(core, listener);
        return feed.join(listeners, () -> List.of(current));
    }

    @Override
    public void close() {
        closed = true;
        core.loop().execute(() -> {
            observation.close();
            watch.close();
            reading.close();
        });
    }
}
