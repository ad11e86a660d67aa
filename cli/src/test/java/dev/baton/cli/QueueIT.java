package dev.baton.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.baton.cli.common.Exit;
import dev.baton.queues.Codec;
import dev.baton.queues.Delivery;
import dev.baton.queues.QueueStats;
import dev.baton.queues.WorkQueue;
import dev.baton.testkit.Link;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

class QueueIT extends OnOneServer {
    private final WorkQueue<String> queue =
            keep(WorkQueue.builder(SESSION, path, Codec.utf8()).build());

    @Test
    void itemsFromArgumentsAndInputAreWorkedOffInOrder() throws Exception {
        assertThat(baton("queue put PATH --partitions 2 --key k --", "one two", "@three", "-4")
                        .output())
                .isEqualTo("Stored 3 items in " + path + "\n");
        assertThat(baton("queue put PATH --key k --json")
                        .type("\uFEFFfünf\r\n\r\n$(six)")
                        .output())
                .isEqualTo("{\"stored\":2}\n");
        assertThat(baton("queue stats PATH --json").json().path("ready").asInt())
                .isEqualTo(5);

        assertThat(baton("queue work PATH --until-empty -- sh -c", "echo \"$BATON_ITEM_KEY $BATON_ATTEMPT $(cat)\"")
                        .output()
                        .lines())
                .containsExactly("k 1 one two", "k 1 @three", "k 1 -4", "k 1 fünf", "k 1 $(six)");
        assertThat(queue.stats(PATIENCE).isEmpty()).isTrue();
    }

    @Test
    void inputIsStoredAsItArrivesAndABadLineSaysHowFarItGot() throws Exception {
        TestProcess put = baton("queue put PATH").type("first\n");
        eventually(() -> queue.stats(PATIENCE).ready() == 1);
        put.type(new byte[] {'o', 'k', '\n', (byte) 0xE9, '\n', 'x', '\n'});
        assertThat(put.error(Exit.BAD_DATA)).contains("Line 3 is not UTF-8", "Stored before that: 2 items");
        assertThat(queue.stats(PATIENCE).ready()).isEqualTo(2);
    }

    @Test
    void aSignalEndsAPutThatWaitsForInput() throws Exception {
        TestProcess put = baton("queue put PATH").type("first\n");
        eventually(() -> queue.stats(PATIENCE).ready() == 1);
        put.signal("TERM");
        eventually(() -> !put.isAlive());
        assertThat(put.error(143)).contains("Stored before that");
    }

    @Test
    void anArgumentThatCannotBeDecodedIsRefusedRatherThanAltered() throws Exception {
        List<String> command = new ArrayList<>(List.of("sh", "-c", "exec \"$@\" \"$(printf 'caf\\351')\"", "sh"));
        command.addAll(commandOf("queue put PATH"));
        assertThat(start(command).error(Exit.USAGE)).contains("encoding");
    }

    @Test
    void aFullQueueSaysHowManyItTook() throws Exception {
        assertThat(baton("queue put PATH --capacity 2 --request-timeout 5s a b c")
                        .error(Exit.BUSY))
                .contains("Stored before that: 2 items");
    }

    @Test
    void progressShowsOnATerminal() throws Exception {
        Files.write(
                directory.resolve("items"),
                IntStream.range(0, 1500).mapToObj(i -> "item " + i).toList());
        String line = commandOf("queue put PATH").stream()
                .map(word -> "'" + word + "'")
                .collect(Collectors.joining(" "));
        assumeTrue(System.getProperty("os.name").equals("Linux"), "This test needs the script program of util-linux");
        TestProcess terminal = start(List.of(tool("script"), "-qec", line + " < items", "/dev/null"));
        assertThat(terminal.output()).containsSubsequence("\r1,500 items so far", "Stored 1,500 items");
    }

