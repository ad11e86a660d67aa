package dev.baton.session.internal.recipe;

import dev.baton.session.BatonException;
import dev.baton.session.EndReason;
import dev.baton.session.GrantLostException;
import dev.baton.session.LimitExceededException;
import dev.baton.session.Subscription;
import dev.baton.session.internal.client.Call;
import dev.baton.session.internal.client.Session;
import dev.baton.session.internal.runtime.Backoff;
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
import java.util.function.Consumer;
import org.apache.zookeeper.KeeperException.Code;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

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
    private static final Logger LOG = LoggerFactory.getLogger(OwnNode.class);

    /** Most holds are over sooner than this, and so cost neither the watch's request nor its event. */
    private static final long WATCH_DELAY = TimeUnit.MILLISECONDS.toNanos(20);

    /** Only {@code sent} is called from inside {@link #create}, and nothing from inside {@link #remove}. */
    public interface Listener {
        /** The create has been queued, perhaps again. A request sent now follows it. */
        default void sent() {}

        /** The node stands. Not called once it has been given up. */
        void created();

        /** The removal was refused. It is retried until it succeeds or the session ends. */
        default void stuck(BatonException why) {}

        /**
         * The last call. The cause is null after a removal that was asked for, a {@link GrantLostException} after the
         * session's end or someone else's delete, and otherwise says why the node could not be made or watched.
         */
        void gone(@Nullable BatonException cause);
    }

    private sealed interface State {}

    private record Unsent() implements State {}

    private record Creating(Call<?> call) implements State {}

    /** Making the parent, or searching for the node after a lost reply. */
    private record Recovering() implements State {}

    private record Standing(Subscription anchor) implements State {}

    private record Removing() implements State {}

    private record Gone() implements State {}

    private final Session session;
    private final Op.Create create;
    private final Request.Write request;
    private final String what;
    private final Listener listener;
    private final List<Subscription> held = new ArrayList<>(3);
    private State state = new Unsent();
    private boolean wanted = true;
    private boolean parentUnused;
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

    public void create() {
        if (!(state instanceof Unsent)) {
            return;
        }
        try {
            held.add(session.reserveEphemeral(path));
        } catch (LimitExceededException e) {
            finishLater(e);
            return;
        }
        held.add(session.onEnd(this::sessionEnded));
        send();
    }

    /** Gives the node up, at any stage. Safe to repeat. */
    public void remove() {
        remove(false);
    }

    /** With the baton, the node's data is written in the transaction that deletes it. */
    public void remove(boolean withBaton) {
        wanted = false;
        if (state instanceof Unsent
                || (state instanceof Creating creating && creating.call().cancel())) {
            finishLater(null);
        } else if (state instanceof Standing standing) {
            standing.anchor().close();
            delete(withBaton);
        }
    }

    private void send() {
        if (state instanceof Gone) {
            return;
        }
        if (!wanted) {
            finish(null);
            return;
        }
        state = new Creating(session.send(request, this::createAnswered));
        listener.sent();
    }

    private void createAnswered(Result<List<Op.Applied>> result) {
        int own = request.ops().size() - 1;
        if (result.isOk()) {
            Op.Applied applied = result.value().get(own);
            stand(applied.path(), applied.stat() == null ? 0 : applied.stat().getCzxid());
        } else if (result.is(Code.CONNECTIONLOSS)) {
            state = new Recovering();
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
        if (parentUnused) {
            Parents.ensure(session, Paths.parent(path), this::parentMade, this::failed);
        } else {
            session.send(Parents.create(Paths.parent(path)), shownByTheNode -> {});
            parentMade();
        }
    }

    private void parentMade() {
        parentUnused = true;
        send();
    }

    private void search() {
        String parent = Paths.parent(create.path());
        String prefix = Paths.name(create.path());
        read(
                new Request.GetChildren(parent, false),
                this::send,
                children -> children.names().stream()
                        .filter(name -> name.startsWith(prefix))
                        .findAny()
                        .map(name -> Paths.child(parent, name))
                        .ifPresentOrElse(
                                found -> read(
                                        new Request.Exists(found, false),
                                        this::send,
                                        stat -> stand(found, stat.getCzxid())),
                                this::send));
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

    private void stand(String path, long czxid) {
        this.path = path;
        this.czxid = czxid;
        parentUnused = false;
        if (!wanted) {
            delete(false);
            return;
        }
        state = new Standing(session.lease().keepRenewed(path));
        // A child watch, because a data write would use up a data watch.
        held.add(session.watch(path, WatchKind.CHILDREN, event -> vanished()));
        if (mayBeBrief) {
            held.add(session.core().loop().schedule(WATCH_DELAY, this::watch));
        } else {
            watch();
        }
        listener.created();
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
            session.retrying(Request.write(Op.delete(path)), result -> {});
        } else if (!(state instanceof Removing)) {
            finish(error);
        }
    }

    private void delete(boolean withBaton) {
        state = new Removing();
        Request.Write delete = withBaton
                ? Request.write(Op.setData(path, Op.NO_DATA, Op.ANY_VERSION), Op.delete(path))
                : Request.write(Op.delete(path));
        session.retrying(delete, result -> {
            if (result.isOk() || result.is(Code.NONODE)) {
                finish(null);
            } else if (session.hasEnded()) {
                sessionEnded();
            } else if (state instanceof Removing && withBaton) {
                delete(false);
            } else if (state instanceof Removing) {
                deleteRefused(session.core().error(delete, result));
            }
        });
    }

    private void deleteRefused(BatonException why) {
        if (deleteRetry == null) {
            deleteRetry = session.core().newRetry(Backoff.REPAIR);
            held.add(deleteRetry);
            LOG.warn("{}; it blocks others until a retry succeeds or the session ends", why.getMessage());
            listener.stuck(why);
        }
        deleteRetry.later(() -> delete(false));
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
        if (parentUnused) {
            Parents.abandon(session, path);
        }
        listener.gone(cause);
    }
}
