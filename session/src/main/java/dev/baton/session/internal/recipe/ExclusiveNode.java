package dev.baton.session.internal.recipe;

import static java.util.Objects.requireNonNull;

import dev.baton.session.BatonException;
import dev.baton.session.EndReason;
import dev.baton.session.LimitExceededException;
import dev.baton.session.internal.client.Call;
import dev.baton.session.internal.client.Session;
import dev.baton.session.internal.runtime.Backoff;
import dev.baton.session.internal.runtime.Retry;
import dev.baton.session.internal.runtime.Scope;
import dev.baton.session.internal.wire.Op;
import dev.baton.session.internal.wire.Paths;
import dev.baton.session.internal.wire.Request;
import dev.baton.session.internal.wire.Result;
import dev.baton.session.internal.wire.WatchKind;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.OptionalInt;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.KeeperException.Code;
import org.apache.zookeeper.Watcher.Event.EventType;
import org.apache.zookeeper.data.Stat;
import org.jspecify.annotations.Nullable;

/**
 * One try at a node whose name is the same for everybody, so that at most one client has it: an election's master, a
 * schedule's runner, a shard's owner. Whatever replies are lost and whatever is deleted by hand, it never removes another's
 * node and never leaves its own behind.
 *
 * <pre>
 * UNSETTLED -> MADE -> REMOVING -> GONE
 * </pre>
 *
 * <p>ZooKeeper cannot check who owns a node, so the transaction that creates it does two more things. It writes a
 * persistent <i>epoch</i> node at a known version, and creates a uniquely named <i>companion</i> below that. Three checks
 * then stand for "still mine": the companion exists, so the epoch node has not been made anew; the epoch is at the
 * version that we left it at, so nobody has won since; and the node exists.
 */
public final class ExclusiveNode {
    /** Nothing but {@code stuck} is called after {@link #giveUp}. The session's end is not reported. */
    public interface Listener {
        void won();

        /** Nothing of this try exists, and it is over. */
        void beaten();

        /** Someone else deleted one of its nodes. */
        void damaged();

        /** An operator has written a {@link ReleaseRequest} to the companion. True if the grant has ended for that. */
        default boolean askedToRelease() {
            return false;
        }

        void failed(BatonException cause);

        /** A step is refused, and is retried until it succeeds or the session ends. */
        void stuck(BatonException why);
    }

    /** The companion is a child of the epoch node, with a name that no other try has. */
    public record Nodes(String node, String epoch, String companion) {}

    private enum State {
        /** Sent, or being looked for after a lost reply. */
        UNSETTLED,
        /** Some of its nodes may exist. */
        MADE,
        REMOVING,
        GONE
    }

    /** The three nodes in one state of the tree. */
    private record Snapshot(
            Request.@Nullable Node node, Request.@Nullable Node epoch, Request.@Nullable Node companion) {}

    private final Session session;
    private final Nodes nodes;
    private final byte[] record;
    private final byte[] takenEpoch;
    private final Listener listener;
    private final Scope lifetime = new Scope();
    private final Scope watching = new Scope();
    private final CompletableFuture<Void> gone = new CompletableFuture<>();
    private final Retry retry;
    private State state = State.UNSETTLED;
    private @Nullable Call<?> sent;
    private boolean wanted = true;
    private long token;
    private long wonAt;
    private int epochVersion;

    /**
     * Describes the try.
     *
     * @param record the node's data, which no other try may share
     * @param takenEpoch the data that winning writes to the epoch node
     */
    public ExclusiveNode(Session session, Nodes nodes, byte[] record, byte[] takenEpoch, Listener listener) {
        this.session = session;
        this.nodes = nodes;
        this.record = record;
        this.takenEpoch = takenEpoch;
        this.listener = listener;
        this.retry = session.core().newRetry(Backoff.REPAIR);
        lifetime.hold(retry);
    }

    /** Tries to win from this version of the epoch, which is empty if there is no epoch node. */
    public void take(OptionalInt epoch) {
        take(epoch, List.of());
    }

