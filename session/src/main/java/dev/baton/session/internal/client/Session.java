package dev.baton.session.internal.client;

import static java.util.Objects.requireNonNull;

import dev.baton.session.BatonException;
import dev.baton.session.LimitExceededException;
import dev.baton.session.Subscription;
import dev.baton.session.internal.runtime.Scope;
import dev.baton.session.internal.runtime.Subscribers;
import dev.baton.session.internal.runtime.Text;
import dev.baton.session.internal.wire.Errors;
import dev.baton.session.internal.wire.Limits;
import dev.baton.session.internal.wire.Op;
import dev.baton.session.internal.wire.Paths;
import dev.baton.session.internal.wire.Request;
import dev.baton.session.internal.wire.Result;
import dev.baton.session.internal.wire.WatchKind;
import dev.baton.session.internal.wire.Wire;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.zookeeper.KeeperException.Code;
import org.apache.zookeeper.WatchedEvent;
import org.jspecify.annotations.Nullable;

/**
 * One ZooKeeper session, from before it connects until it ends. Whatever is sent through it can never run under a later
 * session. It keeps requests in order, apart from {@linkplain Core#takeTurns bulk work}. But a lost connection can leave a
 * hole, and a retried request goes to the back.
 */
public final class Session {
    /** Takes what a read found, or null if there is no such node. */
    public interface Found<T> {
        void accept(@Nullable T value);
    }

    /** The most that a sequence number adds to a node's name. */
    private static final int SEQUENCE_DIGITS = 10;

    private enum State {
        CONNECTING,
        CONNECTED,
        SUSPENDED,
        ENDED
    }

    private final Core core;
    private final RequestQueue requests;
    private final Watches watches;
    private final Lease lease;
    private final Heartbeat heartbeat;
    private final Subscribers<Runnable> onEnd = new Subscribers<>();
    private final Map<Class<?>, Object> shared = new HashMap<>();
    private @Nullable Wire wire;
    private State state = State.CONNECTING;
    private long id;
    private long timeoutNanos;
    private int ephemeralBytes;
    private boolean loggedIn;

    Session(Core core, Duration requestedTimeout) {
        this.core = core;
        this.timeoutNanos = requestedTimeout.toNanos();
        this.requests = new RequestQueue(this, core);
        this.watches = new Watches(this);
        this.lease = new Lease(this, core.loop());
        this.heartbeat = new Heartbeat(this, lease, core.loop());
    }

    public Core core() {
        return core;
    }

    /** Zero until it first connects. */
    public long id() {
        return id;
    }

    public boolean isConnected() {
        return state == State.CONNECTED;
    }

    public boolean hasEnded() {
        return state == State.ENDED;
    }

    /** The negotiated timeout, or the requested one until it first connects. */
    public long timeoutNanos() {
        return timeoutNanos;
    }

    public Lease lease() {
        return lease;
    }

    /**
     * Sends once, as soon as the session is connected. The result never comes during this call. After a write is
     * answered with CONNECTIONLOSS, every later request sees its effect if it has any.
     */
    public <T> Call<T> send(Request<T> request, Consumer<Result<T>> onResult) {
        return requests.add(request, false, onResult);
    }

    /** As {@link #send}, but repeats the request after each lost connection. For reads and writes that are safe to repeat. */
    public <T> Call<T> retrying(Request<T> request, Consumer<Result<T>> onResult) {
        return requests.add(request, true, onResult);
    }

    /** Sends a write that only clears something away, until it is answered. A refusal, but no conflict, is logged. */
    public void cleanUp(Request.Write write) {
        retrying(write, result -> {
            if (!result.isOk() && !Errors.isConflict(result.code()) && !hasEnded()) {
                core.log(Session.class)
                        .warn(
                                "{}; a node may be left behind",
                                core.error(write, result).getMessage());
            }
        });
    }

    /**
     * Reads until answered, unless the scope is reset first. A missing node is no error. A {@link BatonException} that
     * {@code onFound} throws goes to {@code onError}. The session's end calls neither: the owner hears of that anyway.
     */
    public <T> void read(Scope scope, Request<T> request, Consumer<BatonException> onError, Found<T> onFound) {
        Call<T> call = retrying(request, scope.untilReset(result -> {
            try {
                if (!hasEnded()) {
                    onFound.accept(core.found(request, result).orElse(null));
                }
            } catch (BatonException refused) {
                onError.accept(refused);
            }
        }));
        scope.hold(call::cancel);
    }

    /**
     * Reports every event of this path and kind until closed or the session ends, whoever armed the watch. It arms
     * nothing: call it before the request that does, or from that request's callback. A watch with no listener is removed.
     */
    public Subscription watch(String path, WatchKind kind, Consumer<WatchedEvent> listener) {
        return watches.add(path, kind, listener);
    }

    /** Runs when the session ends, after its grants have ended and its requests have failed. */
    public Subscription onEnd(Runnable action) {
        return onEnd.add(action);
    }

