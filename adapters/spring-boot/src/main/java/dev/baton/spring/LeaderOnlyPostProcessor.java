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
 * Puts a {@link LeaderOnlyInterceptor} in front of every {@link LeaderOnly} method, and fails the start-up where it cannot. It needs no
 * other bean: interceptors let no call through until {@link Candidacies} opens them. Thread-safe.
 */
final class LeaderOnlyPostProcessor
        implements SmartInstantiationAwareBeanPostProcessor, SmartInitializingSingleton, Ordered {
    static final String BEAN_NAME = "batonLeaderOnlyGuard";

    private final ConfigurableListableBeanFactory beans;
    private final Environment environment;
    private final Map<Class<?>, LeaderOnlyMethods> classes = new ConcurrentHashMap<>();
    private final Map<String, LeaderOnlyInterceptor> interceptors = new ConcurrentSkipListMap<>();
    private final Set<String> proxiedBeans = ConcurrentHashMap.newKeySet();
    private volatile boolean attended;
    private volatile boolean started;

    LeaderOnlyPostProcessor(ConfigurableApplicationContext context) {
        this.beans = context.getBeanFactory();
        this.environment = context.getEnvironment();
    }

    /** After Spring's own proxy maker, and before anything that keeps a bean to call later, as the scheduler does. */
    @Override
    public int getOrder() {
        return HIGHEST_PRECEDENCE + 1;
    }

    /** Promises that someone will open the interceptors. The view is complete once all singletons are made. */
    Map<String, LeaderOnlyInterceptor> attend(List<String> furtherElections) {
        attended = true;
        furtherElections.forEach(this::interceptor);
        return Collections.unmodifiableMap(interceptors);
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
        LeaderOnlyMethods methods = inspect(AopProxyUtils.ultimateTargetClass(bean));
        if (!methods.isEmpty()) {
            throw methods.refusal("its bean is injected in a cycle, before it has a proxy. Mark that injection @Lazy");
        }
        return bean;
    }

    @Override
    public Object postProcessBeforeInitialization(Object bean, String name) {
        LeaderOnlyMethods methods = inspect(AopProxyUtils.ultimateTargetClass(bean));
        if (!methods.isEmpty()
                && beans.containsBeanDefinition(name)
                && beans.getMergedBeanDefinition(name) instanceof AbstractBeanDefinition definition) {
            methods.refuseCallbacks(callbacksOf(definition));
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
        LeaderOnlyMethods methods = inspect(AopProxyUtils.ultimateTargetClass(bean));
        // A scope's proxy leads to beans that get their own interceptors.
        if (methods.isEmpty() || bean instanceof ScopedObject) {
            return bean;
        }
        List<Advisor> advisors = methods.elections().stream()
                .map(election -> advisor(methods, election))
                .toList();
        proxiedBeans.add(name);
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

    private Advisor advisor(LeaderOnlyMethods methods, String election) {
        return new DefaultPointcutAdvisor(
                new StaticMethodMatcherPointcut() {
                    @Override
                    public boolean matches(Method method, Class<?> type) {
                        return election.equals(methods.electionOf(method));
                    }
                },
                interceptor(election));
    }

    /** Covers the beans that have not passed through here: lazy ones, and those that never will. */
    @Override
    public void afterSingletonsInstantiated() {
        for (String name : beans.getBeanNamesForType(Object.class, true, false)) {
            Class<?> type = beans.getType(name, false);
            if (type != null && !proxiedBeans.contains(name)) {
                inspect(type).elections().forEach(this::interceptor);
            }
        }
        for (String name : beans.getSingletonNames()) {
            Object bean = beans.getSingleton(name);
            if (bean != null && !proxiedBeans.contains(name)) {
                refuseWithoutProxy(inspect(AopProxyUtils.ultimateTargetClass(bean)), name);
            }
        }
        interceptors.keySet().forEach(this::checkAttended);
        started = true;
    }

    private static void refuseWithoutProxy(LeaderOnlyMethods methods, String name) {
        if (!methods.isEmpty()) {
            throw methods.refusal("the bean " + Text.quote(name) + " got no proxy, because it was registered as a"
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

    private LeaderOnlyMethods inspect(Class<?> type) {
        return classes.computeIfAbsent(ClassUtils.getUserClass(type), LeaderOnlyMethods::of);
    }

    private LeaderOnlyInterceptor interceptor(String written) {
        String election = environment.resolveRequiredPlaceholders(written).strip();
        if (election.isEmpty() || election.contains("/")) {
            throw new InvalidInputException("The election name " + Text.quote(election)
                    + " must be one node name, without a slash; its parent is baton.election.base-path");
        }
        if (started && !interceptors.containsKey(election)) {
            checkAttended(election);
            if (attended) {
                throw new InvalidInputException("The election " + Text.quote(election)
                        + " was not known at start-up, so nobody stands in it; add it to baton.election.names");
            }
        }
        return interceptors.computeIfAbsent(election, LeaderOnlyInterceptor::new);
    }
}
