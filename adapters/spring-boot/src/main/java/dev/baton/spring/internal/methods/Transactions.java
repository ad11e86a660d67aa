package dev.baton.spring.internal.methods;

import org.springframework.util.ClassUtils;

/** Ties Spring's transactions to calls, and does nothing in an application that has none. */
public final class Transactions {
    private static final boolean PRESENT = ClassUtils.isPresent(
            "org.springframework.transaction.PlatformTransactionManager", Transactions.class.getClassLoader());

    private Transactions() {}

    /** If the bean is a transaction manager, makes it roll back what runs under a call that may not go on. */
    static void checkCommitsOf(Object bean) {
        if (PRESENT) {
            CommitCheck.install(bean);
        }
    }

    /**
     * Extends the call to the transaction that is open on this thread, which then commits only if the call could still go on.
     *
     * @return whether there is one. Only then is the action run, once it has committed or rolled back
     */
    public static boolean join(Call call, Runnable afterwards) {
        return PRESENT && CommitCheck.join(call, afterwards);
    }
}
