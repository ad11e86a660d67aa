package dev.baton.session.internal.recipe;

import dev.baton.session.BatonException;
import dev.baton.session.EndReason;
import dev.baton.session.GrantLostException;
import dev.baton.session.LimitExceededException;
import dev.baton.session.Subscription;
import dev.baton.session.internal.client.Session;
import dev.baton.session.internal.runtime.Backoff;
import dev.baton.session.internal.runtime.FixedDelay;
import dev.baton.session.internal.runtime.Retry;
import dev.baton.session.internal.wire.Errors;
import dev.baton.session.internal.wire.Op;
import dev.baton.session.internal.wire.Paths;
import dev.baton.session.internal.wire.Request;
import dev.baton.session.internal.wire.Result;
import dev.baton.session.internal.wire.WatchKind;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.apache.zookeeper.KeeperException.Code;
import org.apache.zookeeper.data.Stat;
import org.jspecify.annotations.Nullable;

/**
 * One uniquely named ephemeral node, from its creation to its confirmed removal. Whatever replies are lost and whenever
 * it is given up, it is made at most once and never left behind. While it stands it is watched, counted against the
 * session's limit, and keeps the lease renewed.
 *
 * <pre>
 * Unsent -> Creating <-> Recovering -> Standing -> Removing -> Gone
 * </pre>
 */
public final class OwnNode {
    /** Most holds are over sooner than this, and so cost neither the watch's request nor its event. */
    private static final long WATCH_DELAY = TimeUnit.MILLISECONDS.toNanos(20);

    /** When a delete goes out, and with whom. */
    public enum Sending {
        /** In order with the session's other requests. */
        IN_ORDER,
        /** With the other deletes that are ready. See {@link WriteMerger}. */
        MERGED,
        /** At once, and behind the merged deletes of its siblings. */
        HURRIED
    }

    /**
     * How a node is to be deleted. Whatever the server refuses of this is left out of the next try.
     *
     * @param withBaton whether its data is written in the same transaction
     * @param withParent whether its parent goes too. Then nobody can be waiting for a baton.
     */
    public record Removal(boolean withBaton, boolean withParent, Sending sending) {
        static final Removal PLAIN = new Removal(false, false, Sending.IN_ORDER);
    }

    /** Only {@code sent} is called from inside {@link #create}, and only {@code removal} from inside {@link #remove}. */
    public interface Listener {
        /** The create has been queued, perhaps again. A request sent now follows it. */
        default void sent() {}

        /** The parent or an ancestor has been made for the node, each after those above it. */
        default void containerMade(String path, long czxid) {}

        /** The parent could not be made or deleted together with the node, as when others use it. */
        default void parentInUse() {}

        /** The node has been made, whether or not it is still wanted. */
        default void made() {}

        /** The node stands. Not called once it has been given up. */
        void created();

        /** Asked just before the delete. */
        default Removal removal() {
            return Removal.PLAIN;
        }

        /** The removal was refused. It is retried until it succeeds or the session ends. */
        default void stuck(BatonException why) {}

        /**
         * The last call. The cause is null after a removal that was asked for, a {@link GrantLostException} after the
         * session's end or someone else's delete, and otherwise says why the node could not be made or watched.
         */
        void gone(@Nullable BatonException cause);
    }

    /** One timer for all of a session's nodes. */
    private record LateWatches(FixedDelay delay) {
        static FixedDelay of(Session session) {
            return session.shared(
                            LateWatches.class,
                            () -> new LateWatches(new FixedDelay(session.core().loop(), WATCH_DELAY)))
                    .delay();
        }
    }

    private sealed interface State {}

    private record Unsent() implements State {}

    private record Creating(BooleanSupplier withdraw) implements State {}

    /** Making the parent, or searching for the node after a lost reply. */
    private record Recovering() implements State {}

    private record Standing(Subscription anchor) implements State {}

    private record Removing() implements State {}

    private record Gone() implements State {}

    private final Session session;
    private final Op.Create create;
    private final String parentPath;
    private final Request.Write request;
    private final String what;
    private final Listener listener;
    private final List<Subscription> held = new ArrayList<>(3);
    private State state = new Unsent();
    private boolean wanted = true;
    private byte[] parentData = Op.NO_DATA;
    private boolean triesTogether;

    /** The child for which a container was made, until the node stands. */
    private @Nullable String firstChildOfUnused;

    private boolean madeWithParent;
    private boolean mayBeBrief;
    private boolean watched;
    private String path;
    private long czxid;
    private @Nullable Retry deleteRetry;