    /** As {@link #take(OptionalInt)}, and it is beaten if one of these checks fails. */
    public void take(OptionalInt epoch, List<Op> guards) {
        try {
            lifetime.hold(session.reserveEphemeral(nodes.node()));
            lifetime.hold(session.reserveEphemeral(nodes.companion()));
        } catch (LimitExceededException e) {
            finish();
            listener.failed(e);
            return;
        }
        lifetime.hold(session.onEnd(this::finish));
        List<Op> ops = withEpoch(epoch.isPresent());
        ops.addAll(guards);
        int bump = ops.size();
        ops.add(Op.setData(nodes.epoch(), takenEpoch, epoch.orElse(0)));
        ops.add(createCompanion());
        // Last, so that even a loser finds out whether it has every right that winning takes.
        ops.add(Op.create(nodes.node(), record, CreateMode.EPHEMERAL));
        Request.Write request = new Request.Write(ops);
        sent = session.send(request, result -> {
            if (result.isOk()) {
                win(requireNonNull(result.value().get(bump).stat()));
            } else if (result.is(Code.CONNECTIONLOSS)) {
                inspect(this::settle);
            } else if (isConflict(result)) {
                lose();
            } else if (!session.hasEnded()) {
                finish();
                tell(() -> listener.failed(session.core().error(request, result)));
            }
        });
    }

    /** When it won, in milliseconds by the leader's clock. */
    public long wonAt() {
        return wonAt;
    }

    /** Begins the winner's grant, whose token is the zxid of the winning transaction. The lease must allow one. */
    public LeasedGrant grant(String what, Consumer<EndReason> onEnd) {
        return grant(what, List.of(), onEnd);
    }

    /** Begins a grant that also rests on other nodes. */
    public LeasedGrant grant(String what, List<Op> moreGuards, Consumer<EndReason> onEnd) {
        List<Op> guards = new ArrayList<>(
                List.of(Op.check(nodes.companion()), Op.check(nodes.epoch(), epochVersion), Op.check(nodes.node())));
        guards.addAll(moreGuards);
        return LeasedGrant.begin(session, what, token, guards, onEnd);
    }

    /**
     * Removes the node and leaves a message for the next winner in the epoch node. {@link #giveUp} must follow. If the
     * nodes are not as they were left, they are removed without the message.
     *
     * @param alongside more operations for the same transaction
     */
    public void release(byte[] releasedEpoch, List<Op> alongside) {
        if (state == State.MADE) {
            List<Op> ops = new ArrayList<>(List.of(Op.setData(nodes.epoch(), releasedEpoch, epochVersion)));
            ops.addAll(alongside);
            remove(ops);
        }
    }

    /** Removes whatever exists of this try, at any stage, and completes when that is done. */
    public CompletableFuture<Void> giveUp() {
        wanted = false;
        watching.reset();
        if (state == State.MADE) {
            remove();
        } else if (state == State.UNSETTLED && sent != null && sent.cancel()) {
            finish();
        }
        return gone;
    }

    private void settle(Snapshot snapshot) {
        boolean mine = isMine(snapshot);
        if (!mine && snapshot.companion() == null) {
            lose();
        } else if (mine
                && snapshot.companion() != null
                && requireNonNull(snapshot.epoch()).stat().getMzxid()
                        == snapshot.companion().stat().getCzxid()) {
            win(snapshot.epoch().stat());
        } else {
            state = State.REMOVING;
            tidy(snapshot);
            tell(listener::damaged);
        }
    }

    private void win(Stat epoch) {
        token = epoch.getMzxid();
        wonAt = epoch.getMtime();
        epochVersion = epoch.getVersion();
        state = State.MADE;
        if (!wanted) {
            remove();
            return;
        }
        listener.won();
        if (wanted) {
            watch(nodes.node());
            watch(nodes.companion());
        }
    }

    private void lose() {
        finish();
        tell(listener::beaten);
    }

    private void watch(String path) {
        watching.hold(session.watch(path, WatchKind.DATA, event -> {
            if (event.getType() == EventType.NodeDeleted) {
                listener.damaged();
            } else {
                // Rewritten, or deleted and made again while we were disconnected.
                verify(path);
            }
        }));
        verify(path);
    }

    private void verify(String path) {
        session.read(watching, new Request.GetData(path, true), listener::failed, node -> {
            if (node == null || node.stat().getCzxid() != token) {
                listener.damaged();
            } else if (path.equals(nodes.companion())
                    && ReleaseRequest.in(node) == ReleaseRequest.ASKED
                    && listener.askedToRelease()) {
                ReleaseRequest.answer(session, path, node);
            }
        });
    }

