package dev.baton.session.internal.line;

import static java.util.Objects.requireNonNull;

import dev.baton.session.BatonException;
import dev.baton.session.EndReason;
import dev.baton.session.LimitExceededException;
import dev.baton.session.Subscription;
import dev.baton.session.internal.client.Core;
import dev.baton.session.internal.client.Lease;
import dev.baton.session.internal.client.Session;
import dev.baton.session.internal.recipe.LeasedGrant;
import dev.baton.session.internal.recipe.LongHold;
import dev.baton.session.internal.recipe.OwnNode;
import dev.baton.session.internal.recipe.StoredFormat;
import dev.baton.session.internal.runtime.Scope;
import dev.baton.session.internal.runtime.Subscribers;
import dev.baton.session.internal.wire.Errors;
import dev.baton.session.internal.wire.Limits;
import dev.baton.session.internal.wire.Op;
import dev.baton.session.internal.wire.Paths;
import dev.baton.session.internal.wire.Request;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.KeeperException.Code;
import org.jspecify.annotations.Nullable;

/**
 * One party's way to the front of a line: the whole protocol of locks, turns and idle consumers. Its invariant: it
 * holds only while its node stands and no earlier node that it conflicts with belongs to a valid grant.
 *
 * <pre>
 * Joining -> Looking <-> Waiting -> AwaitingLease -> Holding -> Leaving -> Gone
 * </pre>
 *
 * <p>A contender creates an ephemeral-sequential node, and waits for the nearest earlier node that blocks it. It holds
 * on one of four proofs that nobody is ahead:
 *
 * <ul>
 *   <li>its node was made in one transaction with the parent;
 *   <li>a listing that shows its own node and no blocker;
 *   <li>the baton, from a blocker on another session (see {@link BatonWatch});
 *   <li>the clean release of a blocker on this session, without waiting for the server.
 * </ul>
 *
 * <p>Any other end of the blocker leads to a fresh listing. Steps may be skipped, and every state can go to Leaving.
 */
public final class Contender {
    public static final StoredFormat FORMAT = new StoredFormat("contender", 1);

    /** How {@link #granted()} fails for a contender that would not wait. */
    public static final class BusyException extends RuntimeException {
        private static final long serialVersionUID = 1L;

        public BusyException() {
            super(null, null, false, false);
        }
    }

    private sealed interface State {}

    private record Joining() implements State {}

    private record Looking() implements State {}

    private record Waiting(Subscription onBlocker) implements State {}

    private record AwaitingLease(Subscription onRenewal) implements State {}

    private record Holding(Scope whileHolding) implements State {}

    private record Leaving(boolean passesBaton, boolean handsOver) implements State {}

    /** Its number is too near the counter's end. It leaves, and joins again if the parent can be made anew. */
    private record Renewing() implements State {}

    private record Gone() implements State {}

    /** One node in one session's line. */
    private record Membership(Line line, OwnNode node, NextNumber nextNumber) {}

    private final Core core;
    private final LinePath where;
    private final String path;
    private final Role role;
    private final String note;
    private final byte[] data;
    private final boolean waits;
    private final CompletableFuture<Long> placed = new CompletableFuture<>();
    private final CompletableFuture<Void> blocked = new CompletableFuture<>();
    private final CompletableFuture<LeasedGrant> granted = new CompletableFuture<>();
    private final CompletableFuture<Void> gone = new CompletableFuture<>();
    private final Subscribers<BatonWatch.Listener> localFollowers = new Subscribers<>();
    private final Events events = new Events();
    private State state = new Gone();
    private @Nullable Membership membership;
    private volatile @Nullable ContenderName name;
    private @Nullable LeasedGrant grant;
    private boolean downgraded;

    /** An upper bound, exact after each listing. */
    private int ahead;

    private Contender(Core core, LinePath where, Role role, String note, String label, boolean waits) {
        this.core = core;
        this.where = where;
        this.path = where.path();
        this.role = role;
        this.note = note;
        this.data = FORMAT.wrap(label);
        this.waits = waits;
    }

