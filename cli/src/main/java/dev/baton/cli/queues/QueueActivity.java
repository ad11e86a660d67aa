package dev.baton.cli.queues;

import static java.util.Objects.requireNonNullElse;

import dev.baton.cli.common.Durations;
import dev.baton.cli.common.Table;
import dev.baton.queues.ConsumerInfo;
import dev.baton.queues.DeadLetter;
import dev.baton.queues.ItemState;
import dev.baton.queues.QueueControl;
import dev.baton.queues.QueueStats;
import dev.baton.queues.QueuedItem;
import dev.baton.queues.WorkQueue;
import dev.baton.session.internal.runtime.Deadline;
import dev.baton.session.internal.runtime.Text;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Why a queue's counts are as they are: who consumes it, what each holds, and what has gone wrong.
 *
 * @param held the items that have been in flight for longest
 * @param lastError that of an item in flight, else of one of the next to run, else of a dead letter
 */
record QueueActivity(
        List<Consumer> consumers,
        List<HeldItem> held,
        @Nullable LastError lastError) {
    private static final int MOST_HELD = 100;
    private static final int SEARCHED_FOR_ERRORS = 20;
    private static final int HELD_SHOWN = 3;
    private static final int CONSUMERS_SHOWN = 20;

    record Consumer(
            String id, @Nullable String label, @Nullable Long ageMillis) {}

    /** Its consumer is null if that is gone, and the item not yet returned. */
    record HeldItem(
            String item,
            @Nullable String consumer,
            int attempt,
            @Nullable Long heldMillis) {}

    record LastError(String item, String state, int attempts, String error) {}

    static QueueActivity of(WorkQueue<byte[]> queue, QueueStats stats, Deadline deadline) throws InterruptedException {
        QueueControl control = queue.control();
        List<Consumer> consumers = control.consumers(left(deadline)).stream()
                .map(each -> new Consumer(
                        each.id(),
                        each.clientName().orElse(null),
                        each.joinedAt().map(Durations::millisSince).orElse(null)))
                .toList();
        List<QueuedItem> inFlight =
                stats.inFlight() == 0 ? List.of() : control.peek(ItemState.IN_FLIGHT, MOST_HELD, left(deadline));
        List<HeldItem> held = inFlight.stream()
                .map(item -> new HeldItem(
                        item.id(),
                        item.holder()
                                .map(ConsumerInfo::id)
                                .filter(id -> consumers.stream()
                                        .anyMatch(each -> each.id().equals(id)))
                                .orElse(null),
                        item.attempts() + 1,
                        item.heldSince().map(Durations::millisSince).orElse(null)))
                .toList();
        Optional<LastError> error = firstErrorAmong(inFlight);
        if (error.isEmpty() && stats.ready() > 0) {
            error = firstErrorAmong(control.peek(ItemState.READY, SEARCHED_FOR_ERRORS, left(deadline)));
        }
        if (error.isEmpty() && stats.delayed() > 0) {
            error = firstErrorAmong(control.peek(ItemState.DELAYED, SEARCHED_FOR_ERRORS, left(deadline)));
        }
        if (error.isEmpty() && stats.dead() > 0) {
            error = queue.deadLetters().list(SEARCHED_FOR_ERRORS, left(deadline)).stream()
                    .reduce((earlier, later) -> later)
                    .map(QueueActivity::errorOf);
        }
        return new QueueActivity(consumers, held, error.orElse(null));
    }

    private static Optional<LastError> firstErrorAmong(List<QueuedItem> items) {
        return items.stream()
                .flatMap(item -> item.lastError().stream()
                        .map(error -> new LastError(item.id(), Text.tag(item.state()), item.attempts(), error)))
                .findFirst();
    }

    private static LastError errorOf(DeadLetter letter) {
        return new LastError(letter.id(), "dead", letter.attempts(), letter.lastError());
    }

    private static Duration left(Deadline deadline) {
        return Duration.ofNanos(deadline.nanosLeft());
    }

    static Table newTable() {
        return new Table("Queue consumers", "Path", "State", "Who", "Item", "Attempt", "Held", "Last error");
    }

    /** Consumers come in the order of how long they have held an item, so a hung one is first. */
    void addTo(Table table, String path) {
        if (consumers.isEmpty()) {
            table.add(path, "no consumer", "", "", "", "", "");
        }
        addItems(table, path, "abandoned", "", heldBy(null));
        List<Consumer> inOrder = new ArrayList<>(consumers);
        inOrder.sort(Comparator.comparingLong(consumer ->
                heldBy(consumer.id()).stream().mapToLong(held::indexOf).min().orElse(Long.MAX_VALUE)));
        for (Consumer consumer : inOrder.subList(0, Math.min(CONSUMERS_SHOWN, inOrder.size()))) {
            String who = Table.brief(requireNonNullElse(consumer.label(), consumer.id()));
            List<HeldItem> items = heldBy(consumer.id());
            if (items.isEmpty()) {
                // Beyond the items that were read, it cannot be told whether it holds any.
                table.add(path, held.size() < MOST_HELD ? "idle" : "consuming", who, "", "", "", "");
            }
            addItems(table, path, "holding", who, items);
        }
        if (inOrder.size() > CONSUMERS_SHOWN) {
            table.add(path, "", "and " + (inOrder.size() - CONSUMERS_SHOWN) + " more", "", "", "", "");
        }
        if (lastError != null) {
            String state = lastError.state().equals("dead") ? "dead letter" : "failed before";
            String firstLine = lastError.error().lines().findFirst().orElse("");
            table.add(
                    path,
                    state,
                    "",
                    lastError.item(),
                    lastError.attempts(),
                    "",
                    firstLine.substring(0, Math.min(200, firstLine.length())));
        }
    }

    private List<HeldItem> heldBy(@Nullable String consumer) {
        return held.stream()
                .filter(item -> Objects.equals(item.consumer(), consumer))
                .toList();
    }

    private void addItems(Table table, String path, String state, String who, List<HeldItem> items) {
        for (HeldItem item : items.subList(0, Math.min(HELD_SHOWN, items.size()))) {
            Long millis = item.heldMillis();
            table.add(path, state, who, item.item(), item.attempt(), millis == null ? "" : Durations.age(millis), "");
        }
        if (items.size() > HELD_SHOWN) {
            String more = (held.size() < MOST_HELD ? "and " : "and at least ") + (items.size() - HELD_SHOWN) + " more";
            table.add(path, state, who, more, "", "", "");
        }
    }
}