    private void remove() {
        remove(List.of(Op.check(nodes.epoch(), epochVersion)));
    }

    /** The operations must test the epoch's version. The two deletes are the other two guards. */
    private void remove(List<Op> first) {
        state = State.REMOVING;
        List<Op> ops = new ArrayList<>(first);
        ops.add(Op.delete(nodes.node()));
        ops.add(Op.delete(nodes.companion()));
        write(ops, this::finish);
    }

    /** The next step of a removal that did not find the nodes as it had left them. */
    private void tidy(Snapshot snapshot) {
        if (!isMine(snapshot)) {
            if (snapshot.companion() == null) {
                finish();
            } else {
                write(List.of(Op.delete(nodes.companion())), this::finish);
            }
        } else if (snapshot.companion() == null) {
            // Without a companion no delete is safe, and the node would block everyone for the session's life.
            String folder = Paths.parent(nodes.epoch());
            if (snapshot.epoch() == null && !nodes.node().startsWith(folder + "/")) {
                // The epoch's folder may have gone with it. If this is refused, so is the write behind it.
                session.send(Request.write(Parents.container(folder, Op.NO_DATA)), shownByTheWrite -> {});
            }
            List<Op> ops = withEpoch(snapshot.epoch() != null);
            ops.add(createCompanion());
            write(ops, () -> inspect(this::tidy));
        } else {
            epochVersion = requireNonNull(snapshot.epoch()).stat().getVersion();
            remove();
        }
    }

    private boolean isMine(Snapshot snapshot) {
        Request.Node node = snapshot.node();
        if (node == null || node.stat().getEphemeralOwner() != session.id()) {
            return false;
        }
        // The zxids survive a rewrite by hand; the record survives a lost reply and a deleted companion.
        long made = node.stat().getCzxid();
        return made == token
                || (snapshot.companion() != null
                        && made == snapshot.companion().stat().getCzxid())
                || Arrays.equals(node.data(), record);
    }

    private void write(List<Op> ops, Runnable then) {
        Request.Write request = new Request.Write(ops);
        session.retrying(request, result -> {
            if (result.isOk()) {
                then.run();
            } else if (isConflict(result)) {
                inspect(this::tidy);
            } else {
                refused(request, result, () -> inspect(this::tidy));
            }
        });
    }

    private void inspect(Consumer<Snapshot> then) {
        Request.GetMany read = new Request.GetMany(List.of(nodes.node(), nodes.epoch(), nodes.companion()));
        session.retrying(read, result -> {
            if (!result.isOk()) {
                refused(read, result, () -> inspect(then));
                return;
            }
            List<Result<Request.Node>> nodes = result.value();
            for (int i = 0; i < nodes.size(); i++) {
                if (!nodes.get(i).isOk() && !nodes.get(i).is(Code.NONODE)) {
                    refused(new Request.GetData(read.paths().get(i), false), nodes.get(i), () -> inspect(then));
                    return;
                }
            }
            then.accept(new Snapshot(
                    nodes.get(0).answer(), nodes.get(1).answer(), nodes.get(2).answer()));
        });
    }

    private void refused(Request<?> request, Result<?> result, Runnable again) {
        if (!session.hasEnded()) {
            retry.later(again);
            listener.stuck(session.core().error(request, result));
        }
    }

    private List<Op> withEpoch(boolean exists) {
        List<Op> ops = new ArrayList<>();
        if (!exists) {
            ops.add(Op.create(nodes.epoch(), takenEpoch, CreateMode.PERSISTENT));
        }
        return ops;
    }

    private Op createCompanion() {
        return Op.create(nodes.companion(), Op.NO_DATA, CreateMode.EPHEMERAL);
    }

    private static boolean isConflict(Result<?> result) {
        return result.is(Code.NONODE) || result.is(Code.NODEEXISTS) || result.is(Code.BADVERSION);
    }

    private void tell(Runnable news) {
        if (wanted) {
            news.run();
        }
    }

    private void finish() {
        state = State.GONE;
        watching.reset();
        lifetime.reset();
        gone.complete(null);
    }
}