    /** Joins the line at the path. Thread-safe. One that does not wait fails with {@link BusyException} instead. */
    public static Contender join(Core core, String path, Role role, String label, boolean waits) {
        return join(core, path, role, "", label, waits);
    }

    /** Joins with a note in the node's name, after its unique id, so that a listing shows it. */
    public static Contender join(Core core, String path, Role role, String note, String label, boolean waits) {
        return join(core, LinePath.plain(path).keepingParent(), role, note, label, waits);
    }

    public static Contender join(Core core, LinePath where, Role role, String note, String label, boolean waits) {
        Contender contender = new Contender(core, where, role, note, label, waits);
        Waiters.count(core, contender.path, contender.data.length + where.parentData().length, contender);
        core.loop().execute(contender::takePlace);
        return contender;
    }

    /** Gives the token once the contender has its place. Like the other futures, it completes on the loop. */
    public CompletableFuture<Long> placed() {
        return placed;
    }

    /** Completes if the contender finds that it has to wait, where one that does not wait would have failed. */
    public CompletableFuture<Void> blocked() {
        return blocked;
    }

    public CompletableFuture<LeasedGrant> granted() {
        return granted;
    }

    /** Completes once nothing of this contender is left on its session. */
    public CompletableFuture<Void> gone() {
        return gone;
    }

    /** Its node's name, once placed. Thread-safe. */
    public ContenderName name() {
        return requireNonNull(name);
    }

    /** Gives up the place, or the grant if it has come to that. Thread-safe and safe to repeat. */
    public void leave() {
        if (granted.cancel(false)) {
            core.loop().execute(() -> startLeaving(false));
        } else if (!granted.isCompletedExceptionally()) {
            granted.join().release();
        }
    }

    /** Notes that a reader's node will outlast this writer's, so that its release proves nothing. On the loop. */
    public void markDowngraded() {
        downgraded = true;
        line().parent().countChild();
    }

    /** Whether it is keyed, but had to join the ordinary way. Known once it is placed. */
    boolean fellBack() {
        return where.keyed() && !node().wasMadeWithParent();
    }

    private void takePlace() {
        if (granted.isDone() || !core.isOpen()) {
            finish(granted.isDone() ? null : core.whyNotOpen());
            return;
        }
        Line line = Line.at(core.session(), path);
        if (line.staying() >= Limits.CONTENDERS) {
            finish(Waiters.lineFull(path));
            return;
        }
        Op.Create create = Op.create(
                Paths.child(path, ContenderName.prefix(core.uniqueId() + note, role)),
                data,
                CreateMode.EPHEMERAL_SEQUENTIAL);
        OwnNode node = new OwnNode(line.session(), List.of(), create, "The place in line at " + path, events);
        if (role != Role.IDLE) {
            node.expectBriefLife();
        }
        node.describeParent(where.parentData(), where.keyed());
        membership = new Membership(line, node, new NextNumber(line.session()));
        enter(new Joining());
        if (!where.removesParent()) {
            line.parent().keep();
        }
        line.add(this);
    }

    /** Creates its node in a line whose parent may be missing. */
    void createFirst() {
        if (where.keyed() && line().parent().isLikelyMissing()) {
            node().createWithParent();
        } else {
            node().create();
        }
    }

    /** Creates its node in a line where the given contender is this session's latest. */
    void createBehind(@Nullable Contender last) {
        if (last != null && last.name != null) {
            nextNumber().prepare(last.name(), last.node());
        }
        node().create();
    }