    /**
     * Describes the node. Missing parents are made as containers.
     *
     * @param before operations that share the create's transaction
     * @param what such as "The place in line at /locks/a", for messages
     */
    public OwnNode(Session session, List<Op> before, Op.Create create, String what, Listener listener) {
        List<Op> ops = new ArrayList<>(before);
        ops.add(create);
        this.session = session;
        this.create = create;
        this.parentPath = Paths.parent(create.path());
        this.request = new Request.Write(ops);
        this.what = what;
        this.listener = listener;
        this.path = create.path();
    }

    /** The full path, which has its sequence number once the node stands. */
    public String path() {
        return path;
    }

    /** Known once the node stands, unless other operations shared its transaction. */
    public long czxid() {
        return czxid;
    }

    /** Puts off watching the node for a moment. Call it before {@link #create}. */
    public void expectBriefLife() {
        mayBeBrief = true;
    }

    /**
     * Says how to make a missing parent. Call it before {@link #create}.
     *
     * @param together whether to try that in one transaction with the node, which other requests may overtake
     */
    public void describeParent(byte[] data, boolean together) {
        parentData = data;
        triesTogether = together;
    }

    /** Whether the node and its parent were made in one transaction, which proves that it had no siblings. */
    public boolean wasMadeWithParent() {
        return madeWithParent;
    }

    public void create() {
        if (reserve()) {
            send();
        }
    }

    /** As {@link #create}, for a node whose parent is likely to be missing. */
    public void createWithParent() {
        if (reserve()) {
            send(triesTogether);
        }
    }

    private boolean reserve() {
        if (!(state instanceof Unsent)) {
            return false;
        }
        try {
            held.add(session.reserveEphemeral(path));
        } catch (LimitExceededException e) {
            finishLater(e);
            return false;
        }
        held.add(session.onEnd(this::sessionEnded));
        return true;
    }

    /** Gives the node up, at any stage. Safe to repeat. */
    public void remove() {
        wanted = false;
        if (state instanceof Unsent
                || (state instanceof Creating creating && creating.withdraw().getAsBoolean())) {
            finishLater(null);
        } else if (state instanceof Standing standing) {
            standing.anchor().close();
            delete(listener.removal());
        }
    }

    private void send() {
        send(false);
    }

    private void send(boolean withParent) {
        if (state instanceof Gone) {
            return;
        }
        if (!wanted) {
            finish(null);
        } else if (withParent) {
            Request.Write both = Request.write(parent(), create);
            state = new Creating(WriteMerger.of(session).send(parentPath, both, this::bothAnswered));
        } else {
            state = new Creating(session.send(request, this::createAnswered)::cancel);
            listener.sent();
        }
    }

    private void bothAnswered(Result<List<Op.Applied>> result) {
        if (state instanceof Gone) {
            return;
        }
        if (result.isOk()) {
            stand(result.value().get(1).path(), result.value().get(0).czxid(), true);
        } else if (result.is(Code.CONNECTIONLOSS)) {
            search();
        } else if (session.hasEnded()) {
            sessionEnded();
        } else if (result.is(Code.NONODE) && wanted) {
            state = new Recovering();
            Parents.ensure(session, Paths.parent(parentPath), this::grandparentMade, this::failed);
        } else {
            // A client that may not make the parent is refused even if it exists, so any refusal leads here.
            triesTogether = false;
            listener.parentInUse();
            send();
        }
    }

    private void createAnswered(Result<List<Op.Applied>> result) {
        int own = request.ops().size() - 1;
        if (result.isOk()) {
            Op.Applied applied = result.value().get(own);
            stand(applied.path(), applied.stat() == null ? 0 : applied.czxid(), false);
        } else if (result.is(Code.CONNECTIONLOSS)) {
            search();
        } else if (result.is(Code.NONODE) && result.failedOp() == own && wanted) {
            makeParent();
        } else {
            failed(session.core().error(request, result));
        }
    }

    /** Usually only the parent is missing, so the first try sends the node right behind it. */
    private void makeParent() {
        state = new Recovering();
        if (triesTogether) {
            send(true);
        } else if (path.equals(firstChildOfUnused)) {
            Parents.ensure(session, parent(), listener::containerMade, this::parentMade, this::failed);
        } else {
            // A failure shows in the node's own answer.
            session.send(Request.write(parent()), result -> {
                if (result.isOk()) {
                    listener.containerMade(parentPath, result.value().get(0).czxid());
                }
            });
            parentMade();
        }
    }

    private Op.Create parent() {
        return Parents.container(parentPath, parentData);
    }

    private void parentMade() {
        firstChildOfUnused = path;
        send();
    }

    private void grandparentMade() {
        firstChildOfUnused = parentPath;
        send(true);
    }

    private void search() {
        state = new Recovering();
        String prefix = Paths.name(create.path());
        read(
                new Request.GetChildren(parentPath, false),
                this::send,
                children -> children.names().stream()
                        .filter(name -> name.startsWith(prefix))
                        .findAny()
                        .ifPresentOrElse(name -> found(Paths.child(parentPath, name), children.stat()), this::send));
    }

