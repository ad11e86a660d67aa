package dev.baton.registry.internal.table;

import dev.baton.registry.Balancing;
import dev.baton.registry.Endpoint;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.random.RandomGenerator;

/** The endpoints that a selector may pick, laid out for one way of balancing. Immutable. */
final class PickableEndpoints {
    private static final int POINTS_PER_ENDPOINT = 128;
    /** A point on the ring is a hash whose low bits hold the index of its endpoint. */
    private static final long INDEX_MASK = (1 << 24) - 1;

    private final List<Optional<Endpoint>> answers;
    /** Sorted: the running total of the weights, or the ring. */
    private final long[] marks;

    PickableEndpoints(List<Endpoint> endpoints, Balancing balancing) {
        answers = endpoints.stream().map(Optional::of).toList();
        marks = switch (balancing) {
            case ROUND_ROBIN -> new long[0];
            case WEIGHTED_RANDOM -> runningWeights(endpoints);
            case CONSISTENT_HASH -> ring(endpoints);
        };
    }

    boolean isEmpty() {
        return answers.isEmpty();
    }

    Optional<Endpoint> inTurn(long turn) {
        return answers.get(Math.floorMod(turn, answers.size()));
    }

    Optional<Endpoint> byWeight(RandomGenerator random) {
        return answers.get(firstAtLeast(1 + random.nextLong(marks[marks.length - 1])));
    }

    Optional<Endpoint> onRing(String key) {
        int point = firstAtLeast(mix(key.hashCode()) & ~INDEX_MASK);
        return answers.get((int) (marks[point == marks.length ? 0 : point] & INDEX_MASK));
    }

    /** A binary search whose steps compile to conditional moves: on random input, branches would be mispredicted. */
    private int firstAtLeast(long value) {
        int low = 0;
        for (int size = marks.length; size > 1; size -= size / 2) {
            low += marks[low + size / 2] < value ? size / 2 : 0;
        }
        return marks[low] < value ? low + 1 : low;
    }

    private static long[] runningWeights(List<Endpoint> endpoints) {
        long[] totals = new long[endpoints.size()];
        long total = 0;
        for (int i = 0; i < totals.length; i++) {
            total += endpoints.get(i).weight();
            totals[i] = total;
        }
        return totals;
    }

    private static long[] ring(List<Endpoint> endpoints) {
        long[] ring = new long[endpoints.size() * POINTS_PER_ENDPOINT];
        for (int i = 0; i < endpoints.size(); i++) {
            long hash = endpoints.get(i).id().chars().asLongStream().reduce(0, (sum, c) -> mix(sum + c));
            for (int point = 0; point < POINTS_PER_ENDPOINT; point++) {
                ring[i * POINTS_PER_ENDPOINT + point] = (mix(hash + point) & ~INDEX_MASK) | i;
            }
        }
        Arrays.sort(ring);
        return ring;
    }

    /** SplitMix64's step. Processes agree on a key's endpoint only while this stays the same. */
    private static long mix(long value) {
        long x = value + 0x9E3779B97F4A7C15L;
        x = (x ^ (x >>> 30)) * 0xBF58476D1CE4E5B9L;
        x = (x ^ (x >>> 27)) * 0x94D049BB133111EBL;
        return x ^ (x >>> 31);
    }
}
