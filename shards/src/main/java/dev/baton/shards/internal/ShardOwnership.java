package dev.baton.shards.internal;

import static java.util.Objects.requireNonNull;

import dev.baton.session.BatonException;
import dev.baton.session.EndReason;
import dev.baton.session.internal.client.Session;
import dev.baton.session.internal.recipe.ExclusiveNode;
import dev.baton.session.internal.recipe.LeasedGrant;
import dev.baton.session.internal.runtime.Futures;
import dev.baton.session.internal.runtime.Scope;
import dev.baton.session.internal.wire.Request;
import java.util.List;
import java.util.OptionalInt;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * One member's one try at one shard. Its invariant: the grant is valid only while the shard's node is this try's, and in
 * a hand-over both last until the user's task and listener have returned.
 *
 * <p>The checkpoint is read together with the epoch while the shard has no owner. Taking the node succeeds only if the
 * epoch is unchanged, so nobody can have saved a later checkpoint.
 *
 * <pre>
 * Looking -> Taking -> Owning -> SteppingDown
 *                                     |
 * Gone <- Clearing (from any) <-------+
 * </pre>
 */
final class ShardOwnership implements ExclusiveNode.Listener {
    /** Every try ends with {@code leaving} and then {@code gone}. */
    interface Listener {
        void began(int shard);

        void beaten();

        void leaving(int shard);

        void gone(int shard);
    }

    private sealed interface State {}

    /** Reading whether the shard is still free, its epoch and its checkpoint. */
    private record Looking() implements State {}

    /** Trying for the node, and then waiting for a lease. */
    private record Taking(ExclusiveNode node, @Nullable String checkpoint) implements State {}

    private record Owning(Held held) implements State {}

    /** Keeping the node until the task and the listener have returned. */
    private record SteppingDown(Held held) implements State {}

    private record Clearing() implements State {}

    private record Gone() implements State {}

    private record Held(ExclusiveNode node, OwnedShard shard, ShardWork work) {}

    private final Member member;
    private final Session session;
    private final GroupNodes nodes;
    private final MemberNode memberNode;
    private final int index;
    private final Listener listener;
    private final Scope scope = new Scope();
    private State state = new Looking();

    ShardOwnership(Member member, MemberNode memberNode, int index, Listener listener) {
        this.member = member;
        this.session = memberNode.session();
        this.nodes = member.nodes();
        this.memberNode = memberNode;
        this.index = index;
        this.listener = listener;
    }

    void start() {
        List<String> paths = List.of(nodes.epochs(), nodes.owner(index), nodes.epoch(index), nodes.checkpoint(index));
        GroupNodes.readTogether(session, scope, paths, this::failed, found -> {
            if (!found.containsKey(nodes.epochs())) {
                memberNode.folderGone();
            } else if (found.containsKey(nodes.owner(index))) {
                beaten();
            } else {
                take(found.get(nodes.epoch(index)), found.get(nodes.checkpoint(index)));
            }
        });
    }

    /** Ends the try at any stage. A grant is handed over. Safe to repeat. */
    void giveUp() {
        if (state instanceof Looking) {
            clear(null);
        } else if (state instanceof Taking taking) {
            clear(taking.node());
        } else if (state instanceof Owning owning) {
            stepDown(owning.held(), owning.held().shard().grant()::release);
        }
    }

    /** Ends the try, and any grant at once. */
    void endGrant(EndReason reason) {
        Held held = held();
        if (held == null) {
            giveUp();
        } else {
            held.shard().grant().end(reason);
        }
    }

    private void enter(State next) {
        scope.reset();
        state = next;
    }

    private void take(Request.@Nullable Node epoch, Request.@Nullable Node saved) {
        String checkpoint = saved == null ? null : nodes.parseCheckpoint(index, saved);
        ExclusiveNode node = nodes.ownerNode(session, index, memberNode.name(), this);
        enter(new Taking(node, checkpoint));
        node.take(
                epoch == null
                        ? OptionalInt.empty()
                        : OptionalInt.of(epoch.stat().getVersion()));
    }

    @Override
    public void beaten() {
        listener.beaten();
        giveUp();
    }

    @Override
    public void won() {
        if (!session.lease().canGrant()) {
            scope.hold(session.lease().whenGrantable(this::won));
            return;
        }
        Taking taking = (Taking) state;
        ExclusiveNode node = taking.node();
        LeasedGrant grant = node.grant("Shard " + index + " of " + nodes.path(), this::grantEnded);
        OwnedShard shard = new OwnedShard(grant, nodes, index, taking.checkpoint());
        ShardWork work = new ShardWork(member, shard, this::decline);
        enter(new Owning(new Held(node, shard, work)));
        member.status().began(shard);
        listener.began(index);
        work.start();
    }

    private void stepDown(Held held, Runnable then) {
        enter(new SteppingDown(held));
        listener.leaving(index);
        scope.after(held.work().stop(), then);
    }

    /** The only way out of {@link Owning} and {@link SteppingDown}. */
    private void grantEnded(EndReason reason) {
        Held held = requireNonNull(held());
        member.status().ended(held.shard(), reason);
        if (reason == EndReason.SESSION_ENDED && !session.hasEnded()) {
            // A manager that is closing ends its grants first. The node can still keep the next owner waiting.
            stepDown(held, () -> clear(held.node()));
        } else {
            Futures.logFailure(held.work().stop());
            clear(held.node());
        }
    }

    @Override
    public void damaged() {
        member.declines().pause(index, Membership.PAUSE_AFTER_DELETION);
        endGrant(EndReason.NODE_DELETED);
    }

    @Override
    public void failed(BatonException cause) {
        member.status().failed(index, cause);
        decline();
    }

    @Override
    public void stuck(BatonException why) {
        member.status().failed(this, why);
    }

    private void decline() {
        member.declines().decline(index);
        giveUp();
    }

    private void clear(@Nullable ExclusiveNode node) {
        enter(new Clearing());
        listener.leaving(index);
        scope.after(node == null ? CompletableFuture.completedFuture(true) : node.giveUp(), () -> {
            enter(new Gone());
            member.status().recovered(this);
            listener.gone(index);
        });
    }

    private @Nullable Held held() {
        if (state instanceof Owning owning) {
            return owning.held();
        }
        return state instanceof SteppingDown steppingDown ? steppingDown.held() : null;
    }
}