    private void created() {
        String nodeName = Paths.name(node().path());
        ContenderName own = ContenderName.parse(nodeName);
        if (own == null || own.sequence() > Limits.LAST_SEQUENCE) {
            line().place(this, nodeName);
            enter(new Renewing());
            node().remove();
            return;
        }
        name = own;
        Contender previous = line().place(this, nodeName);
        if (node().wasMadeWithParent()) {
            ahead = 0;
            placed.complete(node().czxid());
            hold();
        } else if (previous != null
                && isDirectlyBehind(previous)
                && role.waitsFor(previous.role)
                && previous.ahead + 1 < Limits.CONTENDERS) {
            ahead = previous.ahead + 1;
            placed.complete(node().czxid());
            waitBehind(previous.name());
        } else {
            ahead = Limits.CONTENDERS;
            look();
        }
    }

    private boolean isDirectlyBehind(Contender previous) {
        return previous.name != null
                && nextNumber()
                        .isDirectlyBehind(
                                previous.name(),
                                name(),
                                node().czxid() - previous.node().czxid());
    }

    /** Now, rather than after the delay that spares most brief holds their watch. */
    void watchOwnNode() {
        node().watch();
    }

    private void look() {
        enter(new Looking());
        line().show(this);
    }

    void listed(Standing standing) {
        if (!(state instanceof Looking)) {
            return;
        }
        ahead = standing.ahead();
        if (!standing.present()) {
            fail(Errors.lost("The place in line at " + path, EndReason.NODE_DELETED));
        } else if (ahead >= Limits.CONTENDERS) {
            fail(Waiters.lineFull(path));
        } else {
            placed.complete(node().czxid());
            if (standing.blocker() == null) {
                hold();
            } else {
                waitBehind(standing.blocker());
            }
        }
    }

    private void waitBehind(ContenderName blocker) {
        Contender local = line().member(blocker.name());
        Leaving leaving = local != null && local.state instanceof Leaving how ? how : null;
        if (leaving == null) {
            blocked.complete(null);
        }
        if (leaving != null && leaving.handsOver()) {
            hold();
        } else if (!waits && leaving == null) {
            fail(new BusyException());
        } else if (local != null) {
            enter(new Waiting(local.localFollowers.add(events)));
        } else {
            line().meetOthers();
            // First, so that this node's deletion is heard of before a baton that comes after it.
            watchOwnNode();
            enter(new Waiting(new BatonWatch(line().session(), Paths.child(path, blocker.name()), events)));
        }
    }

    private void hold() {
        Lease lease = line().session().lease();
        if (!lease.canGrant()) {
            enter(new AwaitingLease(lease.whenGrantable(this::hold)));
            return;
        }
        Scope whileHolding = new Scope();
        enter(new Holding(whileHolding));
        String what = (role == Role.TURN ? "The turn at " : "The hold on ") + path;
        grant = LeasedGrant.begin(
                line().session(), what, node().czxid(), List.of(Op.check(node().path())), this::grantEnded);
        if (role.isLock() || role == Role.TURN) {
            // The first node of a parent never waited.
            whileHolding.hold(LongHold.begin(grant, node().path(), name().sequence() == 0 ? null : data));
        }
        if (!granted.complete(grant)) {
            grant.release();
        }
    }

    private void grantEnded(EndReason reason) {
        startLeaving(reason == EndReason.RELEASED && !role.isShared() && !downgraded);
    }

    void fail(RuntimeException error) {
        granted.completeExceptionally(error);
        placed.completeExceptionally(error);
        startLeaving(false);
    }

    private void startLeaving(boolean passesBaton) {
        if (!isStaying(state)) {
            return;
        }
        // A successor that starts before the server has seen the delete could miss a write that is still on its way.
        boolean handsOver = passesBaton && !requireNonNull(grant).hasUnsettledWrites();
        // Only the next in line watches a mutex's node, so if that is a local one nobody would see a baton.
        boolean unwatched = role == Role.MUTEX && !localFollowers.isEmpty();
        enter(new Leaving(passesBaton && !unwatched, handsOver));
        if (handsOver) {
            localFollowers.forEach(follower -> follower.blockerGone(true));
        }
        node().remove();
    }

