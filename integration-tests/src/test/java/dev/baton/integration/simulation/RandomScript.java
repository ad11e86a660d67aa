package dev.baton.integration.simulation;

import dev.baton.session.internal.wire.Op;
import dev.baton.session.internal.wire.Request;
import dev.baton.session.internal.wire.Result;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.data.Stat;

/** A seeded run of requests of every kind on a few paths, with its answers and events as text that servers agree on. */
final class RandomScript {
    private static final int REQUESTS = 600;
    private static final List<String> NAMES = List.of("/a", "/b", "/a/a", "/a/b", "/b/a");

    /** No containers, which a sweep by another test could take from the real server. */
    private static final List<CreateMode> MODES =
            List.of(CreateMode.PERSISTENT, CreateMode.PERSISTENT, CreateMode.EPHEMERAL);

    private final World dice;
    private final String root;

    /** Zxids differ between servers, but which of them are equal must not. */
    private final Map<Long, Integer> zxids = new HashMap<>();

    private RandomScript(long seed, String root) {
        this.dice = new World(seed, null);
        this.root = root;
    }

    static List<String> play(long seed, Peer peer, String root) {
        RandomScript script = new RandomScript(seed, root);
        List<String> lines = new ArrayList<>();
        for (int i = 0; i < REQUESTS; i++) {
            Request<?> request = script.request();
            Result<?> result = peer.ask(request);
            // Whether a watcher was there to be removed is nothing that a session looks at.
            String answer = request instanceof Request.Unwatch ? "" : script.describe(result);
            List<String> events = peer.heard.stream()
                    .map(event -> event + " " + script.rank(event.zxid()))
                    .sorted()
                    .toList();
            peer.heard.clear();
            lines.add(Traces.of(request) + " -> " + answer + " " + events);
        }
        return lines;
    }

    private Request<?> request() {
        return switch (dice.between(0, 11)) {
            case 0 -> new Request.GetData(path(), dice.chance(0.8));
            case 1 -> new Request.Exists(path(), dice.chance(0.8));
            case 2, 3 -> new Request.GetChildren(path(), dice.chance(0.8));
            case 4 -> new Request.GetMany(List.of(path(), path()));
            case 5 -> dice.chance(0.5) ? new Request.WatchTree(root + "/a") : new Request.Unwatch(path());
            case 6, 7 -> Request.write(op(), op());
            case 8 ->
                dice.chance(0.2)
                        ? Request.write(Op.create(root + "/", Op.NO_DATA, CreateMode.PERSISTENT_SEQUENTIAL))
                        : Request.write(op(), op(), op());
            default -> Request.write(op());
        };
    }

    private Op op() {
        int version = dice.chance(0.7) ? Op.ANY_VERSION : dice.between(0, 1);
        byte[] data = new byte[dice.between(0, 3)];
        return switch (dice.between(0, 5)) {
            case 0, 1 -> Op.create(path(), data, dice.pick(MODES));
            case 2, 3 -> Op.delete(path(), version);
            case 4 -> Op.setData(path(), data, version);
            default -> Op.check(path(), version);
        };
    }

    private String path() {
        return root + dice.pick(NAMES);
    }

    private String describe(Object value) {
        if (value instanceof Result<?> result) {
            return result.isOk() ? describe(result.value()) : result.code() + " at " + result.failedOp();
        } else if (value instanceof List<?> list) {
            return list.stream().map(this::describe).toList().toString();
        } else if (value instanceof Op.Applied applied) {
            return applied.path() + " " + describe(applied.stat());
        } else if (value instanceof Request.Node node) {
            return Arrays.toString(node.data()) + " " + describe(node.stat());
        } else if (value instanceof Request.Children children) {
            return new TreeSet<>(children.names()) + " " + describe(children.stat());
        } else if (value instanceof Stat stat) {
            return List.of(
                            rank(stat.getCzxid()),
                            rank(stat.getMzxid()),
                            rank(stat.getPzxid()),
                            stat.getVersion(),
                            stat.getCversion(),
                            stat.getNumChildren(),
                            stat.getDataLength(),
                            stat.getEphemeralOwner() != 0)
                    .toString();
        }
        return String.valueOf(value);
    }

    private int rank(long zxid) {
        return zxids.computeIfAbsent(zxid, unseen -> zxids.size());
    }
}
