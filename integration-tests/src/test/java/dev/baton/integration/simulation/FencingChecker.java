package dev.baton.integration.simulation;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.ToLongFunction;
import org.apache.zookeeper.Watcher.Event.EventType;

/** Checks the counters that holders raise with guarded writes. It excuses nothing, not even nodes deleted by hand. */
final class FencingChecker {
    private static final String COUNTERS = "/counter";

    /** One write of a counter, as it is stored there. */
    record Increment(int id, String resource, long token, int value) {
        byte[] toBytes() {
            return (value + " " + id).getBytes(UTF_8);
        }
    }

    private final World world;
    private final ToLongFunction<String> newestToken;
    private final List<Increment> increments = new ArrayList<>();
    private final Map<String, Integer> values = new HashMap<>();
    private final Set<Increment> applied = new HashSet<>();
    private final Set<Increment> refused = new HashSet<>();

    FencingChecker(World world, ToLongFunction<String> newestToken) {
        this.world = world;
        this.newestToken = newestToken;
    }

    static String counterOf(String resource) {
        return COUNTERS + resource.replace('/', '-');
    }

    static boolean isCounter(String path) {
        return path.startsWith(COUNTERS);
    }

    /** The write that follows a read of the counter. */
    Increment after(byte[] read, Tenure tenure) {
        int value = read.length == 0 ? 0 : field(read, 0);
        Increment increment = new Increment(increments.size(), tenure.resource(), tenure.token(), value + 1);
        increments.add(increment);
        return increment;
    }

    void committed(Txn txn) {
        for (Txn.Change change : txn.changes) {
            if (change.type() == EventType.NodeDataChanged && isCounter(change.path())) {
                applied(increments.get(field(change.node().data(), 1)));
            }
        }
    }

    private void applied(Increment write) {
        world.count("guarded writes");
        long newest = newestToken.applyAsLong(write.resource());
        if (write.token() < newest) {
            world.violation("fencing", write + " was applied after the grant with token " + newest + " began");
        }
        int value = values.merge(write.resource(), 1, Integer::sum);
        if (write.value() != value) {
            world.violation("lost update", write + " was applied where " + value + " was due");
        }
        applied.add(write);
        checkOutcome(write);
    }

    /** The caller has been told that it was applied. */
    void confirmed(Increment write) {
        if (!applied.contains(write)) {
            world.violation("outcome", write + " was confirmed, but is not committed");
        }
    }

    /** The caller has been told that it was not and will not be applied. */
    void refused(Increment write) {
        refused.add(write);
        checkOutcome(write);
    }

    private void checkOutcome(Increment write) {
        if (applied.contains(write) && refused.contains(write)) {
            world.violation("outcome", write + " was both refused and applied");
        }
    }

    private static int field(byte[] data, int index) {
        return Integer.parseInt(new String(data, UTF_8).split(" ", -1)[index]);
    }
}