    private OwnNode.Removal removal() {
        if (!role.isLock() || !(state instanceof Leaving leaving)) {
            return new OwnNode.Removal(
                    state instanceof Leaving leaving && leaving.passesBaton(), false, OwnNode.Sending.IN_ORDER);
        }
        // A delete that another session may be waiting for must not wait for company.
        boolean handedOverHere = leaving.handsOver() && !leaving.passesBaton();
        boolean awaited = line().hasMetOthers() && !handedOverHere;
        return new OwnNode.Removal(
                leaving.passesBaton(),
                node().wasMadeWithParent() && line().takesParentAlong(),
                awaited ? OwnNode.Sending.HURRIED : OwnNode.Sending.MERGED);
    }

    private void nodeGone(@Nullable BatonException cause) {
        State last = state;
        Session session = line().session();
        enter(new Gone());
        line().remove(this, Paths.name(node().path()));
        if (grant != null) {
            grant.nodeGone(cause);
        }
        localFollowers.forEach(follower -> follower.blockerGone(false));
        if (last instanceof Renewing && !session.hasEnded()) {
            restartCounter(session);
        } else if (session.hasEnded() && name == null) {
            // It never had a place to lose, so it can wait for the next session.
            core.loop().execute(this::takePlace);
        } else {
            finish(cause != null && !core.isOpen() ? core.whyNotOpen() : cause);
        }
    }

    private void restartCounter(Session session) {
        session.retrying(Request.write(Op.delete(path)), result -> {
            if (result.isOk() || result.is(Code.NONODE) || session.hasEnded()) {
                takePlace();
            } else {
                finish(new LimitExceededException("The sequence counter of " + path
                        + " is nearly used up. It starts again once the line is empty and the node can be deleted"));
            }
        });
    }

    private void finish(@Nullable BatonException cause) {
        if (cause != null) {
            granted.completeExceptionally(cause);
        }
        if (!placed.isDone()) {
            placed.completeExceptionally(cause != null ? cause : new CancellationException());
        }
        gone.complete(null);
    }

    /** The one place where the state changes. */
    private void enter(State next) {
        if (state instanceof Waiting waiting) {
            waiting.onBlocker().close();
        } else if (state instanceof AwaitingLease awaiting) {
            awaiting.onRenewal().close();
        } else if (state instanceof Holding holding) {
            holding.whileHolding().reset();
        }
        if (isStaying(state) && !isStaying(next)) {
            line().leaving(this);
        }
        state = next;
    }

    private static boolean isStaying(State state) {
        return !(state instanceof Leaving || state instanceof Renewing || state instanceof Gone);
    }

    private Line line() {
        return requireNonNull(membership).line();
    }

    private OwnNode node() {
        return requireNonNull(membership).node();
    }

    private NextNumber nextNumber() {
        return requireNonNull(membership).nextNumber();
    }

    /** Keeps the callbacks out of the contender's public face. */
    private final class Events implements OwnNode.Listener, BatonWatch.Listener {
        @Override
        public void sent() {
            // Joining takes one round trip. Behind a waiter of this session, the listing may not be needed at all.
            if (line().staying() == 1) {
                line().list();
            }
        }

        @Override
        public void containerMade(String container, long czxid) {
            line().parent().containerMade(container, czxid);
        }

        @Override
        public void parentInUse() {
            line().parent().usedByOthers();
        }

        @Override
        public void made() {
            line().parent().countChild();
        }

        @Override
        public void created() {
            Contender.this.created();
        }

        @Override
        public OwnNode.Removal removal() {
            return Contender.this.removal();
        }

        @Override
        public void stuck(BatonException why) {
            if (grant != null) {
                grant.nodeStuck(why);
            }
        }

        @Override
        public void gone(@Nullable BatonException cause) {
            nodeGone(cause);
        }

        @Override
        public void blockerGone(boolean passedBaton) {
            if (passedBaton) {
                hold();
            } else {
                look();
            }
        }

        @Override
        public void fail(BatonException error) {
            Contender.this.fail(error);
        }
    }
}
