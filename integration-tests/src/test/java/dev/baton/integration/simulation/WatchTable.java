package dev.baton.integration.simulation;

import dev.baton.session.internal.wire.Request;
import dev.baton.session.internal.wire.Result;
import dev.baton.session.internal.wire.WatchKind;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.zookeeper.KeeperException.Code;
import org.apache.zookeeper.Watcher.Event.EventType;

/** The watches of one connection as its server knows them, or of one handle as its client does. The two can differ. */
final class WatchTable {
    final Set<String> data = new HashSet<>();
    final Set<String> missing = new HashSet<>();
    final Set<String> children = new HashSet<>();
    final Set<String> trees = new HashSet<>();

    WatchTable copy() {
        WatchTable copy = new WatchTable();
        copy.data.addAll(data);
        copy.missing.addAll(missing);
        copy.children.addAll(children);
        copy.trees.addAll(trees);
        return copy;
    }

    void arm(Request<?> request, Result<?> result) {
        if (!result.isOk()) {
            if (result.is(Code.NONODE) && request instanceof Request.Exists read && read.watch()) {
                missing.add(request.path());
            }
        } else if ((request instanceof Request.GetData get && get.watch())
                || (request instanceof Request.Exists exists && exists.watch())) {
            data.add(request.path());
        } else if (request instanceof Request.GetChildren list && list.watch()) {
            children.add(request.path());
        } else if (request instanceof Request.WatchTree) {
            trees.add(request.path());
        }
    }

    void remove(String path) {
        List.of(data, missing, children, trees).forEach(paths -> paths.remove(path));
    }

    /** The kinds of watch that an event reaches. It uses up all but those on a tree. */
    List<WatchKind> trigger(EventType type, String path) {
        if (type == EventType.NodeChildrenChanged) {
            return children.remove(path) ? List.of(WatchKind.CHILDREN) : List.of();
        }
        List<WatchKind> kinds = new ArrayList<>(0);
        boolean awaited = missing.remove(path);
        if (data.remove(path) || awaited) {
            kinds.add(WatchKind.DATA);
        }
        if (type == EventType.NodeDeleted && children.remove(path)) {
            kinds.add(WatchKind.CHILDREN);
        }
        for (String root : trees) {
            if (path.startsWith(root) && (path.length() == root.length() || path.charAt(root.length()) == '/')) {
                kinds.add(WatchKind.TREE);
                break;
            }
        }
        return kinds;
    }
}