    @Test
    void failuresBecomeDeadLettersThatCanBeListedRequeuedAndPurged() throws Exception {
        WorkQueue<String> strict = keep(WorkQueue.builder(SESSION, path, Codec.utf8())
                .maxAttempts(2)
                .backoff(Duration.ofMillis(10), Duration.ofMillis(10))
                .build());
        List<String> ids = strict.putAll(List.of("good", "bad \033[2J", "bad 2", "bad 3"), PATIENCE);
        TestProcess work =
                baton("queue work PATH --until-empty -j 2 -- grep -q good").exits(0);
        assertThat(work.err())
                .hasLineCount(6)
                .contains("Attempt 2 at item " + ids.get(1) + " failed: grep exited with 1");

        assertThat(baton("queue dead list PATH").output())
                .contains(ids.get(1), "bad \\u001b[2J", "grep exited with 1")
                .doesNotContain("\033");
        assertThat(baton("queue dead list PATH --json").json().findValuesAsText("item"))
                .containsExactlyInAnyOrder("bad \033[2J", "bad 2", "bad 3");
        TestProcess requeue = baton("queue dead requeue PATH", ids.get(2), ids.get(0));
        assertThat(requeue.error(Exit.FAILED)).contains("no dead letter " + ids.get(0));
        assertThat(requeue.out()).isEqualTo("Requeued 1 dead letter\n");
        assertThat(baton("queue dead purge PATH --all").error(Exit.USAGE)).contains("--yes");
        assertThat(baton("queue dead purge PATH --all --yes").output()).isEqualTo("Purged 2 dead letters\n");
        assertThat(baton("queue stats PATH").output())
                .containsPattern("PATH +READY +IN FLIGHT +DELAYED +DEAD +OLDEST\n" + path + " +1 +0 +0 +0 ");
    }

    @Test
    void aSignalLetsTheRunningItemFinishAndLeavesTheRest() throws Exception {
        queue.put("one", PATIENCE);
        TestProcess work = baton("queue work PATH -- sh -c", "echo started; until [ -e go ]; do sleep 0.05; done; cat");
        work.awaitOutput("started");
        queue.put("two", PATIENCE);
        work.signal("TERM");
        eventually(() -> work.err().contains("Letting 1 command finish"));
        Files.createFile(directory.resolve("go"));
        assertThat(work.exits(143).out()).isEqualTo("started\none");
        assertThat(queue.stats(PATIENCE).ready()).isEqualTo(1);
        assertThat(queue.poll(PATIENCE).orElseThrow())
                .extracting(Delivery::item, Delivery::attempt)
                .containsExactly("two", 1);
    }

    @Test
    void aStuckCommandIsKilledAndItsItemTriedAgain() throws Exception {
        queue.put("one", PATIENCE);
        TestProcess work = baton(
                        "queue work PATH --until-empty --handling-limit 2s -- sh -c",
                        "[ $BATON_ATTEMPT != 1 ] || { echo $$; exec sleep 300; }")
                .exits(0);
        assertThat(work.err()).contains("Attempt 1", "was killed");
        assertThat(TestProcess.isRunning(Long.parseLong(work.out().strip()))).isFalse();
        assertThat(queue.stats(PATIENCE).dead()).isZero();
    }

    @Test
    @EnabledOnOs(OS.LINUX)
    void aWorkerThatIsCutOffStopsItsCommandInTimeAndTheItemComesBack() throws Exception {
        queue.put("one", PATIENCE);
        Link link = keep(SERVER.newLink());
        TestProcess work = baton(
                "queue work PATH --session-timeout 8s -c " + link.connectString() + " -- sh -c",
                "trap 'echo terminated; exit 0' TERM; (trap '' TERM; sleep 300 & echo pid $!); while :; do sleep 0.1; done");
        long orphan = Long.parseLong(work.awaitOutput("pid (\\d+)\n"));
        link.blackhole();

        assertThat(queue.poll(PATIENCE).orElseThrow().item()).isEqualTo("one");
        assertThat(TestProcess.isRunning(orphan)).isFalse();
        assertThat(work.out()).contains("terminated");
    }

    @Test
    void aScriptThatCannotStartEndsTheWorkerAndSparesTheOtherItems() throws Exception {
        WorkQueue<String> strict = keep(
                WorkQueue.builder(SESSION, path, Codec.utf8()).maxAttempts(1).build());
        strict.putAll(Collections.nCopies(50, "item"), PATIENCE);
        Path script = Files.writeString(directory.resolve("send"), "#!/bin/sh\r\n");
        assertThat(script.toFile().setExecutable(true)).isTrue();
        assertThat(baton("queue work PATH --until-empty -- ./send").error(Exit.CANNOT_RUN))
                .contains("line ending");

        Files.writeString(script, "#!/bin/sh\nrm send\n");
        assertThat(baton("queue work PATH --until-empty -- ./send").error(Exit.NOT_FOUND))
                .contains("./send");
        QueueStats stats = strict.stats(PATIENCE);
        assertThat(stats.dead()).isZero();
        assertThat(stats.ready() + stats.delayed()).isEqualTo(49);
    }

    @Test
    void aMistypedPathOrAKeyWithoutPartitionsCreatesNothing() throws Exception {
        assertThat(baton("queue stats PATH").error(Exit.USAGE)).contains(path, "baton status");
        assertThat(baton("queue put PATH --key k one").error(Exit.USAGE)).contains("--partitions");
        assertThat(SERVER.client().checkExists().forPath(path)).isNull();
    }
}
