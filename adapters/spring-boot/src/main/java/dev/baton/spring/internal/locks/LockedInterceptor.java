package dev.baton.spring.internal.locks;

import dev.baton.locks.Hold;
import dev.baton.session.GrantLostException;
import dev.baton.session.internal.runtime.Futures;
import dev.baton.spring.Locked;
import dev.baton.spring.internal.locks.HeldLocks.Held;
import dev.baton.spring.internal.methods.Call;
import dev.baton.spring.internal.methods.Transactions;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/** Runs a {@link Locked} method under its lock, and keeps that for the caller's transaction and the method's future. */
record LockedInterceptor(Entrance entrance) implements MethodInterceptor {
    interface Entrance {
        Held enter(MethodInvocation invocation) throws InterruptedException;
    }

    @Override
    public @Nullable Object invoke(MethodInvocation invocation) throws Throwable {
        Held held = enter(invocation);
        Hold hold = held.hold();
        try (Call call = Call.begin(hold, hold::isValid)) {
            call.check("the method was not called");
            if (Transactions.join(call, held::leave)) {
                held.enterAgain();
            }
            Object result = invocation.proceed();
            if (result instanceof CompletionStage<?> stage) {
                CompletableFuture<?> afterRelease = keepUntilDone(stage, held, call);
                // A generic method may have promised its caller the very object.
                return CompletionStage.class.isAssignableFrom(
                                invocation.getMethod().getReturnType())
                        ? afterRelease
                        : result;
            }
            checkAtEnd(call);
            return result;
        } finally {
            held.leave();
        }
    }

    private Held enter(MethodInvocation invocation) throws InterruptedException {
        try {
            return entrance.enter(invocation);
        } catch (InterruptedException e) {
            if (ReflectionUtils.declaresException(invocation.getMethod(), InterruptedException.class)) {
                throw e;
            }
            Thread.currentThread().interrupt();
            CancellationException cancelled = new CancellationException("Interrupted while "
                    + ClassUtils.getQualifiedMethodName(invocation.getMethod()) + " waited for its lock");
            cancelled.initCause(e);
            throw cancelled;
        }
    }

    /** The caller gets a future of its own, since cancelling the method's would release the lock while the work goes on. */
    private static CompletableFuture<?> keepUntilDone(CompletionStage<?> stage, Held held, Call call) {
        CompletableFuture<@Nullable Object> forCaller = new CompletableFuture<>();
        held.keep();
        Futures.onDone(
                stage,
                value -> {
                    try {
                        checkAtEnd(call);
                    } catch (GrantLostException lost) {
                        held.letGo();
                        forCaller.completeExceptionally(lost);
                        return;
                    }
                    held.letGo();
                    forCaller.complete(value);
                },
                error -> {
                    held.letGo();
                    forCaller.completeExceptionally(error);
                });
        return forCaller;
    }

    /** After a commit, an error would tell the caller that work which is stored was not. */
    private static void checkAtEnd(Call call) {
        if (!call.hasCommitted()) {
            call.check("part of the method may have run without it");
        }
    }
}
