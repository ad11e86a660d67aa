package dev.baton.session.internal.client;

import static java.util.Objects.requireNonNull;

import dev.baton.session.Subscription;
import dev.baton.session.internal.runtime.Loop;
import dev.baton.session.internal.runtime.Subscribers;
import dev.baton.session.internal.wire.Paths;
import dev.baton.session.internal.wire.Request;
import dev.baton.session.internal.wire.Result;
import dev.baton.session.internal.wire.WatchKind;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import org.apache.zookeeper.KeeperException.Code;
import org.apache.zookeeper.WatchedEvent;
import org.apache.zookeeper.Watcher.Event.EventType;
import org.jspecify.annotations.Nullable;

/**
 * Fans one session's watch events out to its recipes, which share one watch for each path and kind, and removes the
 * watches that nobody listens to any more.
 *
 * <p>A path's watches go together, since servers before 3.9 cannot tell the kinds apart. They go only while the path has
 * no listener and no watching read in flight, and the removal goes straight to the wire. So whoever listens later arms
 * its watch behind the removal. On the loop.
 */
final class Watches {
    /** Most watches fire or are wanted again sooner than this, and so cost no request. */
    private static final long REMOVAL_DELAY = TimeUnit.SECONDS.toNanos(1);

    /** Removals pass the request queue by, so they are kept few. */
    private static final int REMOVALS_IN_FLIGHT = 16;

    private static final class Watched {
        final Map<WatchKind, Subscribers<Consumer<WatchedEvent>>> listeners = new EnumMap<>(WatchKind.class);
        final Set<WatchKind> armed = EnumSet.noneOf(WatchKind.class);

        /** Listeners, and watching reads in flight. */
        int users;
    }

    private final Session session;
    private final Map<String, Watched> byPath = new HashMap<>();

    /** The paths that are armed and have no user, each with the time at which it is due, soonest first. */
    private final Map<String, Long> unused = new LinkedHashMap<>();

    private int removalsInFlight;
    private boolean timerSet;

    Watches(Session session) {
        this.session = session;
    }

    Subscription add(String path, WatchKind kind, Consumer<WatchedEvent> listener) {
        Watched watched = use(path);
        Subscription member = watched.listeners
                .computeIfAbsent(kind, first -> new Subscribers<>())
                .add(listener);
        AtomicBoolean open = new AtomicBoolean(true);
        return () -> {
            if (open.getAndSet(false)) {
                member.close();
                watched.users--;
                review(path, watched);
            }
        };
    }

    /** Hears of each request as it goes on the wire. */
    void sent(Request<?> request) {
        if (armedBy(request) != null) {
            use(request.path());
        }
    }

    /** Hears of each answer, in order with the events. */
    void answered(Request<?> request, Result<?> result) {
        WatchKind kind = armedBy(request);
        if (kind != null) {
            Watched watched = requireNonNull(byPath.get(request.path()));
            if (result.isOk() || (request instanceof Request.Exists && result.is(Code.NONODE))) {
                watched.armed.add(kind);
            }
            watched.users--;
            review(request.path(), watched);
        }
    }

    void deliver(WatchKind kind, WatchedEvent event) {
        if (event.getType().getIntValue() > EventType.NodeChildrenChanged.getIntValue()) {
            return; // The removal of a watch.
        }
        String path = event.getPath();
        deliver(path, kind, event);
        while (kind == WatchKind.TREE && !path.equals("/")) {
            path = Paths.parent(path);
            deliver(path, kind, event);
        }
    }

    private void deliver(String path, WatchKind kind, WatchedEvent event) {
        Watched watched = byPath.get(path);
        if (watched == null) {
            return;
        }
        if (kind != WatchKind.TREE) {
            watched.armed.remove(kind);
            review(path, watched);
        }
        Subscribers<Consumer<WatchedEvent>> group = watched.listeners.get(kind);
        if (group != null) {
            group.forEach(listener -> listener.accept(event));
        }
    }

    private Watched use(String path) {
        unused.remove(path);
        Watched watched = byPath.computeIfAbsent(path, first -> new Watched());
        watched.users++;
        return watched;
    }

    private void review(String path, Watched watched) {
        if (watched.users > 0) {
            return;
        }
        if (watched.armed.isEmpty()) {
            byPath.remove(path);
            unused.remove(path);
        } else {
            unused.putIfAbsent(path, session.core().loop().now() + REMOVAL_DELAY);
            setTimer(REMOVAL_DELAY);
        }
    }

    private void removeDue() {
        Loop loop = session.core().loop();
        while (!unused.isEmpty() && removalsInFlight < REMOVALS_IN_FLIGHT) {
            Map.Entry<String, Long> oldest = unused.entrySet().iterator().next();
            long wait = session.isConnected() ? oldest.getValue() - loop.now() : REMOVAL_DELAY;
            if (wait > 0) {
                setTimer(wait);
                return;
            }
            String path = oldest.getKey();
            unused.remove(path);
            byPath.remove(path);
            removalsInFlight++;
            // The client drops its watch on any answer, and the server's ends with the connection at the latest.
            session.transmit(new Request.Unwatch(path), anyAnswer -> {
                removalsInFlight--;
                removeDue();
            });
        }
    }

    private void setTimer(long nanos) {
        if (!timerSet && !session.hasEnded()) {
            timerSet = true;
            session.core().loop().schedule(nanos, () -> {
                timerSet = false;
                removeDue();
            });
        }
    }

    private static @Nullable WatchKind armedBy(Request<?> request) {
        if (request instanceof Request.GetChildren list) {
            return list.watch() ? WatchKind.CHILDREN : null;
        }
        if ((request instanceof Request.GetData get && get.watch())
                || (request instanceof Request.Exists exists && exists.watch())) {
            return WatchKind.DATA;
        }
        return request instanceof Request.WatchTree ? WatchKind.TREE : null;
    }
}
