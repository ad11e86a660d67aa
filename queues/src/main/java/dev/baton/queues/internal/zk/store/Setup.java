package dev.baton.queues.internal.zk.store;

import static dev.baton.queues.internal.zk.store.Steps.done;

import dev.baton.queues.internal.KnownSettings;
import dev.baton.queues.internal.QueueOptions;
import dev.baton.queues.internal.Settings;
import dev.baton.session.IncompatibleException;
import dev.baton.session.internal.wire.Op;
import dev.baton.session.internal.wire.Request;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/**
 * Finds a queue for one instance, and decides who may create it. At first a producer or a consumer may. Once the instance
 * has seen the queue, its absence means that it was deleted, and only a put makes it again, with the settings that it
 * had. Reading never creates. On the loop.
 */
public final class Setup {
    private final QueueOptions options;
    private final KnownSettings known;
    /** Set when the ensemble has lost its data, so that the queue's absence is nobody's wish. */
    private boolean dataLost;

    private boolean retentionWorks;

    public Setup(QueueOptions options) {
        this.options = options;
        this.known = new KnownSettings(options);
    }

    /** For reading. Empty if the queue has yet to be created, and an error if it must exist or has been deleted. */
    public CompletableFuture<Optional<QueueState>> find(QueueNodes queue) {
        return read(queue).thenApply(state -> {
            if (state.isEmpty()) {
                var unused = settingsToCreate(queue, false);
            }
            return state;
        });
    }

    /** Creates the queue if this instance has never seen it. */
    public CompletableFuture<QueueState> open(QueueNodes queue) {
        return open(queue, false);
    }

    /** Also creates a queue that has been deleted. */
    public CompletableFuture<QueueState> openToPut(QueueNodes queue) {
        return open(queue, true);
    }

    /** The present state of that very queue. It fails if the queue has been deleted since. */
    public CompletableFuture<QueueState> reread(QueueNodes queue, QueueState last) {
        return read(queue).thenApply(state -> state.filter(last::isSameQueue).orElseThrow(queue.layout()::deleted));
    }

    /** This instance has stored these settings. */
    public void changedTo(Settings settings) {
        known.adopt(settings.toRecord());
    }

    public void ensembleReset() {
        dataLost = true;
    }

    private CompletableFuture<QueueState> open(QueueNodes queue, boolean makesAgain) {
        return read(queue).thenCompose(state -> {
            if (state.isPresent()) {
                return probeRetention(queue, state.get());
            }
            Settings settings = settingsToCreate(queue, makesAgain);
            boolean wasDeleted = known.latest() != null;
            return Creation.create(queue, settings).thenCompose(created -> {
                retentionWorks |= created && settings.deadLetterRetention().isPresent();
                if (created && wasDeleted) {
                    queue.core()
                            .log(Setup.class)
                            .warn(
                                    "The queue at {} was gone, and has been made again with {}",
                                    options.path(),
                                    settings);
                }
                return open(queue, makesAgain);
            });
        });
    }

    /** Throws if the queue may not be created. */
    private Settings settingsToCreate(QueueNodes queue, boolean makesAgain) {
        if (known.latest() != null && !makesAgain && !dataLost) {
            throw queue.layout().deleted();
        }
        return known.forNewQueue();
    }

    private CompletableFuture<Optional<QueueState>> read(QueueNodes queue) {
        Layout layout = queue.layout();
        return queue.ask(new Request.Sync(layout.root()))
                .thenCompose(synced -> queue.snapshot(List.of(layout.root(), layout.paused())))
                .thenCompose(nodes -> {
                    Request.Node root = nodes.get(0).orElse(null);
                    if (root == null) {
                        return done(Optional.empty());
                    }
                    if (root.data().length == 0) {
                        return Creation.vacantRoot(queue)
                                .thenCompose(vacant -> vacant.isPresent() ? done(Optional.empty()) : read(queue));
                    }
                    return done(Optional.of(adopt(layout, root, nodes.get(1).isPresent())));
                });
    }

    private QueueState adopt(Layout layout, Request.Node root, boolean paused) {
        if (Records.isDeletion(root.data())) {
            throw new IncompatibleException("The queue at " + layout.root()
                    + " has been deleted, but not all of it is gone yet; if that lasts, delete it again");
        }
        dataLost = false;
        return new QueueState(layout, known.adopt(root.data()), paused, root);
    }

    /** Finds out now, rather than at the first dead letter, whether the server has TTL nodes. */
    private CompletableFuture<QueueState> probeRetention(QueueNodes queue, QueueState state) {
        List<Op> probe = Creation.retentionProbe(queue.layout(), state.settings());
        if (retentionWorks || options.mustExist() || probe.isEmpty()) {
            return done(state);
        }
        return queue.need(new Request.Write(probe)).thenApply(applied -> {
            retentionWorks = true;
            return state;
        });
    }
}
