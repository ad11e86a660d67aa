package dev.baton.spring;

import static dev.baton.spring.Apps.PATIENCE;
import static dev.baton.spring.Apps.until;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.baton.session.EndReason;
import dev.baton.session.Grant;
import dev.baton.session.GrantLostException;
import dev.baton.shards.Shard;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.annotation.Propagation;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.transaction.support.TransactionCallback;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.transaction.support.TransactionTemplate;

/** A transaction under any annotation stores all of its work or none, whatever becomes of its grant. */
@Execution(ExecutionMode.CONCURRENT)
class TransactionTest {
    @AutoClose
    final Apps apps = new Apps();

    /** Stops its first transfer halfway, and tells how that transaction ended. Later ones do nothing. */
    static class Bank {
        final CompletableFuture<Grant> halfway = new CompletableFuture<>();
        final CountDownLatch goOn = new CountDownLatch(1);
        final CompletableFuture<Integer> outcome = new CompletableFuture<>();
        private final AtomicBoolean used = new AtomicBoolean();
        private final JdbcTemplate jdbc;

        Bank(JdbcTemplate jdbc) {
            this.jdbc = jdbc;
        }

        void transfer(Grant grant) throws InterruptedException {
            if (used.getAndSet(true)) {
                return;
            }
            TransactionSynchronizationManager.registerSynchronization(new TransactionSynchronization() {
                @Override
                public void afterCompletion(int status) {
                    outcome.complete(status);
                }
            });
            jdbc.update("insert into entries values ('debit')");
            halfway.complete(grant);
            goOn.await();
            jdbc.update("insert into entries values ('credit')");
        }
    }

    private ConfigurableApplicationContext app;
    private Bank bank;

    private <T> T start(Class<T> bean) {
        app = apps.start(Database.class, Bank.class, bean);
        bank = app.getBean(Bank.class);
        return app.getBean(bean);
    }

    private Grant awaitHalfway() {
        return assertThat(bank.halfway).succeedsWithin(PATIENCE).actual();
    }

    private void loseGrant(String path) throws Exception {
        Grant grant = awaitHalfway();
        apps.deleteGrantsBelow(path);
        until(() -> !grant.isValid());
    }

    private void assertRolledBack() {
        JdbcTemplate jdbc = bank.jdbc;
        assertThat(bank.outcome).succeedsWithin(PATIENCE).isEqualTo(TransactionSynchronization.STATUS_ROLLED_BACK);
        assertThat(jdbc.queryForList("select text from entries")).isEmpty();
    }

    private static void assertLost(Future<?> call, EndReason reason) {
        assertThat(call)
                .failsWithin(PATIENCE)
                .withThrowableThat()
                .havingCause()
                .isInstanceOfSatisfying(
                        GrantLostException.class,
                        lost -> assertThat(lost.reason()).isEqualTo(reason))
                .withMessageContaining("its transaction is rolled back");
    }

    static class Teller {
        @Autowired
        Bank bank;

        @LeaderOnly("billing")
        @Transactional
        public void asMaster() throws InterruptedException {
            bank.transfer(CurrentTerm.get());
        }

        @Locked(name = "accounts")
        @Transactional
        public void locked() throws InterruptedException {
            bank.transfer(CurrentGrant.get());
        }

        @Locked(name = "accounts")
        public <T> T underLock(Callable<T> work) throws Exception {
            return work.call();
        }

        @Locked(name = "accounts")
        @Transactional
        public CompletableFuture<Void> untilDone(CompletableFuture<Grant> hold, CompletableFuture<Void> work) {
            hold.complete(CurrentGrant.get());
            return work;
        }
    }

    @Test
    void aDeposedMastersTransactionRollsBack() throws Exception {
        Teller teller = start(Teller.class);
        FutureTask<?> call = Apps.inBackground(() -> {
            while (!bank.halfway.isDone()) {
                teller.asMaster();
                Thread.sleep(10);
            }
            return null;
        });

        loseGrant("/elections/billing/master");

        assertRolledBack();
        assertLost(call, EndReason.NODE_DELETED);
    }

    @Test
    void aTransactionWhoseLockWasLostRollsBackThoughTheMethodReturns() throws Exception {
        Teller teller = start(Teller.class);
        FutureTask<?> call = Apps.inBackground(() -> {
            teller.locked();
            return null;
        });

        loseGrant("/locks");
        bank.goOn.countDown();

        assertRolledBack();
        assertLost(call, EndReason.NODE_DELETED);
    }

