package dev.baton.spring.internal.locks;

import dev.baton.locks.FairLock;
import dev.baton.locks.Hold;
import dev.baton.locks.KeyedLocks;
import dev.baton.session.DeadlineExceededException;
import dev.baton.session.SessionManager;
import dev.baton.session.internal.runtime.Text;
import dev.baton.session.internal.wire.Paths;
import dev.baton.spring.Locked;
import dev.baton.spring.internal.config.Observations;
import dev.baton.spring.internal.methods.AnnotatedMethod;
import dev.baton.spring.internal.methods.Attributes;
import dev.baton.spring.internal.methods.Interceptors;
import dev.baton.spring.internal.methods.KeyExpression;
import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationRegistry;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.Supplier;
import org.aopalliance.intercept.MethodInterceptor;
import org.jspecify.annotations.Nullable;
import org.springframework.context.ApplicationContext;
import org.springframework.context.expression.BeanFactoryResolver;
import org.springframework.core.env.Environment;
import org.springframework.expression.spel.support.StandardEvaluationContext;

/** Works out from its annotation how each {@link Locked} method takes its lock. Thread-safe. */
final class MethodLocks implements Interceptors {
    private final SessionManager session;
    private final String base;
    private final Environment environment;
    private final Supplier<ObservationRegistry> observations;
    private final StandardEvaluationContext expressions = new StandardEvaluationContext();
    private final HeldLocks held = new HeldLocks();
    private final Map<String, AnnotatedMethod> firstUsers = new ConcurrentHashMap<>();

    MethodLocks(SessionManager session, String base, ApplicationContext context) {
        this.session = session;
        this.base = base;
        this.environment = context.getEnvironment();
        this.observations = Observations.registryOf(context);
        expressions.setBeanResolver(new BeanFactoryResolver(context));
    }

    @Override
    public MethodInterceptor interceptorFor(AnnotatedMethod method) {
        Attributes attributes = new Attributes(method, environment);
        String name = attributes.nodeName("name");
        Duration timeout = attributes.required("timeout", Duration.class);
        if (timeout.isNegative()) {
            throw method.refusal("its timeout is negative");
        }
        Optional<KeyExpression> key = KeyExpression.of(method);
        AnnotatedMethod first = firstUsers.computeIfAbsent(name, unused -> method);
        if (KeyExpression.of(first).isPresent() != key.isPresent()) {
            throw method.refusal(
                    first + " also uses the lock " + Text.quote(name) + ", but only one of the two has a key,"
                            + " so they would not exclude each other. Give both a key, or use two names");
        }
        Function<@Nullable Object[], FairLock> lockOfCall = lockOfCall(Paths.child(base, name), key);
        return new LockedInterceptor(invocation -> {
            FairLock lock = lockOfCall.apply(invocation.getArguments());
            return held.enter(lock.path(), () -> observedWait(name).observeChecked(() -> acquire(lock, timeout)));
        });
    }

    private Function<@Nullable Object[], FairLock> lockOfCall(String path, Optional<KeyExpression> key) {
        if (key.isEmpty()) {
            FairLock lock = FairLock.of(session, path);
            return arguments -> lock;
        }
        KeyedLocks locks = KeyedLocks.of(session, path);
        return arguments -> locks.forKey(key.get().keyOf(arguments, expressions));
    }

    private Observation observedWait(String name) {
        return Observation.createNotStarted("baton.spring.lock.wait", observations.get())
                .contextualName("lock " + name)
                .lowCardinalityKeyValue("lock", name);
    }

    private static Hold acquire(FairLock lock, Duration timeout) throws InterruptedException {
        return timeout.isZero()
                ? lock.tryAcquire()
                        .orElseThrow(() ->
                                new DeadlineExceededException("The lock " + Text.printable(lock.path()) + " is busy"))
                : lock.acquire(timeout);
    }
}
