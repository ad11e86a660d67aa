package dev.baton.integration.torture;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.integration.torture.Event.Dead;
import dev.baton.integration.torture.Event.Delivered;
import dev.baton.integration.torture.Event.Fault;
import dev.baton.integration.torture.Event.Finished;
import dev.baton.integration.torture.Event.Held;
import dev.baton.integration.torture.Event.Increment;
import dev.baton.integration.torture.Event.NodesLeft;
import dev.baton.integration.torture.Event.Outcome;
import dev.baton.integration.torture.Event.Problem;
import dev.baton.integration.torture.Event.Put;
import dev.baton.integration.torture.Event.Ran;
import dev.baton.integration.torture.Event.Saw;
import dev.baton.integration.torture.Event.Showed;
import dev.baton.integration.torture.Event.ThreadsLeft;
import dev.baton.integration.torture.Event.Total;
import dev.baton.integration.torture.Event.Wanted;
import dev.baton.integration.torture.Event.WatchesLeft;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Each check passes a history that only just keeps its promise, and fails one that breaks it. */
class ChecksTest {
    private static final String QUEUE = QueueWork.ORDERED;

    @Test
    void exclusiveGrantsMayNotOverlap() {
        assertThat(GrantChecks.withinLimit(of(held(1, 1, 1, 10, 20), held(1, 1, 2, 21, 30))))
                .isEmpty();
        assertThat(GrantChecks.withinLimit(of(held(1, 1, 1, 10, 20), held(1, 1, 2, 19, 30))))
                .hasSize(1);
    }

    @Test
    void aGrantCountsOnceAndUpToItsLastRecord() {
        Held first = held(1, 1, 1, 10, 11);
        assertThat(GrantChecks.withinLimit(of(first, held(1, 1, 1, 10, 14), held(1, 1, 2, 15, 16))))
                .isEmpty();
        assertThat(GrantChecks.withinLimit(of(first, held(1, 1, 1, 10, 90), held(1, 1, 2, 15, 16))))
                .hasSize(1);
    }

    @Test
    void readersShareButNotWithAWriter() {
        Held reader = held(1, 9, 1, 10, 50);
        assertThat(GrantChecks.withinLimit(of(reader, held(1, 9, 2, 20, 25)))).isEmpty();
        assertThat(GrantChecks.withinLimit(of(reader, held(1, 9, 2, 20, 25), held(9, 9, 3, 30, 35))))
                .hasSize(1);
    }

    @Test
    void permitsMayNotPassTheLimit() {
        Held two = held(2, 3, 1, 10, 50);
        Held one = held(1, 3, 2, 20, 30);
        assertThat(GrantChecks.withinLimit(of(two, one, held(1, 3, 3, 31, 40)))).isEmpty();
        assertThat(GrantChecks.withinLimit(of(two, one, held(1, 3, 3, 25, 40)))).hasSize(1);
    }

    @Test
    void tokensMustRise() {
        Held writer = held(9, 9, 5, 10, 20);
        Held downgraded = held(1, 9, 5, 23, 30);
        assertThat(GrantChecks.tokensRise(of(writer, held(1, 9, 6, 21, 22), downgraded)))
                .isEmpty();
        assertThat(GrantChecks.tokensRise(of(writer, held(9, 9, 5, 21, 30)))).hasSize(1);
        assertThat(GrantChecks.tokensRise(of(writer, held(1, 9, 4, 21, 30)))).hasSize(1);
    }

    @Test
    void aLaterArrivalMayNotGoFirst() {
        Held first = new Held("a", "turn", 1, 1, 1, 5, 6, 10, 20);
        assertThat(GrantChecks.inArrivalOrder(of(first, new Held("b", "turn", 1, 1, 2, 1, 6, 21, 30))))
                .isEmpty();
        assertThat(GrantChecks.inArrivalOrder(of(first, new Held("b", "turn", 1, 1, 2, 1, 4, 21, 30))))
                .hasSize(1);
    }

