package dev.baton.shards.internal;

import dev.baton.session.BatonException;
import dev.baton.session.ClosedException;
import dev.baton.session.EndReason;
import dev.baton.session.LimitExceededException;
import dev.baton.session.internal.client.Core;
import dev.baton.session.internal.client.Session;
import dev.baton.session.internal.runtime.Backoff;
import dev.baton.session.internal.runtime.Futures;
import dev.baton.session.internal.runtime.Retry;
import dev.baton.session.internal.runtime.Scope;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * One member's place in its group, from one session to the next. It checks the stored count, makes its own node, and
 * then lets a {@link Balancer} take and give up shards. Its invariant: it holds shards only while its own node stands,
 * and that node keeps the root, and so the count, from being replaced.
 *
 * <pre>
 * Resting -> Opening -> Joining -> Serving
 *    ^
 *    +-- Clearing (from any of those) -> Closed
 * </pre>
 */
final class Membership implements Core.Observer, MemberNode.Listener {
    /** After a deletion by hand: lets a recursive delete finish, and former owners hear of it. */
    static final long PAUSE_AFTER_DELETION = TimeUnit.SECONDS.toNanos(1);

    private sealed interface State {}

    private record Resting() implements State {}

    /** Checking or storing the count before there is a node, so that a member that is refused disturbs nobody. */
    private record Opening() implements State {}

    /** Making the node, and then checking the count again, since the tree may have been replaced in between. */
    private record Joining(MemberNode node) implements State {}

    private record Serving(MemberNode node, Balancer balancer) implements State {}

    /** Giving up the shards, and then removing the node, which keeps their lease renewed. */
    private record Clearing(MemberNode node, @Nullable Balancer balancer) implements State {}

    private record Closed() implements State {}

    private final Member member;
    private final Core core;
    private final Retry retry;
    private final Scope scope = new Scope();
    private final Scope lifetime = new Scope();
    private final CompletableFuture<Void> closed = new CompletableFuture<>();
    private State state = new Resting();
    private boolean draining;
    private boolean leaving;

    Membership(Member member) {
        this.member = member;
        this.core = member.core();
        this.retry = core.newRetry(Backoff.REPAIR);
    }

    void start() {
        lifetime.hold(core.observe(this));
        lifetime.hold(member.status());
        lifetime.hold(member.declines());
        open();
    }

    /** Completes when no shard is held, or the drain has been called off. */
    CompletableFuture<Void> drain() {
        draining = true;
        member.status().showDraining(true);
        Balancer balancer = balancer();
        return balancer == null ? CompletableFuture.completedFuture(null) : balancer.drain();
    }

    void resume() {
        draining = false;
        member.status().showDraining(false);
        if (state instanceof Serving serving) {
            serving.balancer().resume();
        }
    }

    /** Completes when this member's nodes are gone for good. */
    CompletableFuture<Void> leave() {
        if (!leaving) {
            leaving = true;
            withdraw(0);
        }
        return closed;
    }

    private void enter(State next) {
        scope.reset();
        state = next;
        member.status().notJoined();
    }

    private void open() {
        if (!core.isOpen()) {
            managerStopped();
            return;
        }
        enter(new Opening());
        Session session = core.session();
        scope.hold(session.onEnd(() -> withdraw(0)));
        new GroupRoot(member, session, scope, this::failed, members -> join(session, members)).open();
    }

    private void join(Session session, int members) {
        if (members >= GroupNodes.MOST_MEMBERS) {
            failed(new LimitExceededException(member.nodes().path() + " has " + members + " members, and the limit is "
                    + GroupNodes.MOST_MEMBERS));
            return;
        }
        MemberNode node = new MemberNode(member, session, draining, this);
        enter(new Joining(node));
        node.create();
    }

    @Override
    public void created(MemberNode node) {
        new GroupRoot(member, node.session(), scope, this::failed, members -> serve(node)).open();
    }

    private void serve(MemberNode node) {
        Balancer balancer = new Balancer(member, node, this::joined, this::failed);
        enter(new Serving(node, balancer));
        balancer.start(draining);
    }

    private void joined() {
        retry.succeeded();
        member.status().joined();
    }

    @Override
    public void lost(EndReason reason) {
        // Without the member's node the lease is not renewed, so the shards cannot be handed over at leisure.
        Balancer balancer = balancer();
        if (balancer != null) {
            balancer.endGrants(reason);
        }
        withdraw(reason == EndReason.NODE_DELETED ? PAUSE_AFTER_DELETION : 0);
    }

    @Override
    public void failed(BatonException cause) {
        member.status().failedToJoin(cause);
        withdraw(retry.nextDelay());
    }

    /** Ends the present try, unless it is ending already. */
    private void withdraw(long rest) {
        if (state instanceof Serving serving) {
            clear(serving.node(), serving.balancer(), rest);
        } else if (state instanceof Joining joining) {
            clear(joining.node(), null, rest);
        } else if (state instanceof Opening || state instanceof Resting) {
            rest(rest);
        }
    }

    private void clear(MemberNode node, @Nullable Balancer balancer, long rest) {
        enter(new Clearing(node, balancer));
        CompletableFuture<Void> shardsGone =
                balancer == null ? CompletableFuture.completedFuture(null) : balancer.stop();
        scope.after(shardsGone, () -> scope.after(node.remove(), () -> rest(rest)));
    }

    private void rest(long nanos) {
        if (leaving) {
            enter(new Closed());
            lifetime.reset();
            closed.complete(null);
        } else {
            enter(new Resting());
            scope.hold(core.loop().schedule(nanos, this::open));
        }
    }

    private @Nullable Balancer balancer() {
        if (state instanceof Serving serving) {
            return serving.balancer();
        }
        return state instanceof Clearing clearing ? clearing.balancer() : null;
    }

    @Override
    public void ended(Session session) {
        if (!core.isOpen()) {
            managerStopped();
        }
    }

    @Override
    public CompletionStage<?> flush() {
        return leave();
    }

    private void managerStopped() {
        BatonException why = core.whyNotOpen();
        if (why instanceof ClosedException) {
            Futures.logFailure(leave());
        } else {
            member.status().failedToJoin(why);
        }
    }
}
