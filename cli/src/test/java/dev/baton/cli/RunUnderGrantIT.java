package dev.baton.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.cli.common.Exit;
import dev.baton.election.CandidateState;
import dev.baton.election.Election;
import dev.baton.election.ElectionObserver;
import dev.baton.election.Master;
import dev.baton.locks.FairLock;
import dev.baton.locks.FairReadWriteLock;
import dev.baton.locks.Hold;
import dev.baton.queues.TurnQueue;
import dev.baton.session.Participant;
import dev.baton.testkit.Link;
import java.nio.file.Files;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

class RunUnderGrantIT extends OnOneServer {
    /** Prints its own id and an orphaned grandchild's. Both ignore SIGTERM, and the shell reports it. */
    private static final String STUBBORN =
            "trap 'echo terminated' TERM; orphan=$( (trap '' TERM; exec sleep 300) >/dev/null & echo $!; sleep 1);"
                    + " echo pids $$ $orphan; while :; do sleep 0.1; done 2>/dev/null";

    private final FairLock lock = FairLock.of(SESSION, path);

    @Test
    void lockWaitsInLineAndPassesOnTokenInputArgumentsAndExitCode() throws Exception {
        Hold first = lock.acquire(PATIENCE);
        TestProcess run = baton(
                        "lock PATH/ --label nightly -- sh -c",
                        "echo $BATON_TOKEN \"$@\"; cat; exit 7",
                        "sh",
                        "@file",
                        "--help",
                        "--",
                        "a b")
                .type("input");
        eventually(() -> lock.participants(PATIENCE).size() == 2);
        Participant waiter = lock.participants(PATIENCE).get(1);
        assertThat(waiter.label()).isEqualTo("nightly");
        assertThat(run.out()).isEmpty();
        first.close();

        assertThat(run.exits(7).out()).isEqualTo(waiter.token() + " @file --help -- a b\ninput");
        assertThat(run.err()).isEmpty();
        assertThat(lock.participants(PATIENCE)).isEmpty();
    }

    @Test
    void sharedHoldersExcludeOnlyTheExclusive() throws Exception {
        keep(FairReadWriteLock.of(SESSION, path).readLock().acquire(PATIENCE));
        assertThat(baton("lock PATH --shared --timeout 0 -- echo read").output())
                .isEqualTo("read\n");
        assertThat(baton("lock PATH --timeout 0 -- touch ran").error(Exit.BUSY)).contains("is taken");
        assertThat(baton("lock PATH --timeout 500ms -- touch ran").error(Exit.BUSY))
                .contains("within 500 ms", "--timeout");
        assertThat(directory.resolve("ran")).doesNotExist();
    }

    @Test
    void signalsGoToTheCommandAndWhatItLeavesIsStoppedBeforeTheRelease() throws Exception {
        TestProcess run = baton(
                "lock PATH -- sh -c",
                "trap 'echo reloaded' USR1; trap 'exit 9' TERM; sleep 300 & echo pids $!; while :; do sleep 0.1; done");
        List<Long> pids = pidsOf(run);
        run.signal("USR1").awaitOutput("reloaded");
        assertThat(lock.tryAcquire()).isEmpty();
        run.signal("TERM");

        keep(lock.acquire(PATIENCE));
        assertThat(pids).noneMatch(TestProcess::isRunning);
        run.exits(9);
    }

    @Test
    @EnabledOnOs(OS.LINUX)
    void aCommandThatDiesOfASignalLeavesNothingRunningNotEvenADaemon() throws Exception {
        TestProcess run = baton(
                "lock PATH -- sh -c",
                "daemon=$(sleep 300 >/dev/null & echo $!); sleep 300 & echo pids $$ $! $daemon; wait");
        List<Long> pids = pidsOf(run);
        ProcessHandle.of(pids.get(0)).orElseThrow().destroyForcibly();

        keep(lock.acquire(PATIENCE));
        assertThat(pids).noneMatch(TestProcess::isRunning);
        run.exits(137);
    }

    @Test
    void optionsAreNeverTakenOutOfTheCommand() throws Exception {
        assertThat(baton("lock PATH echo a -s b").error(Exit.USAGE)).contains("\"echo\"", "then --");
        assertThat(baton("lock PATH -s echo a b").output()).isEqualTo("a b\n");
    }

    @Test
    void aSignalWhileWaitingLeavesTheLineAtOnce() throws Exception {
        keep(lock.acquire(PATIENCE));
        TestProcess run = baton("lock PATH -- touch ran");
        eventually(() -> lock.participants(PATIENCE).size() == 2);
        assertThat(run.signal("TERM").exits(143).err()).isEmpty();
        assertThat(lock.participants(PATIENCE)).hasSize(1);
    }

    @Test
    void whenCutOffTheCommandAndItsOrphansAreGoneBeforeTheSuccessorHolds() throws Exception {
        Link link = keep(SERVER.newLink());
        TestProcess run = baton("lock PATH --session-timeout 6s -c " + link.connectString() + " -- sh -c", STUBBORN);
        List<Long> pids = pidsOf(run);
        link.blackhole();

        keep(lock.acquire(PATIENCE));
        assertThat(pids).noneMatch(TestProcess::isRunning);
        assertThat(run.error(Exit.LOST)).contains("out of reach", "the command was stopped");
        assertThat(run.out()).contains("terminated");
    }

