package dev.baton.session.internal.client;

import static java.util.Objects.requireNonNull;

import dev.baton.session.AccessDeniedException;
import dev.baton.session.BatonException;
import dev.baton.session.ClosedException;
import dev.baton.session.DeadlineExceededException;
import dev.baton.session.InvalidInputException;
import dev.baton.session.LimitExceededException;
import dev.baton.session.SessionEvent;
import dev.baton.session.SessionManager;
import dev.baton.session.SessionState;
import dev.baton.session.Subscription;
import dev.baton.session.internal.runtime.Backoff;
import dev.baton.session.internal.runtime.Deadline;
import dev.baton.session.internal.runtime.Futures;
import dev.baton.session.internal.runtime.Loop;
import dev.baton.session.internal.runtime.Meters;
import dev.baton.session.internal.runtime.OrderedExecutor;
import dev.baton.session.internal.runtime.RateLimitedLog;
import dev.baton.session.internal.runtime.Retry;
import dev.baton.session.internal.runtime.Subscribers;
import dev.baton.session.internal.wire.Errors;
import dev.baton.session.internal.wire.Limits;
import dev.baton.session.internal.wire.Op;
import dev.baton.session.internal.wire.Overhead;
import dev.baton.session.internal.wire.Request;
import dev.baton.session.internal.wire.Result;
import dev.baton.session.internal.wire.Wire;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executor;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import java.util.random.RandomGenerator;
import org.apache.zookeeper.KeeperException.Code;
import org.jspecify.annotations.Nullable;

/**
 * What lasts from one ZooKeeper session to the next, and a recipe's way in to everything else. It knows nothing of
 * threads or sockets, so a simulation can run it. Thread-safe, except where a method says "on the loop".
 */
public final class Core {
    private static final Duration ROOM_WAIT = Duration.ofSeconds(3);

    /** Implemented by every {@link SessionManager}. */
    public interface Owner {
        Core core();
    }

    public record Settings(Duration sessionTimeout, String clientName, Overhead overhead) {}

    /** For a recipe that outlives sessions. Called on the loop. */
    public interface Observer {
        /** On a new session, and after each reconnect. */
        default void connected(Session session) {}

        default void disconnected(Session session) {}

        /** {@link Core#session()} is its successor by now, unless {@link Core#isOpen()} has turned false. */
        default void ended(Session session) {}

        /** The session that has just ended could not log in. Its handle will not be replaced unless someone asks. */
        default void loginFailed() {}

        /** The ensemble has lost data, so zxids from earlier sessions mean nothing. */
        default void ensembleReset() {}

        /** The manager is closing and grants have ended. The session stays, for a bounded time, until the stage completes. */
        default CompletionStage<?> flush() {
            return CompletableFuture.completedFuture(true);
        }
    }

    private final Loop loop;
    private final Executor callbacks;
    private final RandomGenerator random;
    private final Meters meters;
    private final Settings settings;
    private final SessionMeters sessionMeters;
    private final Admission admission;
    private final BulkRoots bulkRoots = new BulkRoots();
    private final Subscribers<Observer> observers = new Subscribers<>();
    private final List<BiConsumer<SessionEvent.Type, Long>> eventListeners = new CopyOnWriteArrayList<>();
    private final Map<Class<?>, Object> shared = new ConcurrentHashMap<>();
    private final Map<Class<?>, RateLimitedLog> logs = new ConcurrentHashMap<>();
    private volatile Session session;
    private volatile SessionState state = SessionState.CONNECTING;
    private volatile CompletableFuture<Void> connected = new CompletableFuture<>();
    private volatile boolean closing;
    private long zxidOfEarlierSessions;
    private boolean hasConnected;

    public Core(Loop loop, Executor callbacks, RandomGenerator random, Meters meters, Settings settings) {
        this.loop = loop;
        this.callbacks = callbacks;
        this.random = random;
        this.meters = meters;
        this.settings = settings;
        this.admission = new Admission(callbacks);
        this.session = new Session(this, settings.sessionTimeout());
        this.sessionMeters = new SessionMeters(meters, this::state, () -> session.lease());
    }

    public static Core of(SessionManager manager) {
        if (requireNonNull(manager, "session") instanceof Owner owner) {
            return owner.core();
        }
        throw new InvalidInputException("Recipes need a SessionManager that SessionManager.builder made");
    }

    public Loop loop() {
        return loop;
    }

    /** Where users' code runs, in no order. */
    public Executor callbacks() {
        return callbacks;
    }

    /** Where one listener's calls run, in order. */
    public OrderedExecutor newOrderedExecutor() {
        return new OrderedExecutor(callbacks);
    }

    /** Completes a future that users see, on the callback executor, as one of the loop's completes. */
    public <T extends @Nullable Object> void relay(CompletionStage<T> from, CompletableFuture<T> usersFuture) {
        Futures.onDone(
                from,
                value -> admission.deliver(() -> usersFuture.complete(value)),
                error -> admission.deliver(() -> usersFuture.completeExceptionally(error)));
    }

