package dev.baton.integration.torture;

import java.util.List;
import java.util.Map;

/** One line of a history. Times are {@link System#nanoTime}, which on Linux is one clock for all processes. */
sealed interface Event {
    /**
     * A grant that stood from {@code from} to {@code until}: the first was read after it was granted, and the second
     * before an {@code isValid()} that was true. A grant is recorded again as it goes on, since its holder may be killed.
     *
     * @param weight its share of the limit; two grants conflict if their weights together pass the limit
     * @param asked a time before the holder asked
     * @param placed a time by which it surely had its place in line
     */
    record Held(
            String process,
            String recipe,
            int weight,
            int limit,
            long token,
            long asked,
            long placed,
            long from,
            long until)
            implements Event {
        boolean excludesAll() {
            return weight == limit;
        }

        boolean conflictsWith(Held other) {
            return weight + other.weight > limit;
        }
    }

    /** A guarded write of {@code value} was about to be sent, or came to an outcome. */
    record Increment(String process, String counter, long value, Outcome outcome) implements Event {}

    /** A counter's node at the end. Its version counts the writes that were applied. */
    record Total(String counter, long value, long version) implements Event {}

    /**
     * The outcome of a put.
     *
     * @param item the key, a colon and a number that rises within the key
     * @param id empty unless it was applied
     */
    record Put(String queue, String item, String id, Outcome outcome) implements Event {}

    /**
     * A run of a handler.
     *
     * @param valid whether the delivery was still valid after {@code until}
     * @param handled whether the handler then returned rather than threw
     */
    record Delivered(
            String queue, String item, String id, int attempt, long from, long until, boolean valid, boolean handled)
            implements Event {}

    /** An item was about to be cancelled, or that came to an outcome. It is refused if the answer was false. */
    record Cancel(String item, Outcome outcome) implements Event {}

    /** A dead letter at the end. */
    record Dead(String queue, String item, String id, int attempts) implements Event {}

    /** A schedule's task was called, and again with {@code returned} if it got to its end. The slot is in epoch seconds. */
    record Ran(long slot, int attempt, long token, boolean returned) implements Event {}

    /** A schedule's history showed that this attempt finished its slot. */
    record Finished(long slot, int attempt) implements Event {}

    /** A table or a replica showed a revision of an instance for the first time. Revisions rise. */
    record Saw(String view, String instance, long revision) implements Event {}

    /** The revision of each instance that a process wants registered at the end. */
    record Wanted(String process, Map<String, Long> instances) implements Event {}

    /** What a table or a replica showed at the end. It covers the instances whose names start with {@code scope}. */
    record Showed(String view, String scope, Map<String, Long> instances) implements Event {}

    /** The checkpoint that a grant began with, or one whose saving was confirmed. */
    record Checkpoint(int shard, long token, long value, boolean saved) implements Event {}

    /** The shards that a member owned at the end. */
    record Owned(String process, List<Integer> shards) implements Event {}

    /** The nodes of one recipe once it was closed everywhere, while the sessions were still open. */
    record NodesLeft(String recipe, List<String> ephemeral, List<String> persistent) implements Event {}

    /** A server's watches once the recipes were closed and their nodes deleted, while the sessions were still open. */
    record WatchesLeft(int server, int count, List<String> paths) implements Event {}

    /** The threads that a process had started and not ended once its session was closed. */
    record ThreadsLeft(String process, List<String> names) implements Event {}

    /** What a process's wall clock showed. */
    record WallTime(long millis) implements Event {}

    record Fault(long time, String kind, String target) implements Event {}

    /** An error that no fault explains, or work that did not finish once the faults had stopped. */
    record Problem(String process, String what) implements Event {}

    enum Outcome {
        /** A kill can come before any other outcome, so this one is recorded first. Alone, it means unknown. */
        STARTED,
        APPLIED,
        REFUSED
    }
}