    @Test
    void aCounterMayNotLoseAnUpdate() {
        List<Event> writes = List.of(
                new Increment("a", "n", 1, Outcome.STARTED),
                new Increment("a", "n", 1, Outcome.APPLIED),
                new Increment("b", "n", 2, Outcome.STARTED),
                new Increment("c", "n", 2, Outcome.STARTED),
                new Increment("c", "n", 2, Outcome.REFUSED));
        assertThat(CounterCheck.noUpdateLost(of(writes, new Total("n", 1, 1)))).isEmpty();
        assertThat(CounterCheck.noUpdateLost(of(writes, new Total("n", 2, 2)))).isEmpty();
        assertThat(CounterCheck.noUpdateLost(of(writes, new Total("n", 1, 2))))
                .as("overwritten")
                .hasSize(1);
        assertThat(CounterCheck.noUpdateLost(of(writes, new Total("n", 0, 0))))
                .as("vanished")
                .hasSize(1);
        assertThat(CounterCheck.noUpdateLost(of(writes, new Total("n", 3, 3))))
                .as("refused, yet applied")
                .hasSize(1);
    }

    @Test
    void onlyACancelledItemMayBeMissingAndItMayNotRun() {
        Put put = new Put(QUEUE, "k:1", "k:1", Outcome.APPLIED);
        Event asked = new Event.Cancel("k:1", Outcome.STARTED);
        Event applied = new Event.Cancel("k:1", Outcome.APPLIED);
        Event refused = new Event.Cancel("k:1", Outcome.REFUSED);
        assertThat(QueueChecks.nothingLost(new History(List.of(put, asked)))).isEmpty();
        assertThat(QueueChecks.nothingLost(new History(List.of(put, asked, refused))))
                .hasSize(1);
        assertThat(QueueChecks.cancelledNeverRan(new History(List.of(put, asked, handled("k:1", 1, 10)))))
                .isEmpty();
        assertThat(QueueChecks.cancelledNeverRan(new History(List.of(put, applied, handled("k:1", 1, 10)))))
                .hasSize(1);
    }

    @Test
    void anAcceptedItemMustBeHandledOrDead() {
        List<Event> put = accepted("k:1");
        assertThat(QueueChecks.nothingLost(of(put, handled("k:1", 1, 10)))).isEmpty();
        assertThat(QueueChecks.nothingLost(of(put, dead("k:1", QueueWork.MAX_ATTEMPTS))))
                .isEmpty();
        assertThat(QueueChecks.nothingLost(of(put, dead("k:1", 1)))).hasSize(1);
        assertThat(QueueChecks.nothingLost(of(put, failed("k:1", 1, 10)))).hasSize(1);
    }

    @Test
    void anItemMayNotBeStoredTwice() {
        List<Event> put = accepted("k:1");
        Delivered first = handled("k:1", 1, 10);
        Delivered copy = new Delivered(QUEUE, "k:1", "another id", 2, 20, 25, true, true);
        assertThat(QueueChecks.storedOnce(of(put, first, handled("k:1", 2, 20))))
                .isEmpty();
        assertThat(QueueChecks.storedOnce(of(put, first, handled("k:1", 1, 20))))
                .hasSize(1);
        assertThat(QueueChecks.storedOnce(of(put, first, copy))).hasSize(1);
        assertThat(QueueChecks.storedOnce(of(put, dead("k:1", 4), dead("k:1", 4))))
                .hasSize(1);
    }

    @Test
    void aRefusedItemMayNotBeStored() {
        Put started = new Put(QUEUE, "k:1", "", Outcome.STARTED);
        Put refused = new Put(QUEUE, "k:1", "", Outcome.REFUSED);
        assertThat(QueueChecks.storedOnce(of(started, handled("k:1", 1, 10)))).isEmpty();
        assertThat(QueueChecks.storedOnce(of(started, refused, handled("k:1", 1, 10))))
                .hasSize(1);
    }

