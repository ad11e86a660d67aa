package dev.baton.session.internal.client;

import dev.baton.session.Subscription;
import dev.baton.session.internal.runtime.Subscribers;
import dev.baton.session.internal.wire.Paths;
import dev.baton.session.internal.wire.Request;
import dev.baton.session.internal.wire.WatchKind;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.zookeeper.WatchedEvent;
import org.apache.zookeeper.Watcher.Event.EventType;

/** Fans one session's watch events out to its recipes, which share one watch for each path and kind. */
final class Watches {
    private record Key(String path, WatchKind kind) {}

    private final Session session;
    private final Map<Key, Subscribers<Consumer<WatchedEvent>>> listeners = new HashMap<>();

    Watches(Session session) {
        this.session = session;
    }

    Subscription add(String path, WatchKind kind, Consumer<WatchedEvent> listener) {
        Key key = new Key(path, kind);
        if (kind == WatchKind.TREE && !listeners.containsKey(key)) {
            // The server checks no ACL here, so this fails only with the session.
            session.retrying(new Request.WatchTree(path), result -> {});
        }
        Subscribers<Consumer<WatchedEvent>> group = listeners.computeIfAbsent(key, k -> new Subscribers<>());
        Subscription member = group.add(listener);
        return () -> {
            member.close();
            if (group.isEmpty() && listeners.remove(key, group) && kind == WatchKind.TREE) {
                session.send(new Request.UnwatchTree(path), result -> {});
            }
        };
    }

    void deliver(WatchKind kind, WatchedEvent event) {
        if (event.getType().getIntValue() > EventType.NodeChildrenChanged.getIntValue()) {
            return; // The removal of a watch.
        }
        String path = event.getPath();
        deliver(new Key(path, kind), event);
        while (kind == WatchKind.TREE && !path.equals("/")) {
            path = Paths.parent(path);
            deliver(new Key(path, kind), event);
        }
    }

    private void deliver(Key key, WatchedEvent event) {
        Subscribers<Consumer<WatchedEvent>> group = listeners.get(key);
        if (group != null) {
            group.forEach(listener -> listener.accept(event));
        }
    }
}
