package dev.baton.schedules.internal;

import static java.util.Objects.requireNonNull;

import dev.baton.session.BatonException;
import dev.baton.session.GrantLostException;
import dev.baton.session.Subscription;
import dev.baton.session.internal.client.Core;
import dev.baton.session.internal.client.Session;
import dev.baton.session.internal.recipe.OwnNode;
import dev.baton.session.internal.runtime.Backoff;
import dev.baton.session.internal.runtime.Retry;
import dev.baton.session.internal.runtime.Scope;
import dev.baton.session.internal.wire.Op;
import dev.baton.session.internal.wire.Paths;
import dev.baton.session.internal.wire.Request;
import dev.baton.session.internal.wire.WatchKind;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.apache.zookeeper.CreateMode;
import org.jspecify.annotations.Nullable;

/**
 * Keeps one member's node in place, from one session to the next, and the list of all members in view. The node has no say
 * in who may run: it orders the members' turns, and shows whose timetable is still in use.
 */
final class Membership implements Core.Observer {
    /**
     * A node that stands, and a listing that no event has outdated.
     *
     * @param joinedAt the zxid of this member's first node
     */
    record View(Session session, String ownName, long joinedAt, List<String> members) {}

    private final Core core;
    private final ScheduleNodes nodes;
    private final MemberRecord record;
    private final ViewListener listener;
    private final Retry retry;
    private final Scope listing = new Scope();
    private final CompletableFuture<Void> left = new CompletableFuture<>();
    private Subscription sessionEvents = () -> {};
    private @Nullable Registration registration;
    private @Nullable View view;
    private long joinedAt;
    private boolean leaving;

    Membership(Core core, ScheduleNodes nodes, MemberRecord record, ViewListener listener) {
        this.core = core;
        this.nodes = nodes;
        this.record = record;
        this.listener = listener;
        this.retry = core.newRetry(Backoff.REPAIR);
    }

    void start() {
        sessionEvents = core.observe(this);
        join();
    }

    @Nullable
    View view() {
        return view;
    }

    /** Completes when the node is gone for good. Safe to repeat. */
    CompletableFuture<Void> leave() {
        leaving = true;
        sessionEvents.close();
        retry.close();
        stopListing();
        if (registration == null) {
            left.complete(null);
        } else {
            registration.node.remove();
        }
        return left;
    }

    private void join() {
        if (core.isOpen()) {
            registration = new Registration(core.session());
            registration.node.create();
        }
    }

    private void list(Registration own) {
        stopListing();
        listing.hold(own.session.watch(nodes.members(), WatchKind.CHILDREN, event -> {
            list(own);
            listener.changed();
        }));
        Consumer<BatonException> refused = cause -> {
            retry.later(() -> list(own));
            listing.hold(retry);
            listener.failed(cause);
        };
        own.session.read(listing, new Request.GetChildren(nodes.members(), true), refused, children -> {
            String name = Paths.name(own.node.path());
            // Otherwise the node has been deleted, which it is about to report.
            if (children != null && children.names().contains(name)) {
                retry.succeeded();
                view = new View(own.session, name, joinedAt, ScheduleNodes.membersAmong(children.names()));
                listener.changed();
            }
        });
    }

    private void stopListing() {
        listing.reset();
        view = null;
    }

    @Override
    public void connected(Session session) {
        if (registration != null && registration.stands) {
            list(registration);
        }
    }

    @Override
    public void disconnected(Session session) {
        stopListing();
    }

    private final class Registration implements OwnNode.Listener {
        final Session session;
        final OwnNode node;
        boolean stands;

        Registration(Session session) {
            String path = nodes.member(core.uniqueId() + ScheduleNodes.memberSuffix(record.timetable()));
            Op.Create create = Op.create(path, record.toBytes(), CreateMode.EPHEMERAL);
            this.session = session;
            this.node = new OwnNode(session, List.of(), create, "The membership of " + nodes.path(), this);
        }

        @Override
        public void created() {
            stands = true;
            // Zxids go back only when the ensemble has lost its data.
            joinedAt = joinedAt == 0 ? node.czxid() : Math.min(joinedAt, node.czxid());
            list(this);
        }

        @Override
        public void stuck(BatonException why) {
            listener.failed(why);
        }

        @Override
        public void gone(@Nullable BatonException cause) {
            registration = null;
            stopListing();
            if (leaving) {
                left.complete(null);
                return;
            }
            if (session.hasEnded()) {
                join();
            } else {
                retry.later(Membership.this::join);
            }
            listener.changed();
            if (!session.hasEnded() && !(cause instanceof GrantLostException)) {
                listener.failed(requireNonNull(cause));
            }
        }
    }
}
