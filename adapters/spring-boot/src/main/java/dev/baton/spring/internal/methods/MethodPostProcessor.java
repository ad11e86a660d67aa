package dev.baton.spring.internal.methods;

import dev.baton.session.internal.runtime.Text;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListMap;
import org.aopalliance.intercept.MethodInterceptor;
import org.jspecify.annotations.Nullable;
import org.mockito.MockingDetails;
import org.mockito.Mockito;
import org.springframework.aop.Advisor;
import org.springframework.aop.framework.Advised;
import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.aop.framework.ProxyFactory;
import org.springframework.aop.scope.ScopedObject;
import org.springframework.aop.scope.ScopedProxyUtils;
import org.springframework.aop.support.AopUtils;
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
 * Finds the annotated methods of every bean, puts a proxy in front of those that need one, and fails the start-up where an
 * annotation would not work. It needs no other bean, and asks for the {@link Interceptors} only when a method is first
 * called or all singletons are made. Thread-safe.
 */
public final class MethodPostProcessor
        implements SmartInstantiationAwareBeanPostProcessor, SmartInitializingSingleton, Ordered {
    static final String BEAN_NAME = "batonLeaderOnlyGuard";

    private static final boolean MOCKITO = ClassUtils.isPresent("org.mockito.Mockito", Mocks.class.getClassLoader());

    private final ConfigurableListableBeanFactory beans;
    private final Environment environment;
    private final Map<Class<?>, AnnotatedMethods> classes = new ConcurrentHashMap<>();
    private final Map<AnnotatedMethod, MethodInterceptor> interceptors = new ConcurrentHashMap<>();
    /** The annotated methods of the beans that have passed through here, by the bean's name. */
    private final Map<String, AnnotatedMethods> processed = new ConcurrentHashMap<>();

    private final Set<Class<?>> proxiedClasses = ConcurrentHashMap.newKeySet();
    private final Map<String, List<AnnotatedMethod>> background = new ConcurrentSkipListMap<>();
    private volatile boolean started;

    MethodPostProcessor(ConfigurableApplicationContext context) {
        this.beans = context.getBeanFactory();
        this.environment = context.getEnvironment();
    }

    /** After Spring's own proxy maker, and before anything that keeps a bean to call later, as the scheduler does. */
    @Override
    public int getOrder() {
        return HIGHEST_PRECEDENCE + 1;
    }

    /** The methods that Baton is to call by itself, once all singletons are made. It makes their beans if they are lazy. */
    public List<BeanMethod> backgroundMethods() {
        List<BeanMethod> all = new ArrayList<>();
        background.forEach((name, methods) -> {
            Object bean = beans.getBean(name);
            methods.forEach(method -> all.add(new BeanMethod(bean, method)));
        });
        return all;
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
        refuseAny(methodsOf(bean), "its bean is injected in a cycle, before it has a proxy. Mark that injection @Lazy");
        return bean;
    }

    @Override
    public Object postProcessBeforeInitialization(Object bean, String name) {
        for (AnnotatedMethod method : methodsOf(bean).all()) {
            if (beans.containsBeanDefinition(name)
                    && beans.getMergedBeanDefinition(name) instanceof AbstractBeanDefinition definition) {
                MethodChecks.checkNotNamedCallback(method, definition);
            }
        }
        return bean;
    }

    @Override
    public Object postProcessAfterInitialization(Object bean, String name) {
        Transactions.checkCommitsOf(bean);
        refuseMethodsOfProxyAlone(bean);
        AnnotatedMethods methods = methodsOf(bean);
        // A scope's proxy leads to beans that get their own interceptors.
        if (methods.all().isEmpty() || bean instanceof ScopedObject) {
            return bean;
        }
        processed.put(name, methods);
        if (started) {
            methods.all().forEach(method -> admitLate(name, method));
        }
        return methods.intercepted().isEmpty() ? bean : proxy(bean, name, methods);
    }

    /** A framework's proxy, such as a Spring Data repository, may answer an interface that its target lacks. */
    private void refuseMethodsOfProxyAlone(Object bean) {
        if (bean instanceof Advised advised) {
            for (Class<?> contract : advised.getProxiedInterfaces()) {
                if (!contract.isAssignableFrom(AopProxyUtils.ultimateTargetClass(bean))) {
                    refuseAny(
                            inspect(contract),
                            "no class implements it, only a framework's proxy. Annotate a method of the bean that calls it");
                }
            }
        }
    }

    private Object proxy(Object bean, String name, AnnotatedMethods methods) {
        Advised advised = bean instanceof Advised open && !open.isFrozen() ? open : new ProxyFactory(bean);
        for (AnnotatedMethod method : methods.intercepted()) {
            // Outermost, so that a transaction begins after the grant does, and has ended before it is given up.
            advised.addAdvisor(0, advisor(methods, method));
            if (method.kind() == Kind.LOCKED) {
                // So that Spring closes the session after this bean, and after those that use it.
                beans.registerDependentBean(Kind.LOCKS, name);
            }
        }
        Class<?> type = methods.all().get(0).type();
        if (!AopUtils.isJdkDynamicProxy(advised) && proxiedClasses.add(type)) {
            MethodChecks.warnOfFinalMethods(type);
        }
        if (advised instanceof ProxyFactory factory) {
            factory.setProxyTargetClass(true);
            // Only a proxy in the bean's own class loader can override package-private methods.
            return factory.getProxy(bean.getClass().getClassLoader());
        }
        return bean;
    }

    private Advisor advisor(AnnotatedMethods methods, AnnotatedMethod annotated) {
        return new DefaultPointcutAdvisor(
                new StaticMethodMatcherPointcut() {
                    @Override
                    public boolean matches(Method method, Class<?> type) {
                        return methods.on(method).contains(annotated);
                    }
                },
                (MethodInterceptor) invocation -> interceptorFor(annotated).invoke(invocation));
    }

    /** Also covers the beans that have not passed through here: lazy ones, and those that never will. */
    @Override
    public void afterSingletonsInstantiated() {
        Map<String, AnnotatedMethods> known = new LinkedHashMap<>();
        for (String name : beans.getBeanNamesForType(Object.class, true, false)) {
            Class<?> type = beans.getType(name, false);
            if (type != null) {
                known.put(name, inspect(type));
            }
        }
        known.putAll(processed);
        for (String name : beans.getSingletonNames()) {
            Object bean = beans.getSingleton(name);
            if (bean != null && !processed.containsKey(name)) {
                Transactions.checkCommitsOf(bean);
                if (MOCKITO && Mocks.hasNoCode(bean)) {
                    known.remove(name);
                } else {
                    refuseAny(
                            methodsOf(bean),
                            "the bean " + Text.quote(name) + " got no proxy, because it was registered as a finished"
                                    + " object or was made early for a post-processor");
                }
            }
        }
        known.forEach((name, methods) -> methods.all().forEach(method -> admit(name, method)));
        started = true;
    }

    private void admit(String name, AnnotatedMethod method) {
        if (method.kind().isIntercepted()) {
            interceptorFor(method);
        } else if (isOn(method) && !ScopedProxyUtils.isScopedTarget(name)) {
            background.computeIfAbsent(name, unused -> new ArrayList<>()).add(method);
        }
    }

    private void admitLate(String name, AnnotatedMethod method) {
        if (method.kind().isIntercepted()) {
            interceptorFor(method);
        } else if (isOn(method) && background.values().stream().noneMatch(known -> known.contains(method))) {
            throw method.refusal("the class of the bean " + Text.quote(name) + " was not known at start-up, so nobody"
                    + " would call it. Declare the bean with that class, or do not make it lazy");
        }
    }

    private MethodInterceptor interceptorFor(AnnotatedMethod method) {
        MethodInterceptor known = interceptors.get(method);
        if (known != null) {
            return known;
        }
        if (!isOn(method)) {
            return skipped -> null;
        }
        // Outside the map's lock, since making a bean can lead back here.
        Interceptors source = beans.getBean(method.kind().beanName, Interceptors.class);
        return interceptors.computeIfAbsent(method, source::interceptorFor);
    }

    /** False if Baton is missing and the method is meant never to run. */
    private boolean isOn(AnnotatedMethod method) {
        if (beans.containsLocalBean(method.kind().beanName)) {
            return true;
        }
        String property = method.kind().switchProperty;
        if (property != null && !environment.getProperty(property, Boolean.class, true)) {
            return false;
        }
        throw method.refusal("BatonAutoConfiguration is excluded, not enabled, or off by baton.enabled=false. Turn it"
                + " on, in a test with @EmbeddedZooKeeper"
                + (property == null ? "" : ", or set " + property + "=false to never run such methods here"));
    }

    private static void refuseAny(AnnotatedMethods methods, String why) {
        if (!methods.intercepted().isEmpty()) {
            throw methods.intercepted().get(0).refusal(why);
        }
    }

    private AnnotatedMethods methodsOf(Object bean) {
        return inspect(AopProxyUtils.ultimateTargetClass(bean));
    }

    private AnnotatedMethods inspect(Class<?> type) {
        return classes.computeIfAbsent(ClassUtils.getUserClass(type), AnnotatedMethods::of);
    }

    /** Apart, so that Mockito is loaded only where it is present. */
    private static final class Mocks {
        static boolean hasNoCode(Object bean) {
            MockingDetails details = Mockito.mockingDetails(bean);
            return details.isMock() && !details.isSpy();
        }
    }
}
