package dev.baton.registry.internal.admin;

import dev.baton.registry.ServiceSettings;
import dev.baton.registry.SettingsWatch;
import dev.baton.registry.internal.RegistryMeters;
import dev.baton.registry.internal.model.Metadata;
import dev.baton.session.BatonException;
import dev.baton.session.ClosedException;
import dev.baton.session.IncompatibleException;
import dev.baton.session.Subscription;
import dev.baton.session.internal.client.Core;
import dev.baton.session.internal.recipe.FollowedNode;
import dev.baton.session.internal.recipe.UserListener;
import dev.baton.session.internal.runtime.Futures;
import dev.baton.session.internal.runtime.Subscribers;
import dev.baton.session.internal.runtime.Text;
import dev.baton.session.internal.wire.Request;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One service's settings in memory, read again whenever their node changes. An error fails the first load. After
 * that the last good settings stay in use. On the loop, except for the methods of {@link SettingsWatch}.
 */
public final class LiveSettings implements SettingsWatch, FollowedNode.Listener {
    private final Core core;
    private final SettingsNode node;
    private final RegistryMeters meters;
    private final CompletableFuture<Void> loaded = new CompletableFuture<>();
    private final Subscribers<Consumer<ServiceSettings>> listeners = new Subscribers<>();
    private final FollowedNode followed;
    private volatile ServiceSettings current;
    private volatile boolean closed;

    public LiveSettings(Core core, SettingsNode node, RegistryMeters meters) {
        this.core = core;
        this.node = node;
        this.meters = meters;
        this.followed = new FollowedNode(core, node.path(), this);
        this.current = node.of(Optional.empty());
    }

    /** On any thread. */
    public CompletableFuture<Void> open() {
        return Futures.onLoop(core.loop(), () -> {
            followed.start();
            closeIfManagerStopped();
            return loaded;
        });
    }

    @Override
    public void outOfTouch() {
        closeIfManagerStopped();
    }

    private void closeIfManagerStopped() {
        if (!core.isOpen()) {
            loaded.completeExceptionally(core.whyNotOpen());
            close();
        }
    }

    @Override
    public void failed(BatonException cause, boolean first) {
        if (!loaded.completeExceptionally(cause) && first) {
            core.log(LiveSettings.class).warn("{}; the last settings stay in use", cause.getMessage());
        }
    }

    @Override
    public void seen(Request.@Nullable Node stored) {
        try {
            ServiceSettings next = node.of(Optional.ofNullable(stored));
            if (next.revision() != current.revision() || !Metadata.same(next.values(), current.values())) {
                current = next;
                listeners.forEach(listener -> listener.accept(next));
            }
            loaded.complete(null);
        } catch (IncompatibleException bad) {
            // Caught here, or the node would be read again and again although it has not changed.
            meters.badRecords.increment();
            failed(bad, true);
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
        return UserListener.ofStates(core, "the settings at " + Text.printable(node.path()), listener)
                .join(listeners, () -> List.of(current));
    }

    @Override
    public void close() {
        if (!closed) {
            closed = true;
            core.loop().execute(followed::close);
        }
    }
}
