package dev.baton.locks;

import dev.baton.session.internal.client.Core;
import dev.baton.session.internal.runtime.Futures;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Which thread took which of a session's holds, to explain a self-deadlock and refuse an upgrade. It grants nothing. */
final class HoldsByThread {
    private record Key(Thread thread, String path) {}

    private final Map<Key, List<NodeHold>> holds = new ConcurrentHashMap<>();

    static HoldsByThread of(Core core) {
        return core.shared(HoldsByThread.class, HoldsByThread::new);
    }

    void add(NodeHold hold) {
        Key key = new Key(Thread.currentThread(), hold.path());
        holds.merge(
                key,
                List.of(hold),
                (earlier, added) ->
                        Stream.concat(earlier.stream(), added.stream()).toList());
        Futures.onDone(
                hold.grant().ended(),
                () -> holds.computeIfPresent(
                        key,
                        (same, taken) -> taken.size() == 1
                                ? null
                                : taken.stream()
                                        .filter(other -> !other.equals(hold))
                                        .toList()));
    }

    boolean anyOnThisThread(String path, Predicate<NodeHold> which) {
        return holds.getOrDefault(new Key(Thread.currentThread(), path), List.of()).stream()
                .anyMatch(hold -> hold.isValid() && which.test(hold));
    }
}
