package dev.baton.session.internal.recipe;

import dev.baton.session.BatonException;
import dev.baton.session.Subscription;
import dev.baton.session.internal.client.Session;
import dev.baton.session.internal.runtime.FixedDelay;
import dev.baton.session.internal.runtime.Scope;
import dev.baton.session.internal.wire.Op;
import dev.baton.session.internal.wire.Request;
import dev.baton.session.internal.wire.WatchKind;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import org.apache.zookeeper.Watcher.Event.EventType;
import org.jspecify.annotations.Nullable;

/**
 * What a holder does for operators once it has held for a few seconds, so that brief holds pay nothing for it. It dates its
 * node, by writing the same data again, and watches the node for a {@link ReleaseRequest}. On the loop.
 */
public final class LongHold implements Subscription {
    /** Part of the stored format: readers take it from the time of the write. */
    private static final Duration AFTER = Duration.ofSeconds(3);

    /** One timer for all of a session's holds, since setting one for each would wake its thread each time. */
    private record Timer(FixedDelay delay) {
        static FixedDelay of(Session session) {
            return session.shared(
                            Timer.class,
                            () -> new Timer(new FixedDelay(session.core().loop(), AFTER.toNanos())))
                    .delay();
        }
    }

    private final LeasedGrant grant;
    private final Session session;
    private final String path;
    private final Scope scope = new Scope();

    private LongHold(LeasedGrant grant, String path) {
        this.grant = grant;
        this.session = grant.session();
        this.path = path;
    }

    /**
     * Starts the wait. Close it before the node is removed.
     *
     * @param data the node's data, or null if its creation dates the hold well enough
     */
    public static Subscription begin(LeasedGrant grant, String path, byte @Nullable [] data) {
        LongHold hold = new LongHold(grant, path);
        hold.scope.hold(Timer.of(hold.session).add(() -> hold.start(data)));
        return hold;
    }

    /** When the holder of a node that it has dated got its grant. */
    public static Optional<Instant> startOf(Request.Node node) {
        return node.stat().getVersion() == 1 && ReleaseRequest.in(node) == ReleaseRequest.NONE
                ? Optional.of(Instant.ofEpochMilli(node.stat().getMtime()).minus(AFTER))
                : Optional.empty();
    }

    private void start(byte @Nullable [] data) {
        // A date that is late would be wrong, and one that is missing only vague. So it gets one try, and only now.
        // A label that ends like a request would become one by being written.
        if (data != null && session.isConnected() && ReleaseRequest.atEndOf(data) == ReleaseRequest.NONE) {
            scope.hold(session.send(Request.write(Op.setData(path, data, 0)), datedOrNot -> {})::cancel);
        }
        scope.hold(session.watch(path, WatchKind.DATA, event -> {
            if (event.getType() == EventType.NodeDataChanged) {
                look();
            }
        }));
        look();
    }

    private void look() {
        session.read(scope, new Request.GetData(path, true), this::cannotLook, node -> {
            if (node != null && ReleaseRequest.in(node) == ReleaseRequest.ASKED && grant.endOnRequest()) {
                ReleaseRequest.answer(session, path, node);
            }
        });
    }

    private void cannotLook(BatonException why) {
        session.core().log(LongHold.class).warn("{}; {} cannot be asked to release", why.getMessage(), grant);
    }

    @Override
    public void close() {
        scope.reset();
    }
}
