package dev.baton.shards.internal;

import static java.util.Objects.requireNonNull;

import dev.baton.session.BatonException;
import dev.baton.session.Subscription;
import dev.baton.session.internal.client.Core;
import dev.baton.session.internal.client.Session;
import dev.baton.session.internal.runtime.Backoff;
import dev.baton.session.internal.runtime.Retry;
import dev.baton.session.internal.runtime.Scope;
import dev.baton.session.internal.wire.Paths;
import dev.baton.session.internal.wire.Request;
import dev.baton.session.internal.wire.Result;
import dev.baton.session.internal.wire.WatchKind;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the data of a folder's children in view, from one session to the next, and writes nothing. It reads them all
 * after each reconnect, and otherwise only those that have changed, many at a time.
 */
final class FollowedChildren<T> implements Core.Observer, Subscription {
    /** Called on the loop. */
    interface Listener<T> {
        /** The children by name. The map changes after the call, unless it is copied. May repeat. */
        void seen(Map<String, T> children);

        /** Everything is read again, after a pause. */
        void failed(BatonException cause);

        /** The connection is down or the session has ended, so the last report may be out of date. */
        void outOfTouch();
    }

    interface Parser<T> {
        /** Null leaves the node out. */
        @Nullable
        T parse(String path, Request.Node node);
    }

    private final Core core;
    private final String watched;
    private final String folder;
    private final int largestNode;
    private final Parser<T> parser;
    private final Listener<T> listener;
    private final Retry retry;
    private final Scope lifetime = new Scope();
    private final Scope watching = new Scope();

    /** The read that is under way, or the pause before a retry. */
    private final Scope reading = new Scope();

    private final Map<String, T> children = new LinkedHashMap<>();
    private final Set<String> changed = new LinkedHashSet<>();

    /** The watch is set on {@code watched}, which is the folder or a node above it. */
    FollowedChildren(
            Core core, String watched, String folder, int largestNode, Parser<T> parser, Listener<T> listener) {
        this.core = core;
        this.watched = watched;
        this.folder = folder;
        this.largestNode = largestNode;
        this.parser = parser;
        this.listener = listener;
        this.retry = core.newRetry(Backoff.REPAIR);
    }

    void start() {
        lifetime.hold(core.observe(this));
        if (core.session().isConnected()) {
            connected(core.session());
        }
    }

    @Override
    public void connected(Session session) {
        if (watching.isEmpty()) {
            watching.hold(session.watch(watched, WatchKind.TREE, event -> changed(session, event.getPath())));
        }
        // This server may lag behind the one that has told others of a change.
        read(
                session,
                new Request.WatchTree(watched),
                armed -> read(session, new Request.Sync("/"), synced -> list(session)));
    }

    @Override
    public void disconnected(Session session) {
        reading.reset();
        listener.outOfTouch();
    }

    @Override
    public void ended(Session session) {
        watching.reset();
        disconnected(session);
    }

    private void list(Session session) {
        read(session, new Request.GetChildren(folder, false), listed -> {
            children.clear();
            changed.clear();
            changed.addAll(listed == null ? List.of() : listed.names());
            readChanged(session);
        });
    }

    private void changed(Session session, String path) {
        if (Paths.parent(path).equals(folder)) {
            changed.add(Paths.name(path));
            if (reading.isEmpty() && session.isConnected()) {
                readChanged(session);
            }
        }
    }

    /** Reports once those that have changed so far are read, so that steady change cannot put a report off for ever. */
    private void readChanged(Session session) {
        List<String> paths = changed.stream().map(name -> folder + "/" + name).toList();
        changed.clear();
        readEach(session, paths);
    }

    private void readEach(Session session, List<String> paths) {
        if (paths.isEmpty()) {
            reading.reset();
            retry.succeeded();
            if (!changed.isEmpty()) {
                readChanged(session);
            }
            listener.seen(children);
            return;
        }
        List<String> some = paths.subList(0, Math.min(paths.size(), session.nodesPerRead(largestNode)));
        read(session, new Request.GetMany(some, (long) some.size() * largestNode), results -> {
            for (int i = 0; i < some.size(); i++) {
                store(some.get(i), requireNonNull(results).get(i));
            }
            readEach(session, paths.subList(some.size(), paths.size()));
        });
    }

    private void store(String path, Result<Request.Node> result) {
        // A child that may not be read is left out too.
        T child = result.isOk() ? parser.parse(path, result.value()) : null;
        children.compute(Paths.name(path), (name, earlier) -> child);
    }

    private <R> void read(Session session, Request<R> request, Session.Found<R> then) {
        reading.reset();
        session.read(reading, request, cause -> failed(session, cause), then);
    }

    private void failed(Session session, BatonException cause) {
        reading.reset();
        retry.later(() -> connected(session));
        reading.hold(retry);
        listener.failed(cause);
    }

    /** On the loop, and also from inside the listener. */
    @Override
    public void close() {
        reading.reset();
        watching.reset();
        lifetime.reset();
    }
}
