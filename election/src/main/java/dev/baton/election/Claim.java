package dev.baton.election;

import static java.util.Objects.requireNonNull;

import dev.baton.session.BatonException;
import dev.baton.session.LimitExceededException;
import dev.baton.session.internal.client.Call;
import dev.baton.session.internal.client.Core;
import dev.baton.session.internal.client.Session;
import dev.baton.session.internal.runtime.Backoff;
import dev.baton.session.internal.runtime.Scope;
import dev.baton.session.internal.wire.Op;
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
 * One try at the master node, from the transaction that creates it to its confirmed removal. Whatever replies are lost
 * and whatever is deleted by hand, it never removes another's master node and never leaves its own behind.
 *
 * <p>ZooKeeper cannot check who owns a node, so three checks stand for "still mine". The companion exists, so its
 * parent, the epoch node, has not been made anew. The epoch is at the version that it had when the master node was seen
 * to be ours, so nobody has won since. And the master node exists.
 */
final class Claim {
    /** Nothing but {@code stuck} is called after {@link #giveUp}. The session's end is not reported. */
    interface Listener {
        void won();

        /** Nothing of this claim exists, and it is over. */
        void beaten();

        /** Someone else deleted one of its nodes. */
        void damaged();

        void failed(BatonException cause);

        /** A step is refused, and is retried until it succeeds or the session ends. */
        void stuck(BatonException why);
    }

    private enum State {
        /** Sent, or being looked for after a lost reply. */
        UNSETTLED,
        /** Some of its nodes may exist. */
        MADE,
        REMOVING,
        GONE
    }

    /** The three nodes in one state of the tree. */
    private record Sight(
            Request.@Nullable Node master, Request.@Nullable Node epoch, Request.@Nullable Node companion) {}

    private final Session session;
    private final Layout layout;
    private final byte[] record;
    private final String companion;
    private final Listener listener;
    private final Scope lifetime = new Scope();
    private final Scope watching = new Scope();
    private final CompletableFuture<Void> gone = new CompletableFuture<>();
    private State state = State.UNSETTLED;
    private @Nullable Call<?> sent;
    private boolean wanted = true;
    private long token;
    private int epochVersion;
    private int refusals;

    Claim(Session session, Layout layout, Nomination nomination, Listener listener) {
        this.session = session;
        this.layout = layout;
        this.record = nomination.toBytes();
        this.companion = layout.companion(nomination.attempt());
        this.listener = listener;
    }

    /** Tries to win from this version of the epoch, which is empty if there is no epoch node. */
    void send(OptionalInt epoch) {
        try {
            lifetime.hold(session.reserveEphemeral(layout.master()));
            lifetime.hold(session.reserveEphemeral(companion));
        } catch (LimitExceededException e) {
            finish();
            listener.failed(e);
            return;
        }
        lifetime.hold(session.onEnd(this::finish));
        List<Op> ops = withEpoch(epoch.isPresent());
        int bump = ops.size();
        ops.add(Op.setData(layout.epoch(), Layout.claimedEpoch(), epoch.orElse(0)));
        ops.add(createCompanion());
        // Last, so that even a loser finds out whether it has every right that winning takes.
        ops.add(Op.create(layout.master(), record, CreateMode.EPHEMERAL));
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

    /** The zxid of the winning transaction. */
    long token() {
        return token;
    }

    /** Checks that pass only while the master node is this claim's. */
    List<Op> guards() {
        return List.of(Op.check(companion), Op.check(layout.epoch(), epochVersion), Op.check(layout.master()));
    }

    /**
     * For a master whose work has stopped: tells the successor that it need not wait. {@link #giveUp} must follow.
     *
     * @param place the candidate's own node, whose delete would otherwise be one more commit ahead of the successor's
     */
    void stepDownCleanly(String place) {
        if (state == State.MADE) {
            remove(List.of(Op.setData(layout.epoch(), Layout.releasedEpoch(), epochVersion), Op.delete(place)));
        }
    }

    /** Removes whatever exists of this claim, at any stage, and completes when that is done. */
    CompletableFuture<Void> giveUp() {
        wanted = false;
        watching.reset();
        if (state == State.MADE) {
            remove();
        } else if (state == State.UNSETTLED && sent != null && sent.cancel()) {
            finish();
        }
        return gone;
    }

    private void settle(Sight sight) {
        boolean mine = isMine(sight);
        if (!mine && sight.companion() == null) {
            lose();
        } else if (mine
                && sight.companion() != null
                && requireNonNull(sight.epoch()).stat().getMzxid()
                        == sight.companion().stat().getCzxid()) {
            win(sight.epoch().stat());
        } else {
            state = State.REMOVING;
            tidy(sight);
            tell(listener::damaged);
        }
    }

    private void win(Stat epoch) {
        token = epoch.getMzxid();
        epochVersion = epoch.getVersion();
        state = State.MADE;
        if (!wanted) {
            remove();
            return;
        }
        listener.won();
        if (wanted) {
            watch(layout.master());
            watch(companion);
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
            }
        });
    }

    private void remove() {
        remove(List.of(Op.check(layout.epoch(), epochVersion)));
    }

    /** The operations must test the epoch's version. The two deletes are the other two guards. */
    private void remove(List<Op> first) {
        state = State.REMOVING;
        List<Op> ops = new ArrayList<>(first);
        ops.add(Op.delete(layout.master()));
        ops.add(Op.delete(companion));
        write(ops, this::finish);
    }

    /** The next step of a removal that did not find the nodes as it had left them. */
    private void tidy(Sight sight) {
        if (!isMine(sight)) {
            if (sight.companion() == null) {
                finish();
            } else {
                write(List.of(Op.delete(companion)), this::finish);
            }
        } else if (sight.companion() == null) {
            // Without a companion no delete is safe, and the master node would block everyone for the session's life.
            List<Op> ops = withEpoch(sight.epoch() != null);
            ops.add(createCompanion());
            write(ops, () -> inspect(this::tidy));
        } else {
            epochVersion = requireNonNull(sight.epoch()).stat().getVersion();
            remove();
        }
    }

    private boolean isMine(Sight sight) {
        Request.Node master = sight.master();
        if (master == null || master.stat().getEphemeralOwner() != session.id()) {
            return false;
        }
        // The zxids survive a rewrite by hand; the record survives a lost reply and a deleted companion.
        long made = master.stat().getCzxid();
        return made == token
                || (sight.companion() != null
                        && made == sight.companion().stat().getCzxid())
                || Arrays.equals(master.data(), record);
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

    private void inspect(Consumer<Sight> then) {
        Request.GetMany read = new Request.GetMany(List.of(layout.master(), layout.epoch(), companion));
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
            then.accept(new Sight(
                    nodes.get(0).answer(), nodes.get(1).answer(), nodes.get(2).answer()));
        });
    }

    private void refused(Request<?> request, Result<?> result, Runnable retry) {
        if (!session.hasEnded()) {
            Core core = session.core();
            lifetime.hold(core.loop().schedule(Backoff.REPAIR.nanosAfter(++refusals, core.random()), retry));
            listener.stuck(core.error(request, result));
        }
    }

    private List<Op> withEpoch(boolean exists) {
        List<Op> ops = new ArrayList<>();
        if (!exists) {
            ops.add(Op.create(layout.epoch(), Layout.claimedEpoch(), CreateMode.PERSISTENT));
        }
        return ops;
    }

    private Op createCompanion() {
        return Op.create(companion, Op.NO_DATA, CreateMode.EPHEMERAL);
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
