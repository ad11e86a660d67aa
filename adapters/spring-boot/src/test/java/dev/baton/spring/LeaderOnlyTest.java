package dev.baton.spring;

import static dev.baton.spring.Apps.PATIENCE;
import static dev.baton.spring.Apps.ZOOKEEPER;
import static dev.baton.spring.Apps.awaitMaster;
import static dev.baton.spring.Apps.awaitState;
import static dev.baton.spring.Apps.until;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.baton.session.Grant;
import dev.baton.session.InvalidInputException;
import dev.baton.testkit.Link;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.event.EventListener;
import org.springframework.scheduling.annotation.EnableScheduling;
import org.springframework.scheduling.annotation.Scheduled;

@Execution(ExecutionMode.CONCURRENT)
class LeaderOnlyTest {
    @AutoClose
    final Apps apps = new Apps();

    /** What one application did. It has no proxy, so its fields can be read. */
    static class Diary {
        final List<Long> tokens = new CopyOnWriteArrayList<>();
        final List<String> events = new CopyOnWriteArrayList<>();
        final AtomicInteger ticks = new AtomicInteger();

        @EventListener
        void on(ElectedEvent event) {
            events.add("elected " + event.election());
        }

        @EventListener
        void on(RevokedEvent event) {
            events.add("revoked " + event.election() + " " + event.reason());
        }

        /** Waits until the scheduler has had several chances to run the job. */
        void awaitTicks() {
            int before = ticks.get();
            until(() -> ticks.get() > before + 5);
        }
    }

    @EnableScheduling
    static class Job {
        private final Diary diary;

        Job(Diary diary) {
            this.diary = diary;
        }

        @Scheduled(fixedDelay = 10)
        @LeaderOnly("billing")
        void bill() {
            diary.tokens.add(CurrentTerm.get().token());
        }

        @Scheduled(fixedDelay = 10)
        void tick() {
            diary.ticks.incrementAndGet();
        }
    }

    interface Work {
        void run() throws Exception;
    }

    static class Runner {
        @LeaderOnly("billing")
        void run(Work work) throws Exception {
            work.run();
        }
    }

    /** Two applications, of which the first has run the job and the second stands by. */
    private record Pair(ConfigurableApplicationContext master, Diary first, Diary second) {
        void assertTheJobMoved() {
            until(() -> !second.tokens.isEmpty());
            assertThat(second.tokens.get(0)).isGreaterThan(first.tokens.get(0));
        }

        void assertTheFirstIsIdle() {
            int runs = first.tokens.size();
            first.awaitTicks();
            assertThat(first.tokens).hasSize(runs);
        }
    }

    private Pair startPair() {
        ConfigurableApplicationContext master = apps.start(Diary.class, Job.class);
        Diary first = master.getBean(Diary.class);
        until(() -> !first.tokens.isEmpty());
        apps.with("baton.connect-string", ZOOKEEPER.connectString() + apps.root);
        ConfigurableApplicationContext standby = apps.start(Diary.class, Job.class);
        awaitState(standby, "billing", "standby");
        return new Pair(master, first, standby.getBean(Diary.class));
    }

    @Test
    void standsInTheLatchThatAPropertyNamesAndRefusesAMistypedElection() throws Exception {
        apps.with("baton.election.names", "billing").with("baton.election.leader-latches.billing", "/old/leader");
        Apps.awaitMaster(apps.start(), "billing");
        assertThat(apps.ephemeralsBelow("/old/leader"))
                .singleElement()
                .asString()
                .contains("-latch-");

        assertThat(apps.with("baton.election.leader-latches.biling", "/old/leader")
                        .refusalOf())
                .contains("baton.election.leader-latches", "\"biling\"");
    }