    /**
     * Counts an ephemeral node against the session's limit. Call it before the create, and close it once the node is gone.
     *
     * @throws LimitExceededException if the session owns too much
     */
    public Subscription reserveEphemeral(String path) {
        int bytes = 4 + core.settings().overhead().chroot() + Text.utf8Length(path) + SEQUENCE_DIGITS;
        if (ephemeralBytes + bytes > Limits.EPHEMERAL_BYTES) {
            throw new LimitExceededException("Cannot create a node under " + Paths.parent(path)
                    + ": the paths of this session's ephemeral nodes would pass " + Limits.EPHEMERAL_BYTES + " bytes");
        }
        ephemeralBytes += bytes;
        AtomicBoolean counted = new AtomicBoolean(true);
        return () -> ephemeralBytes -= counted.getAndSet(false) ? bytes : 0;
    }

    /** The most data that one read should ask for now. It is at least 1 MiB, unless a reply has lately been too long. Thread-safe. */
    public int replyBudget() {
        return requests.window().replyBudget();
    }

    /** How many nodes of up to this size one read should ask for now. Thread-safe. */
    public int nodesPerRead(int largestNode) {
        return Math.max(1, replyBudget() / largestNode);
    }

    /** How many requests have gone unanswered. While it stays the same, requests have run in the order given. */
    public long lostRequests() {
        return requests.losses();
    }

    /** The one instance of a type for this session, for state that must end with it. */
    public <T> T shared(Class<T> type, Supplier<T> factory) {
        return type.cast(shared.computeIfAbsent(type, key -> factory.get()));
    }

    /** Puts a request on the wire now. No result follows once the session has ended. */
    <T> void transmit(Request<T> request, Consumer<Result<T>> onResult) {
        transmit(request, false, onResult);
    }

    /** Sends the sync that begins a renewal. What its result sends goes out ahead of the requests that wait. */
    void transmitHeartbeat(Request.Sync sync, Consumer<Result<Boolean>> onResult) {
        requests.window().heartbeatSent();
        transmitForLease(sync, result -> {
            onResult.accept(result);
            requests.window().heartbeatAnswered();
            requests.pump();
        });
    }

    /** As {@link #transmit}, and a success is handled ahead of whatever waits for the loop. For the lease alone. */
    <T> void transmitForLease(Request<T> request, Consumer<Result<T>> onResult) {
        transmit(request, true, onResult);
    }

    private <T> void transmit(Request<T> request, boolean urgent, Consumer<Result<T>> onResult) {
        long sentAt = core.loop().now();
        long evidence = lease.evidence().newestTouch();
        watches.sent(request);
        requireNonNull(wire).send(request, result -> {
            Runnable event = () -> {
                if (!hasEnded()) {
                    received(request, sentAt, evidence, result, onResult);
                }
            };
            if (urgent && result.isOk()) {
                core.loop().executeFirst(event);
            } else {
                core.loop().execute(event);
            }
        });
    }

    private <T> void received(
            Request<T> request, long sentAt, long evidence, Result<T> result, Consumer<Result<T>> onResult) {
        watches.answered(request, result);
        switch (result.code()) {
            case SESSIONEXPIRED -> core.expired(this);
            case AUTHFAILED, SESSIONCLOSEDREQUIRESASLAUTH -> core.loginRefused(this);
            case CONNECTIONLOSS -> {
                lease.evidence().connectionLost(sentAt);
                onResult.accept(result);
            }
            case SESSIONMOVED, THROTTLEDOP, OPERATIONTIMEOUT, REQUESTTIMEOUT, NOTREADONLY -> {
                requests.turnedAway();
                onResult.accept(Result.failed(Code.CONNECTIONLOSS));
            }
            default -> {
                loggedIn = true;
                heartbeat.heard();
                core.sessionMeters().answered(request, core.loop().now() - sentAt);
                if (result.isOk() && createsEphemeral(request)) {
                    lease.renew(evidence);
                }
                onResult.accept(result);
            }
        }
    }

    /** Other writes prove nothing where servers have local sessions on, so the lease does not count them. */
    private static boolean createsEphemeral(Request<?> request) {
        if (request instanceof Request.Write write) {
            for (Op op : write.ops()) {
                if (op instanceof Op.Create create && create.mode().isEphemeral()) {
                    return true;
                }
            }
        }
        return false;
    }

    /** Whether the present connection has answered a request, and so got past its login. */
    boolean isLoggedIn() {
        return loggedIn;
    }

    boolean isAttached() {
        return wire != null;
    }

    void attach(Wire wire, long beforeHandshake) {
        this.wire = wire;
        lease.evidence().start(beforeHandshake);
        heartbeat.start();
    }

    void connected(long id, Duration negotiatedTimeout) {
        this.id = id;
        timeoutNanos = negotiatedTimeout.toNanos();
        state = State.CONNECTED;
        heartbeat.connected();
        requests.pump();
    }

    void disconnected() {
        state = State.SUSPENDED;
        loggedIn = false;
    }

    void nodeChanged(WatchKind kind, WatchedEvent event) {
        if (!hasEnded()) {
            watches.deliver(kind, event);
        }
    }

    void dropConnection() {
        requests.window().silent();
        requireNonNull(wire).dropConnection();
    }

    long lastZxid() {
        return wire == null ? 0 : wire.lastZxid();
    }

    void end() {
        state = State.ENDED;
        heartbeat.stop();
        lease.revoke();
        requests.sessionEnded();
        onEnd.forEach(Runnable::run);
    }
}
