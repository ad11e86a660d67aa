package dev.baton.spring;

import dev.baton.session.InvalidInputException;
import dev.baton.session.internal.runtime.Text;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListMap;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.Advisor;
import org.springframework.aop.framework.Advised;
import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.aop.framework.ProxyFactory;
import org.springframework.aop.scope.ScopedObject;
import org.springframework.aop.support.DefaultPointcutAdvisor;
import org.springframework.aop.support.StaticMethodMatcherPointcut;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.beans.factory.config.SmartInstantiationAwareBeanPostProcessor;
import org.springframework.beans.factory.support.AbstractBeanDefinition;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.core.Ordered;
import org.springframework.core.env.Environment;
import org.springframework.util.ClassUtils;

/**
 * Puts a {@link Gate} in front of every {@link LeaderOnly} method, and fails the start-up where it cannot. It needs no
 * other bean: gates are shut until {@link Candidacies} opens them. Thread-safe.
 */
final class LeaderOnlyGuard implements SmartInstantiationAwareBeanPostProcessor, SmartInitializingSingleton, Ordered {
    static final String BEAN_NAME = "batonLeaderOnlyGuard";

    private final ConfigurableListableBeanFactory beans;
    private final Environment environment;
    private final Map<Class<?>, GuardedClass> classes = new ConcurrentHashMap<>();
    private final Map<String, Gate> gates = new ConcurrentSkipListMap<>();
    private final Set<String> guardedBeans = ConcurrentHashMap.newKeySet();
    private volatile boolean attended;
    private volatile boolean started;

    LeaderOnlyGuard(ConfigurableApplicationContext context) {
        this.beans = context.getBeanFactory();
        this.environment = context.getEnvironment();
    }

    /** After Spring's own proxy maker, and before anything that keeps a bean to call later, as the scheduler does. */
    @Override
    public int getOrder() {
        return HIGHEST_PRECEDENCE + 1;
    }

    /** Promises that someone will open the gates. The view is complete once all singletons are made. */
    Map<String, Gate> attend(List<String> furtherElections) {
        attended = true;
        furtherElections.forEach(this::gate);
        return Collections.unmodifiableMap(gates);
    }

    /** Refuses before a constructor or a setter can call the method. */
    @Override
    public @Nullable Object postProcessBeforeInstantiation(Class<?> type, String name) {
        inspect(type);
        return null;
    }

    /** Spring asks for this only to close a cycle, and would hand the bare object to the other beans in it. */
    @Override
    public Object getEarlyBeanReference(Object bean, String name) {
        GuardedClass guarded = inspect(AopProxyUtils.ultimateTargetClass(bean));
        if (!guarded.isEmpty()) {
            throw guarded.refusal("its bean is injected in a cycle, before it has a proxy. Mark that injection @Lazy");
        }
        return bean;
    }

    @Override
    public Object postProcessBeforeInitialization(Object bean, String name) {
        GuardedClass guarded = inspect(AopProxyUtils.ultimateTargetClass(bean));
        if (!guarded.isEmpty()
                && beans.containsBeanDefinition(name)
                && beans.getMergedBeanDefinition(name) instanceof AbstractBeanDefinition definition) {
            guarded.refuseCallbacks(callbacksOf(definition));
        }
        return bean;
    }

    private static List<String> callbacksOf(AbstractBeanDefinition definition) {
        List<String> names = new ArrayList<>();
        String[] init = definition.getInitMethodNames();
        String[] destroy = definition.getDestroyMethodNames();
        names.addAll(init == null ? List.of() : List.of(init));
        names.addAll(destroy == null ? List.of() : List.of(destroy));
        if (names.contains(AbstractBeanDefinition.INFER_METHOD)) {
            names.addAll(List.of("close", "shutdown"));
        }
        return names;
    }

    @Override
    public Object postProcessAfterInitialization(Object bean, String name) {
        GuardedClass guarded = inspect(AopProxyUtils.ultimateTargetClass(bean));
        // A scope's proxy leads to beans that are guarded themselves.
        if (guarded.isEmpty() || bean instanceof ScopedObject) {
            return bean;
        }
        List<Advisor> advisors = guarded.elections().stream()
                .map(election -> advisor(guarded, election))
                .toList();
        guardedBeans.add(name);
        if (bean instanceof Advised proxy && !proxy.isFrozen()) {
            // Outermost, so that a skipped call opens no transaction.
            advisors.forEach(advisor -> proxy.addAdvisor(0, advisor));
            return bean;
        }
        ProxyFactory factory = new ProxyFactory(bean);
        factory.setProxyTargetClass(true);
        factory.addAdvisors(advisors);
        // Only a proxy in the bean's own class loader can override package-private methods.
        return factory.getProxy(bean.getClass().getClassLoader());
    }

    private Advisor advisor(GuardedClass guarded, String election) {
        return new DefaultPointcutAdvisor(
                new StaticMethodMatcherPointcut() {
                    @Override
                    public boolean matches(Method method, Class<?> type) {
                        return election.equals(guarded.electionOf(method));
                    }
                },
                gate(election));
    }

    /** Covers the beans that have not passed through here: lazy ones, and those that never will. */
    @Override
    public void afterSingletonsInstantiated() {
        for (String name : beans.getBeanNamesForType(Object.class, true, false)) {
            Class<?> type = beans.getType(name, false);
            if (type != null && !guardedBeans.contains(name)) {
                inspect(type).elections().forEach(this::gate);
            }
        }
        for (String name : beans.getSingletonNames()) {
            Object bean = beans.getSingleton(name);
            if (bean != null && !guardedBeans.contains(name)) {
                refuseUnguarded(inspect(AopProxyUtils.ultimateTargetClass(bean)), name);
            }
        }
        gates.keySet().forEach(this::checkAttended);
        started = true;
    }

    private static void refuseUnguarded(GuardedClass guarded, String name) {
        if (!guarded.isEmpty()) {
            throw guarded.refusal("the bean " + Text.quote(name) + " got no proxy, because it was registered as a"
                    + " finished object or was made early for a post-processor");
        }
    }

    private void checkAttended(String election) {
        if (!attended && environment.getProperty("baton.election.enabled", Boolean.class, true)) {
            throw new InvalidInputException("@LeaderOnly(" + Text.quote(election) + ") has no election, because"
                    + " BatonAutoConfiguration is excluded, not enabled, or off by baton.enabled=false. Turn it on,"
                    + " or set baton.election.enabled=false to never run such methods here");
        }
    }

    private GuardedClass inspect(Class<?> type) {
        return classes.computeIfAbsent(ClassUtils.getUserClass(type), GuardedClass::of);
    }

    private Gate gate(String written) {
        String election = environment.resolveRequiredPlaceholders(written).strip();
        if (election.isEmpty() || election.contains("/")) {
            throw new InvalidInputException("The election name " + Text.quote(election)
                    + " must be one node name, without a slash; its parent is baton.election.base-path");
        }
        if (started && !gates.containsKey(election)) {
            checkAttended(election);
            if (attended) {
                throw new InvalidInputException("The election " + Text.quote(election)
                        + " was not known at start-up, so nobody stands in it; add it to baton.election.names");
            }
        }
        return gates.computeIfAbsent(election, Gate::new);
    }
}