    @Test
    void aKeyMustKeepItsOrder() {
        List<Event> puts = accepted("k:1", "k:2");
        Delivered second = handled("k:2", 1, 20);
        assertThat(QueueChecks.keysInOrder(of(puts, handled("k:1", 1, 10), second)))
                .isEmpty();
        assertThat(QueueChecks.keysInOrder(of(puts, failed("k:1", 1, 10), dead("k:1", 4), second)))
                .isEmpty();
        assertThat(QueueChecks.keysInOrder(of(puts, failed("k:1", 1, 10), second)))
                .as("overtaken")
                .hasSize(1);
        assertThat(QueueChecks.keysInOrder(of(puts, handled("k:1", 1, 10), second, handled("k:1", 2, 30))))
                .as("replayed")
                .hasSize(1);
        assertThat(QueueChecks.keysInOrder(of(puts, handled("k:1", 1, 18), second)))
                .as("at once")
                .hasSize(1);
    }

    @Test
    void everyViewMustConverge() {
        List<Event> wanted = List.of(new Wanted("a", Map.of("x/1", 7L)), new Wanted("b", Map.of("y/2", 8L)));
        assertThat(RouteChecks.converged(of(
                        wanted,
                        new Showed("v", "", Map.of("x/1", 7L, "y/2", 8L)),
                        new Showed("w", "x/", Map.of("x/1", 7L)))))
                .isEmpty();
        assertThat(RouteChecks.converged(of(
                        wanted,
                        new Showed("missing", "", Map.of("x/1", 7L)),
                        new Showed("stale", "x/", Map.of("x/1", 6L)),
                        new Showed("extra", "x/", Map.of("x/1", 7L, "x/3", 1L)))))
                .hasSize(3);
    }

    @Test
    void aViewMayNotMoveBackwards() {
        assertThat(RouteChecks.neverBackwards(of(new Saw("v", "x/1", 2), new Saw("w", "x/1", 1))))
                .isEmpty();
        assertThat(RouteChecks.neverBackwards(of(new Saw("v", "x/1", 2), new Saw("v", "x/1", 1))))
                .hasSize(1);
    }

    @Test
    void nothingMayLeak() {
        List<String> none = List.of();
        List<String> one = List.of("left");
        History clean = of(
                new NodesLeft(ElectionWork.RECIPE, none, one), new WatchesLeft(0, 0, none), new ThreadsLeft("a", none));
        History leaky = of(
                new NodesLeft(ElectionWork.RECIPE, one, none),
                new NodesLeft(LockWork.MUTEX, none, one),
                new WatchesLeft(0, 1, one),
                new ThreadsLeft("a", one));
        assertThat(clean.violations()).noneMatch(violation -> violation.startsWith("Leaked"));
        assertThat(leaky.violations())
                .filteredOn(violation -> violation.startsWith("Leaked"))
                .hasSize(4);
    }

    @Test
    void aRoundRunsEveryCheck() {
        History bad = of(
                accepted("k:1", "k:2"),
                new Held("a", "turn", 1, 1, 2, 5, 6, 10, 20),
                new Held("b", "turn", 1, 1, 1, 1, 4, 19, 30),
                new Total("n", 1, 2),
                handled("k:2", 1, 10),
                handled("k:2", 1, 20),
                new Showed("v", "", Map.of("x/1", 1L)),
                new Saw("v", "x/1", 2),
                new Saw("v", "x/1", 1));

        assertThat(String.join("\n", bad.violations()))
                .contains("Valid at once", "The token did not rise", "A later arrival went first")
                .contains("An update overwrote another", "Neither handled", "Stored twice", "Ran ahead of")
                .contains("Did not converge", "Moved backwards");
    }

    @Test
    void aSlotMayBeRetriedButNotOnceItIsFinishedOrPassed() {
        Ran first = new Ran(7, 1, 1, false);
        Ran retry = new Ran(7, 2, 2, false);
        assertThat(ScheduleChecks.noneRepeated(of(retry, first, new Finished(7, 2))))
                .isEmpty();
        assertThat(ScheduleChecks.noneRepeated(of(first, retry, new Finished(7, 1))))
                .hasSize(1);
        assertThat(ScheduleChecks.noneRepeated(of(first, new Ran(7, 1, 2, false))))
                .hasSize(1);
        assertThat(ScheduleChecks.noneRepeated(of(new Ran(8, 1, 1, false), retry)))
                .hasSize(1);
    }

