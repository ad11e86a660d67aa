package dev.baton.session.internal.client;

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

    private final Set<String> bulkRoots;
    private final Group smallWork = new Group(false);
    private final Map<String, Group> byRoot = new HashMap<>();

    /** The groups that have requests, in the order of their turns. */
    private final Set<Group> turns = new LinkedHashSet<>();

    WaitingRequests(Set<String> bulkRoots) {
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
        Group group = groupOf(call.request.path());
        call.group = group;
        group.calls.add(call);
        turns.add(group);
    }

    /** Removes the request, which uses up its group's turn. */
    void remove(Call<?> call) {
        Group group = call.group;
        if (group != null && group.calls.remove(call)) {
            turns.remove(group);
            if (!group.calls.isEmpty()) {
                turns.add(group);
            }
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

    private Group groupOf(String path) {
        if (!bulkRoots.isEmpty()) {
            for (String above = path; above.length() > 1; above = Paths.parent(above)) {
                if (bulkRoots.contains(above)) {
                    return byRoot.computeIfAbsent(above, root -> new Group(true));
                }
            }
        }
        return smallWork;
    }
}