    @Test
    void aBlipDoesNotStopTheCommand() throws Exception {
        Link link = keep(SERVER.newLink());
        TestProcess run = baton("lock PATH -c " + link.connectString() + " -- sh -c", "echo started; cat");
        run.awaitOutput("started");
        link.blip(Duration.ofSeconds(3));
        link.resetCounts();
        eventually(() -> link.requestCount() > 0);
        assertThat(run.type("done").output()).isEqualTo("started\ndone");
    }

    @Test
    void killingBatonKillsTheCommand() throws Exception {
        TestProcess run = baton("lock PATH -- sh -c", STUBBORN);
        List<Long> pids = pidsOf(run);
        run.signal("KILL");
        eventually(() -> pids.stream().noneMatch(TestProcess::isRunning));
    }

    @Test
    @EnabledOnOs(OS.LINUX)
    void killingBatonKillsEvenWhatItHasNotSeenYet() throws Exception {
        TestProcess run = baton("lock PATH -- sh -c", "kill -s STOP $PPID; sleep 300 & echo pids $$ $!; wait");
        List<Long> pids = pidsOf(run);
        run.signal("KILL");

        eventually(() -> pids.stream().noneMatch(TestProcess::isRunning));
    }

    @Test
    void aProgramThatCannotRunIsRefusedWithoutWaiting() throws Exception {
        keep(lock.acquire(PATIENCE));
        Files.writeString(directory.resolve("plain.sh"), "echo no");
        assertThat(baton("lock PATH -- no-such-program").error(Exit.NOT_FOUND)).contains("no-such-program");
        assertThat(baton("lock PATH -- ./plain.sh").error(Exit.CANNOT_RUN)).contains("chmod");
    }

    @Test
    void turnsRunInOrderAndADeletedTurnStopsItsCommand() throws Exception {
        TurnQueue turns = TurnQueue.of(SESSION, path);
        TestProcess first = baton("turn PATH --label first --timeout 0 -- sh -c", "echo pids $$; exec sleep 300");
        List<Long> pids = pidsOf(first);
        String node = path + "/" + SERVER.client().getChildren().forPath(path).get(0);
        assertThat(baton("turn PATH --timeout 0 -- true").error(Exit.BUSY)).contains("another's turn");
        TestProcess second = baton("turn PATH --label second -- sh -c", "echo $BATON_TOKEN");
        eventually(() -> turns.participants(PATIENCE).size() == 2);
        List<Participant> line = turns.participants(PATIENCE);
        assertThat(line).extracting(Participant::label).containsExactly("first", "second");

        SERVER.client().delete().forPath(node);
        assertThat(first.error(Exit.LOST)).contains("its node was deleted");
        assertThat(pids).noneMatch(TestProcess::isRunning);
        assertThat(second.output()).isEqualTo(line.get(1).token() + "\n");
    }

    @Test
    void electRunsForOneTermAndThenTheStandbyTakesOver() throws Exception {
        ElectionObserver observer = keep(Election.observe(SESSION, path));
        TestProcess first =
                baton("elect PATH --label one --data one:80 --timeout 0 -- sh -c", "echo token $BATON_TOKEN; cat");
        long token = Long.parseLong(first.awaitOutput("token (\\d+)\n"));
        eventually(() -> observer.current().master().isPresent());
        assertThat(observer.current().master().orElseThrow())
                .extracting(Master::id, Master::data, Master::token)
                .containsExactly("one", "one:80", token);
        assertThat(baton("elect PATH --timeout 0 -- true").error(Exit.BUSY)).contains("Another candidate is master");
        TestProcess second = baton("elect PATH -- sh -c", "echo $BATON_TOKEN; exit 3");
        eventually(() -> observer.candidates(PATIENCE).size() == 2);
        assertThat(second.out()).isEmpty();

        first.exits(0);
        assertThat(Long.parseLong(second.exits(3).out().strip())).isGreaterThan(token);
        assertThat(observer.candidates(PATIENCE)).isEmpty();
    }

    @Test
    void electWaitsBehindALatchAndTheStatusShowsThoseWhoDo() throws Exception {
        String latch = path + "-latch";
        SERVER.client().create().creatingParentsIfNeeded().forPath(latch + "/_c_old-latch-0000000000");
        assertThat(baton("elect PATH --timeout 0 --beside-latch " + latch + " -- true")
                        .error(Exit.BUSY))
                .contains("Another candidate is master");

        Election waiting =
                keep(Election.builder(SESSION, path).besideLeaderLatch(latch).join());
        eventually(() -> waiting.state() == CandidateState.STANDBY);
        assertThat(baton("status PATH").output()).containsPattern("no master\\s+" + path + " +standby +tester");
    }

    private static List<Long> pidsOf(TestProcess run) {
        List<Long> pids = Arrays.stream(run.awaitOutput("pids (.*)\n").split(" "))
                .map(Long::valueOf)
                .toList();
        eventually(() -> pids.stream().allMatch(TestProcess::isRunning));
        return pids;
    }
}