    @Test
    void theJobRunsOnOneApplicationAndMovesWhenThatStops() {
        Pair pair = startPair();
        pair.second.awaitTicks();
        assertThat(pair.second.tokens).isEmpty();
        assertThat(pair.second.events).isEmpty();

        pair.master.close();

        assertThat(pair.first.events).containsExactly("elected billing", "revoked billing RELEASED");
        pair.assertTheJobMoved();
        assertThat(pair.second.events).containsExactly("elected billing");
    }

    @Test
    void theJobMovesWhenTheMastersNodeIsDeleted() throws Exception {
        apps.with("baton.election.rejoin-delay", "1m");
        Pair pair = startPair();

        ZOOKEEPER.client().delete().forPath(apps.root + "/elections/billing/master");

        pair.assertTheJobMoved();
        until(() -> pair.first.events.contains("revoked billing NODE_DELETED"));
        pair.first.awaitTicks();
        pair.assertTheFirstIsIdle();
    }

    @Test
    void aMasterThatIsCutOffHasStoppedWhenItsSuccessorStarts() {
        try (Link link = ZOOKEEPER.newLink()) {
            apps.with("baton.connect-string", link.connectString() + apps.root);
            apps.with("baton.session-timeout", "3s");
            Pair pair = startPair();

            link.cut();

            pair.assertTheJobMoved();
            pair.assertTheFirstIsIdle();
            until(() -> Apps.health(pair.master).status().equals("DOWN"));
            link.heal();
            awaitState(pair.master, "billing", "standby");
            assertThat(Apps.health(pair.master).status()).isEqualTo("UP");
        }
    }

    @Test
    void theEndOfATermInterruptsTheRunAndTheSuccessorWaitsForIt() throws Exception {
        apps.with("baton.election.rejoin-delay", "1m");
        ConfigurableApplicationContext master = apps.start(Runner.class);
        CountDownLatch finish = new CountDownLatch(1);
        CompletableFuture<Grant> termAfterInterrupt = new CompletableFuture<>();
        FutureTask<Boolean> leftInterrupted = inside(master, () -> {
            try {
                finish.await();
            } catch (InterruptedException e) {
                termAfterInterrupt.complete(CurrentTerm.get());
                finish.await();
                Thread.currentThread().interrupt();
            }
        });
        ConfigurableApplicationContext standby = apps.start(Diary.class, Job.class);
        Diary successor = standby.getBean(Diary.class);
        awaitState(standby, "billing", "standby");

        master.getBean(Elections.class).resign("billing");

        assertThat(termAfterInterrupt.get(30, SECONDS).isValid()).isFalse();
        until(() -> successor.ticks.get() > 40);
        successor.awaitTicks();
        assertThat(successor.events).isEmpty();
        finish.countDown();
        assertThat(leftInterrupted.get(30, SECONDS)).isFalse();
        until(() -> !successor.tokens.isEmpty());
    }

    @Test
    void shutdownLetsARunFinishUnderItsTermAndAdmitsNoOther() throws Exception {
        ConfigurableApplicationContext app = apps.start(Runner.class);
        Runner runner = app.getBean(Runner.class);
        CountDownLatch finish = new CountDownLatch(1);
        AtomicBoolean nestedCallWasValid = new AtomicBoolean();
        FutureTask<Boolean> run = inside(app, () -> {
            finish.await();
            runner.run(() -> nestedCallWasValid.set(CurrentTerm.get().isValid()));
        });

        CompletableFuture<Void> closed = CompletableFuture.runAsync(app::close, task -> new Thread(task).start());

        until(() -> !admits(runner));
        assertThat(closed).isNotDone();
        finish.countDown();
        run.get(30, SECONDS);
        assertThat(nestedCallWasValid).isTrue();
        assertThat(closed).succeedsWithin(PATIENCE);
    }

    @Test
    void shutdownInterruptsARunThatOutlastsTheGrace() throws Exception {
        ConfigurableApplicationContext app =
                apps.with("baton.election.shutdown-grace", "50ms").start(Runner.class);
        FutureTask<Boolean> run = inside(app, new CountDownLatch(1)::await);

        app.close();

        assertThatThrownBy(() -> run.get(30, SECONDS)).hasCauseInstanceOf(InterruptedException.class);
    }

