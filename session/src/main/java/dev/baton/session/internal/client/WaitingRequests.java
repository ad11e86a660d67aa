package dev.baton.session.internal.client;

import dev.baton.session.internal.wire.Limits;
import dev.baton.session.internal.wire.Paths;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The requests that have not been sent yet, and whose turn it is.
 *
 * <p>Those under each root of bulk work form a group, and all others are the group of small work. A group keeps its order,
 * and the groups take turns at sending one request.
 */
final class WaitingRequests {
    static final class Group {
        final ReplySizes replies;
        private final Set<Call<?>> calls = new LinkedHashSet<>();
        int requestsInFlight;
        long bytesInFlight;

        private Group(boolean bulk) {
            replies = new ReplySizes(bulk);
        }

        @Nullable
        Call<?> first() {
            return calls.isEmpty() ? null : calls.iterator().next();
        }
    }

    private final BulkRoots bulkRoots;
    private final Group smallWork = new Group(false);

    /** Each waiting request is in the group of the nearest of these at or above its path. */
    private final Map<String, Group> byRoot = new HashMap<>();

    /** The groups that have requests, in the order of their turns. */
    private final Set<Group> turns = new LinkedHashSet<>();

    WaitingRequests(BulkRoots bulkRoots) {
        this.bulkRoots = bulkRoots;
    }

    Group smallWork() {
        return smallWork;
    }

    /** The group whose turn it is, or null if nothing waits. */
    @Nullable
    Group next() {
        return turns.isEmpty() ? null : turns.iterator().next();
    }

    void add(Call<?> call) {
        addTo(groupOf(call.request.path()), call);
    }

    /** Removes a request to send it, which uses up its group's turn. */
    void take(Call<?> call) {
        remove(call);
        if (turns.remove(call.group)) {
            turns.add(call.group);
        }
    }

    /** Removes the request, if it is still waiting. Its group keeps its turn. */
    void remove(Call<?> call) {
        Group group = call.group;
        if (group != null && group.calls.remove(call) && group.calls.isEmpty()) {
            turns.remove(group);
        }
    }

    List<Call<?>> removeAll() {
        List<Call<?>> all = new ArrayList<>();
        for (Group group : turns) {
            all.addAll(group.calls);
            group.calls.clear();
        }
        turns.clear();
        return all;
    }

    private void addTo(Group group, Call<?> call) {
        call.group = group;
        group.calls.add(call);
        turns.add(group);
    }

    private Group groupOf(String path) {
        for (String above = path; above.length() > 1; above = Paths.parent(above)) {
            boolean isRoot = bulkRoots.use(above);
            Group group = byRoot.get(above);
            if (group != null || isRoot) {
                return group != null ? group : newGroup(above);
            }
        }
        return smallWork;
    }

    /** What waits under the root already moves to its group, so that later requests stay behind it. */
    private Group newGroup(String root) {
        Group outer = groupOf(Paths.parent(root));
        if (byRoot.size() >= 2 * Limits.BULK_ROOTS) {
            byRoot.values().removeIf(group -> group.calls.isEmpty());
        }
        Group group = new Group(true);
        byRoot.put(root, group);
        String below = root + "/";
        for (Call<?> call : List.copyOf(outer.calls)) {
            if (call.request.path().equals(root) || call.request.path().startsWith(below)) {
                remove(call);
                addTo(group, call);
            }
        }
        return group;
    }
}
