package dev.baton.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.cli.common.Exit;
import dev.baton.queues.Codec;
import dev.baton.queues.Delivery;
import dev.baton.queues.PutOptions;
import dev.baton.queues.QueueStats;
import dev.baton.queues.WorkQueue;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

/** Commands that run another, as cron, systemd and a shell's pipes start and stop them. */
@EnabledOnOs(OS.LINUX)
class SurroundingsIT extends OnOneServer {
    /** Reports each signal. A handler runs between two sleeps, so two signals that are 100 ms apart count as two. */
    private static final String REPORTER = "for s in TERM USR2; do trap \"echo $s\" $s; done; trap 'exit 0' HUP;"
            + " echo started; while :; do sleep 0.02; done 2>/dev/null";

    @Test
    void aSignalReachesTheCommandOnceWhetherItIsSentToBatonOrToTheGroup() throws Exception {
        TestProcess run = under(List.of(tool("setsid")), "lock PATH -- sh -c", REPORTER);
        run.awaitOutput("started");
        run.signalGroup("TERM").awaitOutput("TERM");
        // Baton handles one signal at a time, so a repeat of the first would come before the next.
        run.signal("USR2").awaitOutput("USR2");
        run.signal("TERM").awaitOutput("USR2\nTERM");

        assertThat(run.signal("HUP").output()).isEqualTo("started\nTERM\nUSR2\nTERM\n");
    }

    @Test
    void aCommandInAGroupOfItsOwnIsStillToldOfASignalToBatonsGroup() throws Exception {
        TestProcess run = under(List.of(tool("setsid")), "elect PATH -- setsid sh -c", REPORTER);
        run.awaitOutput("started");
        assertThat(run.signalGroup("HUP").output()).isEqualTo("started\n");
    }

    @Test
    void theCommandCanBeSentSigquit() throws Exception {
        assertThat(baton("turn PATH -- grep SigBlk /proc/self/status").output()).matches("SigBlk:\\s+0+\n");
    }

    @Test
    void shuttingDownAWorkersGroupUsesNoAttempt() throws Exception {
        WorkQueue<String> queue = queueOfOneAttempt();
        queue.put("one", PATIENCE);
        TestProcess work = under(List.of(tool("setsid")), "queue work PATH -- sh -c", "echo started; exec sleep 300");
        work.awaitOutput("started");

        assertThat(work.signalGroup("TERM").exits(143).err()).doesNotContain("failed");
        assertThat(queue.stats(PATIENCE).dead()).isZero();
        assertThat(queue.poll(PATIENCE).orElseThrow())
                .extracting(Delivery::item, Delivery::attempt)
                .containsExactly("one", 1);
    }

    @Test
    void aCommandThatDiesOfItsOwnSignalHasFailed() throws Exception {
        WorkQueue<String> queue = queueOfOneAttempt();
        queue.putAll(List.of("TERM", "PIPE"), PATIENCE);
        baton("queue work PATH --until-empty -- sh -c", "kill -s $(cat) $$").exits(0);
        assertThat(queue.stats(PATIENCE).dead()).isEqualTo(2);
    }

    @Test
    void aWorkerStopsOnceNobodyReadsItsOutputAndLeavesTheBacklog() throws Exception {
        WorkQueue<String> queue = queueOfOneAttempt();
        queue.putAll(Collections.nCopies(8, "item"), PATIENCE);
        // Like many programs, this one reports a broken pipe with an ordinary exit code.
        String command = "[ ! -e first ] || until [ -e closed ]; do sleep 0.02; done; touch first;"
                + " trap '' PIPE; echo line 2>/dev/null";
        String pipeline = "{ \"$@\"; echo $? >code; } | { head -1; exec <&-; touch closed; }; cat code";

        assertThat(inShell(pipeline, "queue work PATH --until-empty -- sh -c", command)
                        .output())
                .isEqualTo("line\n" + Exit.BROKEN_PIPE + "\n");
        QueueStats stats = queue.stats(PATIENCE);
        assertThat(stats.dead()).isZero();
        assertThat(stats.ready() + stats.delayed()).isEqualTo(7);
    }

    @Test
    void withNoLocaleKeysArriveExactlyAndArgumentsAreRefused() throws Exception {
        environment.put("LC_ALL", "C");
        WorkQueue<String> queue = keep(
                WorkQueue.builder(SESSION, path, Codec.utf8()).partitions(1).build());
        for (String key : List.of("müller", "möller", "'$(echo ü)' %s\\n\n")) {
            queue.put("item", PutOptions.ofKey(key), PATIENCE);
        }

        assertThat(baton("queue work PATH --until-empty -- sh -c", "printf '[%s]' \"$BATON_ITEM_KEY\"")
                        .output())
                .isEqualTo("[müller][möller]['$(echo ü)' %s\\n\n]");
        assertThat(inShell("exec \"$@\" \"$(printf 'm\\303\\274ller')\"", "lock PATH/lock -- echo")
                        .error(Exit.USAGE))
                .contains("LC_ALL");
    }

    @Test
    void aSubstitutedProcessIsPassedOn() throws Exception {
        List<String> bash = List.of(tool("bash"), "-c", "\"$@\" <(echo hi)", "bash");
        assertThat(under(bash, "lock PATH -- cat").output()).isEqualTo("hi\n");
    }

    @Test
    void aClosedInputIsEmpty() throws Exception {
        assertThat(inShell("exec \"$@\" <&-", "lock PATH/lock -- wc -c").output())
                .isEqualTo("0\n");
        assertThat(inShell("exec \"$@\" <&-", "queue put PATH/queue").output()).startsWith("Stored 0 items");
    }

    private WorkQueue<String> queueOfOneAttempt() {
        return keep(
                WorkQueue.builder(SESSION, path, Codec.utf8()).maxAttempts(1).build());
    }

    /** Runs a script in which {@code "$@"} stands for Baton with these arguments. */
    private TestProcess inShell(String script, String line, String... more) throws Exception {
        return under(List.of("sh", "-c", script, "sh"), line, more);
    }

    private TestProcess under(List<String> starter, String line, String... more) throws Exception {
        List<String> command = new ArrayList<>(starter);
        command.addAll(commandOf(line, more));
        return start(command);
    }
}