    @Test
    void everySlotButTheLastNeedsATaskThatGotToItsEnd() {
        Ran done = new Ran(7, 1, 1, true);
        assertThat(ScheduleChecks.noneDropped(of(done, new Ran(8, 1, 2, false))))
                .isEmpty();
        assertThat(ScheduleChecks.noneDropped(of(done, new Ran(9, 1, 2, false))))
                .hasSize(1);
        assertThat(of(new Ran(7, 1, 1, false), new Ran(8, 1, 2, false)).violations())
                .contains("No task finished slot 7");
    }

    @Test
    void anOwnerMayNotBeginBelowASavedCheckpoint() {
        Event saved = new Event.Checkpoint(0, 5, 7, true);
        assertThat(ShardChecks.noCheckpointLost(
                        of(new Event.Checkpoint(0, 6, 7, false), saved, new Event.Checkpoint(1, 7, 0, false))))
                .isEmpty();
        assertThat(ShardChecks.noCheckpointLost(of(new Event.Checkpoint(0, 6, 6, false), saved)))
                .hasSize(1);
    }

    @Test
    void shardsMustEndWithOneOwnerEachAndEvenlySpread() {
        Event.Owned first = new Event.Owned("a", List.of(0, 1, 2));
        assertThat(ShardChecks.balanced(of(first, new Event.Owned("b", List.of(3, 4, 5)))))
                .isEmpty();
        assertThat(ShardChecks.balanced(of(first, new Event.Owned("b", List.of(3, 4)))))
                .hasSize(1);
        assertThat(ShardChecks.balanced(of(first, new Event.Owned("b", List.of(2, 3, 4)))))
                .hasSize(1);
        assertThat(ShardChecks.balanced(
                        of(first, new Event.Owned("b", List.of(3, 4)), new Event.Owned("c", List.of(5)))))
                .hasSize(1);
    }

    @Test
    void aRoundThatDidTooLittleFails() {
        assertThat(of().violations())
                .contains(
                        "Too few mutex grants to judge: 0",
                        "No fault of this kind: leader kills",
                        "Missing closing readings of this kind: Total");
        List<Event> enough = IntStream.range(0, Coverage.FEWEST_OPERATIONS)
                .<Event>mapToObj(token -> held(1, 1, token, token, token))
                .toList();
        assertThat(of(enough, new Fault(0, "leader kills", "server-0")).violations())
                .noneMatch(violation -> violation.contains("mutex") || violation.contains("leader kills"));
    }

    @Test
    void aHistoryIsReadBackWithoutALineThatAKillCutShort(@TempDir Path directory) throws IOException {
        try (Journal journal = new Journal(directory, "a")) {
            journal.add(held(1, 1, 1, 10, 20));
            journal.problem("two\nlines");
        }
        Files.writeString(directory.resolve("a" + Journal.ENDING), "Held {\"proc", StandardOpenOption.APPEND);
        History history = History.read(directory);
        assertThat(history.events()).containsExactly(held(1, 1, 1, 10, 20), new Problem("a", "two\nlines"));
        assertThat(history.violations()).contains("a: two\nlines");
    }

    private static History of(Event... events) {
        return new History(List.of(events));
    }

    private static History of(List<Event> first, Event... then) {
        return new History(Stream.concat(first.stream(), Stream.of(then)).toList());
    }

    private static Held held(int weight, int limit, long token, long from, long until) {
        return new Held("a", LockWork.MUTEX, weight, limit, token, 0, from, from, until);
    }

    private static List<Event> accepted(String... items) {
        return Stream.of(items)
                .<Event>flatMap(item -> Stream.of(
                        new Put(QUEUE, item, "", Outcome.STARTED), new Put(QUEUE, item, item, Outcome.APPLIED)))
                .toList();
    }

    private static Delivered handled(String item, int attempt, long from) {
        return new Delivered(QUEUE, item, item, attempt, from, from + 5, true, true);
    }

    private static Delivered failed(String item, int attempt, long from) {
        return new Delivered(QUEUE, item, item, attempt, from, from + 5, true, false);
    }

    private static Dead dead(String item, int attempts) {
        return new Dead(QUEUE, item, item, attempts);
    }
}