    @Test
    void aStoppedContextStandsAgainWhenItIsStarted() throws Exception {
        ConfigurableApplicationContext app = apps.start(Runner.class);
        Runner runner = app.getBean(Runner.class);
        until(() -> admits(runner));
        app.stop();
        assertThat(admits(runner)).isFalse();
        app.start();
        until(() -> admits(runner));
    }

    @Test
    void aRunThatThrowsKeepsTheTermAndLeavesNoneOnItsThread() throws Exception {
        Runner runner = apps.start(Runner.class).getBean(Runner.class);
        until(() -> admits(runner));

        assertThatThrownBy(() -> runner.run(() -> {
                    throw new IllegalStateException("no invoices");
                }))
                .hasMessage("no invoices");

        assertThatThrownBy(CurrentTerm::get).isInstanceOf(InvalidInputException.class);
        assertThat(admits(runner)).isTrue();
    }

    static class FailsOnce {
        private final AtomicBoolean failed = new AtomicBoolean();

        @EventListener(ElectedEvent.class)
        void warmUp() {
            if (!failed.getAndSet(true)) {
                throw new IllegalStateException("not warm");
            }
        }
    }

    @Test
    void aTermWhoseListenerThrowsIsResignedWithoutARun() {
        apps.with("baton.election.rejoin-delay", "0s");
        ConfigurableApplicationContext app = apps.start(Diary.class, Job.class, FailsOnce.class);
        Diary diary = app.getBean(Diary.class);
        until(() -> !diary.tokens.isEmpty());
        assertThat(diary.events).containsSubsequence("revoked billing RELEASED", "elected billing");
        assertThat(diary.tokens)
                .containsOnly(app.getBean(Elections.class)
                        .leadership("billing")
                        .orElseThrow()
                        .token());
    }

    @Test
    void anElectionWithoutAMethodIsJoinedByName() {
        apps.with("baton.election.names", " gateway ").with("baton.election.base-path", "/votes/");
        ConfigurableApplicationContext app = apps.start(Diary.class);
        awaitMaster(app, "gateway");
        until(() -> app.getBean(Diary.class).events.contains("elected gateway"));
        until(() -> ZOOKEEPER.client().checkExists().forPath(apps.root + "/votes/gateway/master") != null);
        assertThatThrownBy(() -> app.getBean(Elections.class).leadership("gatway"))
                .hasMessageContaining("no election \"gatway\" among [gateway]");
    }

    @Test
    void anInstanceThatDoesNotStandNeverRunsTheJob() {
        apps.with("baton.election.enabled", false);
        Diary withSession = apps.start(Diary.class, Job.class).getBean(Diary.class);
        Diary without =
                apps.with("baton.enabled", false).start(Diary.class, Job.class).getBean(Diary.class);
        withSession.awaitTicks();
        without.awaitTicks();
        assertThat(withSession.tokens).isEmpty();
        assertThat(withSession.events).isEmpty();
        assertThat(without.tokens).isEmpty();
    }

    private static boolean admits(Runner runner) throws Exception {
        AtomicBoolean ran = new AtomicBoolean();
        runner.run(() -> ran.set(true));
        return ran.get();
    }

    /** Returns once the work has been let in. The result tells whether its thread was left interrupted. */
    private static FutureTask<Boolean> inside(ConfigurableApplicationContext app, Work work) throws Exception {
        Runner runner = app.getBean(Runner.class);
        until(() -> admits(runner));
        CountDownLatch entered = new CountDownLatch(1);
        FutureTask<Boolean> run = new FutureTask<>(() -> {
            runner.run(() -> {
                entered.countDown();
                work.run();
            });
            return Thread.interrupted();
        });
        new Thread(run).start();
        assertThat(entered.await(30, SECONDS)).isTrue();
        return run;
    }
}