    @Test
    void aTransactionWhoseLockStandsCommits() throws Exception {
        Teller teller = start(Teller.class);
        bank.goOn.countDown();
        teller.locked();
        assertThat(Database.entries(app)).containsExactly("debit", "credit");
    }

    @Test
    void aTransactionThatTheMethodBeginsItselfIsCheckedToo() throws Exception {
        Teller teller = start(Teller.class);
        TransactionTemplate transactions = app.getBean(TransactionTemplate.class);
        FutureTask<?> call = Apps.inBackground(() -> teller.underLock(() -> transactions.execute(unchecked(() -> {
            bank.transfer(CurrentGrant.get());
            return null;
        }))));

        loseGrant("/locks");
        bank.goOn.countDown();

        assertRolledBack();
        assertLost(call, EndReason.NODE_DELETED);
    }

    @Test
    void theCallersTransactionKeepsTheLockAndRollsBackWithoutIt() throws Exception {
        Teller teller = start(Teller.class);
        TransactionTemplate transactions = app.getBean(TransactionTemplate.class);
        FutureTask<?> call = Apps.inBackground(() -> transactions.execute(unchecked(() -> {
            Grant hold = teller.underLock(CurrentGrant::get);
            assertThat(teller.underLock(CurrentGrant::get)).isSameAs(hold);
            bank.transfer(hold);
            return null;
        })));
        assertThat(awaitHalfway().isValid()).isTrue();

        loseGrant("/locks");
        bank.goOn.countDown();

        assertRolledBack();
        assertLost(call, EndReason.NODE_DELETED);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void theCallersTransactionReleasesTheLockHoweverItEnds(boolean rollBack) {
        Teller teller = start(Teller.class);
        Grant hold = app.getBean(TransactionTemplate.class).execute(transaction -> {
            if (rollBack) {
                transaction.setRollbackOnly();
            }
            return unchecked(() -> teller.underLock(CurrentGrant::get)).doInTransaction(transaction);
        });
        assertThat(hold.whenEnded()).succeedsWithin(PATIENCE).isEqualTo(EndReason.RELEASED);
    }

    @Test
    void aLossAfterTheCommitIsNotReportedAsARollback() throws Exception {
        Teller teller = start(Teller.class);
        bank.goOn.countDown();

        String result = teller.underLock(() -> {
            teller.locked();
            loseGrant("/locks");
            return "stored";
        });

        assertThat(result).isEqualTo("stored");
        assertThat(Database.entries(app)).containsExactly("debit", "credit");
    }

    @Test
    void aReadOnlyTransactionDoesNotHideALaterLoss() {
        Teller teller = start(Teller.class);
        TransactionTemplate reading = app.getBean(TransactionTemplate.class);
        reading.setReadOnly(true);

        assertThatThrownBy(() -> teller.underLock(() -> {
                    reading.execute(transaction -> Database.entries(app));
                    return lose(CurrentGrant.get());
                }))
                .isInstanceOf(GrantLostException.class);
    }

    @Test
    void aCommitDoesNotHideALossDuringTheFutureThatFollowsIt() throws Exception {
        CompletableFuture<Grant> hold = new CompletableFuture<>();
        CompletableFuture<Void> work = new CompletableFuture<>();
        CompletableFuture<Void> result = start(Teller.class).untilDone(hold, work);

        lose(hold.get());
        work.complete(null);

        assertThat(result).failsWithin(PATIENCE).withThrowableThat().withCauseInstanceOf(GrantLostException.class);
    }

    private Grant lose(Grant hold) throws Exception {
        apps.deleteGrantsBelow("/locks");
        until(() -> !hold.isValid());
        return hold;
    }

    private <T> T inTransaction(Propagation propagation, Callable<T> work) {
        TransactionTemplate template = new TransactionTemplate(app.getBean(PlatformTransactionManager.class));
        template.setPropagationBehavior(propagation.value());
        return template.execute(unchecked(work));
    }

    @ParameterizedTest
    @EnumSource(names = {"REQUIRED", "REQUIRES_NEW", "NESTED", "NOT_SUPPORTED"})
    void aLockIsKeptForTheTransactionThatItsMethodWorkedIn(Propagation inner) {
        Teller teller = start(Teller.class);
        Grant hold = inTransaction(Propagation.REQUIRED, () -> {
            Grant taken = inTransaction(inner, () -> teller.underLock(CurrentGrant::get));
            assertThat(taken.isValid()).isEqualTo(inner == Propagation.REQUIRED || inner == Propagation.NESTED);
            return taken;
        });
        assertThat(hold.whenEnded()).succeedsWithin(PATIENCE).isEqualTo(EndReason.RELEASED);
    }

    @ParameterizedTest
    @EnumSource(names = {"REQUIRED", "REQUIRES_NEW", "NESTED"})
    void aLossRollsBackTheMethodsTransactionAndItsCallers(Propagation inner) {
        Teller teller = start(Teller.class);
        assertThatThrownBy(() -> inTransaction(Propagation.REQUIRED, () -> {
                    bank.jdbc.update("insert into entries values ('outer')");
                    // A caller that ignores the error must not get its commit either.
                    return catchThrowable(() -> teller.underLock(() -> inTransaction(inner, () -> {
                        bank.jdbc.update("insert into entries values ('inner')");
                        return lose(CurrentGrant.get());
                    })));
                }))
                .isInstanceOf(GrantLostException.class);
        assertThat(Database.entries(app)).isEmpty();
    }

    @Test
    void aLockThatACallbackTakesWhileTheTransactionEndsIsReleased() {
        Teller teller = start(Teller.class);
        List<Grant> holds = new ArrayList<>();
        Runnable lock = () ->
                holds.add(unchecked(() -> teller.underLock(CurrentGrant::get)).doInTransaction(null));
        List<TransactionSynchronization> callbacks = List.of(
                new TransactionSynchronization() {
                    @Override
                    public void beforeCommit(boolean readOnly) {
                        lock.run();
                    }
                },
                new TransactionSynchronization() {
                    @Override
                    public void afterCommit() {
                        lock.run();
                    }
                },
                new TransactionSynchronization() {
                    @Override
                    public void afterCompletion(int status) {
                        lock.run();
                    }
                });
        for (TransactionSynchronization callback : callbacks) {
            app.getBean(TransactionTemplate.class)
                    .executeWithoutResult(
                            unused -> TransactionSynchronizationManager.registerSynchronization(callback));
        }
        assertThat(holds).hasSize(3).noneMatch(Grant::isValid);
    }

    static class Listener {
        @Autowired
        Bank bank;

        @QueueListener(name = "transfers")
        @Transactional
        void on(String transfer) throws InterruptedException {
            bank.transfer(null);
        }
    }

    @Test
    void aListenerThatOutlastsItsHandlingLimitRollsBack() throws Exception {
        apps.with("baton.queues.transfers.handling-limit", "1s");
        start(Listener.class);
        app.getBean(Queues.class).get("transfers", String.class).put("one", PATIENCE);
        assertRolledBack();
    }

    @Test
    void aListenerThatIsInterruptedAtShutdownRollsBack() throws Exception {
        apps.with("baton.background.shutdown-grace", "0s");
        start(Listener.class);
        app.getBean(Queues.class).get("transfers", String.class).put("one", PATIENCE);
        awaitHalfway();

        app.close();

        assertRolledBack();
    }

    static class Nightly {
        @Autowired
        Bank bank;

        @ClusterScheduled(name = "transfers", every = "1s", timeLimit = "${limit:}")
        @Transactional
        void run() throws InterruptedException {
            bank.transfer(CurrentGrant.get());
        }
    }

    @Test
    void aRunThatLosesItsGrantRollsBack() throws Exception {
        start(Nightly.class);
        loseGrant("/schedules");
        assertRolledBack();
    }

    @Test
    void aRunThatOutlastsItsTimeLimitRollsBack() {
        apps.with("limit", "1s");
        start(Nightly.class);
        assertRolledBack();
    }

    static class Worker {
        @Autowired
        Bank bank;

        @ShardWorker(name = "transfers", count = "1")
        @Transactional
        void work(Shard shard) throws InterruptedException {
            bank.transfer(shard);
        }
    }

    @Test
    void aShardThatIsHandedOverRollsBackThoughItsGrantStillStands() {
        start(Worker.class);
        awaitHalfway();
        app.stop();
        assertRolledBack();
    }

    private static <T> TransactionCallback<T> unchecked(Callable<T> work) {
        return transaction -> {
            try {
                return work.call();
            } catch (Exception e) {
                throw new IllegalStateException(e);
            }
        };
    }
}