    /**
     * Waits for room for a call that is about to hand work to the loop, and counts it until the loop has got that far. So a
     * caller that outruns the loop is slowed to its pace.
     *
     * @param dataBytes the memory that the call holds beyond what any call does
     */
    public void admit(Deadline deadline, String path, long dataBytes) throws InterruptedException {
        admission.awaitRoom(deadline, path);
        loop.execute(admission.count(Admission.CALL_BYTES + dataBytes)::close);
    }

    /** As above for a call with no timeout, which waits up to 3 seconds and then throws {@link LimitExceededException}. */
    public void admit(String path) {
        try {
            admit(Deadline.after(ROOM_WAIT), path, 0);
        } catch (DeadlineExceededException full) {
            throw new LimitExceededException(String.valueOf(full.getMessage()));
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new LimitExceededException("The call on " + path + " was interrupted while it waited for room");
        }
    }

    public Admission admission() {
        return admission;
    }

    /**
     * Marks the requests at and below a path as bulk work, which takes turns with the rest. From then on they keep their
     * order only among themselves. A request belongs where its first path does.
     */
    public void takeTurns(String root) {
        bulkRoots.add(root);
    }

    /** On the loop. */
    public RandomGenerator random() {
        return random;
    }

    /** A new count of one step's failures. */
    public Retry newRetry(Backoff backoff) {
        return new Retry(loop, random, backoff);
    }

    /** A name that no other client will pick. On the loop. */
    public String uniqueId() {
        return new UUID(random.nextLong(), random.nextLong()).toString();
    }

    /** This manager's log for one class. */
    public RateLimitedLog log(Class<?> source) {
        return logs.computeIfAbsent(source, key -> new RateLimitedLog(key, loop::now));
    }

    public Meters meters() {
        return meters;
    }

    public Settings settings() {
        return settings;
    }

    /** The one instance of a type for this manager. The factory must not call this method. */
    public <T> T shared(Class<T> type, Supplier<T> factory) {
        return type.cast(shared.computeIfAbsent(type, key -> factory.get()));
    }

    /** The current session, which takes requests even before it connects. Use it on the loop. */
    public Session session() {
        return session;
    }

    /** On the loop. */
    public Subscription observe(Observer observer) {
        return observers.add(observer);
    }

    /** Reports each event and its session's id, on the loop. */
    public Subscription onEvent(BiConsumer<SessionEvent.Type, Long> listener) {
        eventListeners.add(listener);
        return () -> eventListeners.remove(listener);
    }

    public SessionState state() {
        return state;
    }

    /** Completes on the loop when connected, or when that can no longer happen. */
    public CompletableFuture<Void> whenConnected() {
        return connected;
    }

    /** False for good once closing has begun or the login was refused for good. */
    public boolean isOpen() {
        return !closing && state != SessionState.LOGIN_REFUSED;
    }

    public void checkOpen() {
        if (!isOpen()) {
            throw whyNotOpen();
        }
    }

    public BatonException whyNotOpen() {
        return closing
                ? new ClosedException("The session manager is closed")
                : new AccessDeniedException("ZooKeeper refused the login; check the credentials and their scheme");
    }

    /** The error for a result that a recipe has no answer to. */
    public BatonException error(Request<?> request, Result<?> result) {
        boolean unanswered = result.is(Code.CONNECTIONLOSS) || result.is(Code.SESSIONEXPIRED);
        if (unanswered && result.inDoubt() && request instanceof Request.Write write) {
            return Errors.unknown(write);
        }
        return unanswered && !isOpen() ? whyNotOpen() : Errors.of(request, result, sizeOf(request));
    }

    /** What a read found, or empty if there is no such node. Any other refusal is thrown. */
    public <T> Optional<T> found(Request<?> request, Result<T> result) {
        if (!result.isOk() && !result.is(Code.NONODE)) {
            throw error(request, result);
        }
        return Optional.ofNullable(result.answer());
    }

    /** An upper bound, to hold against {@link Limits#REQUEST_BYTES}. Past that, a request fails unsent. */
    public int sizeOf(Request<?> request) {
        long bytes = 0;
        if (request instanceof Request.Write write) {
            for (Op op : write.ops()) {
                bytes += settings.overhead().sizeOf(op.path(), op.data().length, op instanceof Op.Create);
            }
        } else {
            for (String path : request instanceof Request.GetMany many ? many.paths() : List.of(request.path())) {
                bytes += settings.overhead().sizeOf(path, 0, false);
            }
        }
        return (int) Math.min(bytes, Integer.MAX_VALUE);
    }

    /** The most that one operation adds to {@link #sizeOf(Request)}. */
    public long sizeOf(String path, int dataBytes) {
        return settings.overhead().sizeOf(path, dataBytes, true);
    }

    /** Makes a new handle the current session's wire. Any earlier one must have reported its end. */
    public Wire.Listener attach(Wire wire, long beforeHandshake) {
        WireEvents events = new WireEvents(this);
        loop.execute(() -> {
            if (session.isAttached()) {
                expired(session);
            }
            if (!session.hasEnded()) {
                session.attach(wire, beforeHandshake);
                events.belongTo(session);
            }
        });
        return events;
    }

