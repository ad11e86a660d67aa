package dev.baton.spring.internal.methods;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.transaction.ConfigurableTransactionManager;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.TransactionExecution;
import org.springframework.transaction.TransactionExecutionListener;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/**
 * Turns a commit into a rollback if a call around the transaction, or one that was made inside it, may not go on. Spring
 * commits after a checked exception, so an interrupt alone would store half of the work.
 *
 * <p>It listens to the transaction manager rather than to the annotated method, so it sees every transaction on the
 * thread, however that was begun, and has the last word before the commit.
 */
final class CommitCheck implements TransactionExecutionListener {
    private static final String CONSEQUENCE = "its transaction is rolled back";

    static void install(Object bean) {
        // A reactive manager commits on any thread, which says nothing about the calls around its transaction.
        if (bean instanceof PlatformTransactionManager
                && bean instanceof ConfigurableTransactionManager manager
                && manager.getTransactionExecutionListeners().stream().noneMatch(CommitCheck.class::isInstance)) {
            List<TransactionExecutionListener> listeners = new ArrayList<>(manager.getTransactionExecutionListeners());
            listeners.add(new CommitCheck());
            manager.setTransactionExecutionListeners(listeners);
        }
    }

    static boolean join(Call call, Runnable afterwards) {
        boolean open = TransactionSynchronizationManager.isActualTransactionActive()
                && TransactionSynchronizationManager.isSynchronizationActive();
        if (open) {
            TransactionSynchronizationManager.registerSynchronization(new Joined(call, afterwards));
        }
        return open;
    }

    @Override
    public void beforeCommit(TransactionExecution transaction) {
        if (!transaction.isNewTransaction()) {
            return; // Only a savepoint.
        }
        Call.onThisThread().forEach(call -> call.check(CONSEQUENCE));
        if (TransactionSynchronizationManager.isSynchronizationActive()) {
            for (TransactionSynchronization each : TransactionSynchronizationManager.getSynchronizations()) {
                if (each instanceof Joined joined) {
                    joined.call.check(CONSEQUENCE);
                }
            }
        }
    }

    @Override
    public void afterCommit(TransactionExecution transaction, @Nullable Throwable failure) {
        if (transaction.isNewTransaction() && !transaction.isReadOnly() && failure == null) {
            Call.onThisThread().forEach(Call::markCommitted);
        }
    }

    private record Joined(Call call, Runnable afterwards) implements TransactionSynchronization {
        /** For a manager that is no bean, and so has no listener. */
        @Override
        public void beforeCommit(boolean readOnly) {
            call.check(CONSEQUENCE);
        }

        @Override
        public void afterCompletion(int status) {
            afterwards.run();
        }
    }
}