    private void found(String path, Stat parent) {
        read(
                new Request.Exists(path, false),
                this::send,
                stat -> stand(path, stat.getCzxid(), stat.getCzxid() == parent.getCzxid()));
    }

    private <T> void read(Request<T> read, Runnable ifMissing, Consumer<T> ifFound) {
        session.retrying(read, result -> {
            if (result.isOk()) {
                ifFound.accept(result.value());
            } else if (result.is(Code.NONODE)) {
                ifMissing.run();
            } else {
                failed(session.core().error(read, result));
            }
        });
    }

    private void stand(String path, long czxid, boolean withParent) {
        this.path = path;
        this.czxid = czxid;
        firstChildOfUnused = null;
        madeWithParent = withParent;
        if (withParent) {
            listener.containerMade(parentPath, czxid);
        }
        listener.made();
        if (!wanted) {
            delete(listener.removal());
            return;
        }
        state = new Standing(session.lease().keepRenewed(path));
        // A child watch, because a data write would use up a data watch.
        held.add(session.watch(path, WatchKind.CHILDREN, event -> vanished()));
        if (mayBeBrief) {
            held.add(LateWatches.of(session).add(this::watch));
        } else {
            watch();
        }
        listener.created();
    }

    public boolean isStanding() {
        return state instanceof Standing;
    }

    /** Arms the watch on the node now, unless that has been done. */
    public void watch() {
        if (state instanceof Standing && !watched) {
            watched = true;
            read(new Request.GetChildren(path, true), this::vanished, none -> {});
        }
    }

    private void vanished() {
        finish(state instanceof Standing ? Errors.lost(what, EndReason.NODE_DELETED) : null);
    }

    private void failed(BatonException error) {
        if (session.hasEnded()) {
            sessionEnded();
        } else if (state instanceof Standing) {
            // It cannot be watched, so nothing may rest on it. Its holder must hear that before a successor can.
            finish(error);
            session.cleanUp(Request.write(Op.delete(path)));
        } else if (!(state instanceof Removing)) {
            finish(error);
        }
    }

    private void delete(Removal how) {
        state = new Removing();
        Op node = Op.delete(path);
        Request.Write delete = how.withParent()
                ? Request.write(node, Op.delete(parentPath, 0))
                : how.withBaton()
                        ? Request.write(Op.setData(path, Op.NO_DATA, Op.ANY_VERSION), node)
                        : Request.write(node);
        Consumer<Result<List<Op.Applied>>> onResult = result -> deleteAnswered(how, delete, result);
        if (how.sending() == Sending.MERGED) {
            WriteMerger.of(session).send(parentPath, delete, onResult);
            return;
        }
        if (how.sending() == Sending.HURRIED) {
            WriteMerger.of(session).hurry(parentPath);
        }
        session.retrying(delete, onResult);
    }

    /** A repeat cannot delete another's parent: it fails on the node, whose name is unique. */
    private void deleteAnswered(Removal how, Request.Write delete, Result<?> result) {
        if (state instanceof Gone) {
            return;
        }
        if (result.isOk() || result.is(Code.NONODE)) {
            finish(null);
        } else if (session.hasEnded()) {
            sessionEnded();
        } else if (result.is(Code.CONNECTIONLOSS)) {
            delete(new Removal(how.withBaton(), how.withParent(), Sending.IN_ORDER));
        } else if (how.withParent()) {
            listener.parentInUse();
            delete(new Removal(how.withBaton(), false, Sending.IN_ORDER));
        } else if (how.withBaton()) {
            delete(Removal.PLAIN);
        } else {
            deleteRefused(session.core().error(delete, result));
        }
    }

    private void deleteRefused(BatonException why) {
        if (deleteRetry == null) {
            deleteRetry = session.core().newRetry(Backoff.REPAIR);
            held.add(deleteRetry);
            session.core()
                    .log(OwnNode.class)
                    .warn("{}; it blocks others until a retry succeeds or the session ends", why.getMessage());
            listener.stuck(why);
        }
        deleteRetry.later(() -> delete(Removal.PLAIN));
    }

    private void sessionEnded() {
        if (!(state instanceof Gone)) {
            finish(Errors.lost(what, EndReason.SESSION_ENDED));
        }
    }

    private void finishLater(@Nullable BatonException cause) {
        state = new Removing();
        session.core().loop().execute(() -> finish(cause));
    }

    private void finish(@Nullable BatonException cause) {
        if (state instanceof Gone) {
            return;
        }
        if (state instanceof Standing standing) {
            standing.anchor().close();
        }
        state = new Gone();
        held.forEach(Subscription::close);
        if (firstChildOfUnused != null) {
            Parents.abandon(session, firstChildOfUnused);
        }
        listener.gone(cause);
    }
}