    /** The first step of closing: ends all grants, and completes when recipes have sent what they owe the server. */
    public CompletableFuture<Void> flush() {
        CompletableFuture<Void> flushed = new CompletableFuture<>();
        loop.execute(() -> {
            closing = true;
            session.lease().revoke();
            // A separate event, so that recipes hear of their grants' ends first.
            loop.execute(() -> {
                List<CompletableFuture<?>> owed = new ArrayList<>();
                observers.forEach(observer -> owed.add(observer.flush().toCompletableFuture()));
                Futures.onDone(Futures.allOf(owed), () -> flushed.complete(null));
            });
        });
        return flushed;
    }

    /** Ends the session for good, as far as recipes can tell. Safe to repeat. */
    public CompletableFuture<Void> close() {
        return CompletableFuture.runAsync(
                () -> {
                    closing = true;
                    if (state != SessionState.CLOSED) {
                        stop(SessionState.CLOSED, SessionEvent.Type.CLOSED);
                    }
                },
                loop);
    }

    BulkRoots bulkRoots() {
        return bulkRoots;
    }

    SessionMeters sessionMeters() {
        return sessionMeters;
    }

    void connected(Session which, long id, Duration timeout) {
        boolean resumed = which.id() != 0;
        which.connected(id, timeout);
        enter(SessionState.CONNECTED, resumed ? SessionEvent.Type.RESUMED : SessionEvent.Type.NEW_SESSION, which);
        hasConnected = true;
        observers.forEach(observer -> observer.connected(which));
    }

    void disconnected(Session which) {
        if (which.isConnected()) {
            which.disconnected();
            enter(SessionState.SUSPENDED, SessionEvent.Type.SUSPENDED, which);
            observers.forEach(observer -> observer.disconnected(which));
        }
    }

    void expired(Session which) {
        if (which.hasEnded()) {
            return;
        }
        if (closing) {
            end(which);
            return;
        }
        zxidOfEarlierSessions = Math.max(zxidOfEarlierSessions, which.lastZxid());
        session = new Session(this, settings.sessionTimeout());
        end(which);
        if (which.id() != 0) {
            enter(SessionState.CONNECTING, SessionEvent.Type.EXPIRED, which);
        }
    }

    /**
     * Credentials that have worked may work again, as when a key server was down. Those of the first login, and those added
     * to a working connection, never have, and are taken to be wrong.
     */
    void loginRefused(Session which) {
        if (which.hasEnded()) {
            return;
        }
        if (hasConnected && !which.isLoggedIn()) {
            log(Core.class).error("ZooKeeper refused a login that has worked before; trying again with a new session");
            expired(which);
            observers.forEach(Observer::loginFailed);
        } else {
            stop(SessionState.LOGIN_REFUSED, SessionEvent.Type.LOGIN_REFUSED);
        }
    }

    /** A sync has been answered, so the session has seen all that the ensemble has. */
    void synced(Session which) {
        if (which.lastZxid() < zxidOfEarlierSessions) {
            announce(SessionEvent.Type.ENSEMBLE_RESET, which);
            observers.forEach(Observer::ensembleReset);
        }
        zxidOfEarlierSessions = 0;
    }

    private void stop(SessionState last, SessionEvent.Type event) {
        session.lease().revoke();
        enter(last, event, session);
        if (!session.hasEnded()) {
            end(session);
        }
    }

    private void end(Session which) {
        which.end();
        observers.forEach(observer -> observer.ended(which));
    }

    private void enter(SessionState next, SessionEvent.Type event, Session which) {
        boolean waiting = next == SessionState.CONNECTING || next == SessionState.SUSPENDED;
        if (waiting && connected.isDone()) {
            connected = new CompletableFuture<>();
        }
        state = next;
        announce(event, which);
        if (!waiting) {
            connected.complete(null);
        }
    }

    private void announce(SessionEvent.Type event, Session which) {
        logEvent(event, Long.toHexString(which.id()));
        sessionMeters.count(event);
        eventListeners.forEach(listener -> listener.accept(event, which.id()));
    }

    private void logEvent(SessionEvent.Type event, String id) {
        RateLimitedLog log = log(Core.class);
        switch (event) {
            case SUSPENDED -> log.warn("Session 0x{} has lost its connection to ZooKeeper", id);
            case RESUMED -> log.info("Session 0x{} is connected again", id);
            case EXPIRED -> log.warn("Session 0x{} has ended; a new one follows", id);
            case NEW_SESSION -> {
                if (hasConnected) {
                    log.info("Session 0x{} has begun", id);
                }
            }
            case ENSEMBLE_RESET ->
                log.warn("ZooKeeper has come back with older data, so tokens start again from a lower value");
            case LOGIN_REFUSED -> log.error("ZooKeeper refused the login; check the credentials and their scheme");
            case CLOSED -> {}
        }
    }
}
