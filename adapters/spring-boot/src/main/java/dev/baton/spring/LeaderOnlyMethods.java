package dev.baton.spring;

import dev.baton.session.InvalidInputException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.support.AopUtils;
import org.springframework.beans.factory.DisposableBean;
import org.springframework.beans.factory.InitializingBean;
import org.springframework.core.MethodIntrospector;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.core.annotation.AnnotationUtils;
import org.springframework.util.ClassUtils;

/** The {@link LeaderOnly} methods of one class. It can be had only if a proxy can intercept them all. Immutable. */
record LeaderOnlyMethods(Class<?> type, Map<Method, String> methods) {
    /** Spring calls these on the bare object, or only once at start-up. */
    private static final List<String> CALLBACK_ANNOTATIONS = List.of(
            "jakarta.annotation.PostConstruct",
            "jakarta.annotation.PreDestroy",
            "jakarta.annotation.Resource",
            "jakarta.inject.Inject",
            "org.springframework.beans.factory.annotation.Autowired",
            "org.springframework.beans.factory.annotation.Value",
            "org.springframework.context.annotation.Bean");

    private static final Map<String, Class<?>> CALLBACK_INTERFACES = Map.of(
            "afterPropertiesSet", InitializingBean.class,
            "destroy", DisposableBean.class,
            "close", AutoCloseable.class);

    private static final String CALLBACK = "it is a life-cycle or injection callback, which Spring calls without the"
            + " proxy. To act on becoming master, listen for ElectedEvent";

    static LeaderOnlyMethods of(Class<?> type) {
        Map<Method, String> methods = AnnotationUtils.isCandidateClass(type, LeaderOnly.class)
                ? MethodIntrospector.selectMethods(
                        type, (MethodIntrospector.MetadataLookup<String>) LeaderOnlyMethods::declaredElection)
                : Map.of();
        LeaderOnlyMethods found = new LeaderOnlyMethods(type, methods);
        if (!found.isEmpty()) {
            found.methods.keySet().forEach(found::check);
            SelfCalls.refuse(type, found);
        }
        return found;
    }

    boolean isEmpty() {
        return methods.isEmpty();
    }

    /** As written in the annotations, placeholders and all. */
    Set<String> elections() {
        return new LinkedHashSet<>(methods.values());
    }

    /** The election that must be won for a call of this method, which may be a supertype's, on an object of this class. */
    @Nullable
    String electionOf(Method called) {
        return declaredElection(AopUtils.getMostSpecificMethod(called, type));
    }

    /** For the init and destroy methods that a bean definition names. */
    void refuseCallbacks(Collection<String> names) {
        for (Method method : methods.keySet()) {
            if (names.contains(method.getName())) {
                throw refusal(method, CALLBACK);
            }
        }
    }

    InvalidInputException refusal(String why) {
        return refusal(methods.keySet().iterator().next(), why);
    }

    InvalidInputException refusal(Method method, String why) {
        return new InvalidInputException(
                "@LeaderOnly cannot apply to " + ClassUtils.getQualifiedMethodName(method, type) + ": " + why);
    }

    private static @Nullable String declaredElection(Method method) {
        LeaderOnly annotation = AnnotatedElementUtils.findMergedAnnotation(method, LeaderOnly.class);
        return annotation == null ? null : annotation.value();
    }

    private void check(Method method) {
        int modifiers = method.getModifiers();
        int barred = modifiers & (Modifier.PRIVATE | Modifier.STATIC | Modifier.FINAL);
        if (barred != 0) {
            throw refusal(method, "it is " + Modifier.toString(barred) + ", so a proxy cannot override it");
        }
        if (Modifier.isFinal(type.getModifiers()) || type.isSealed()) {
            throw refusal(method, "its class is final or sealed, so a proxy cannot extend it");
        }
        boolean samePackage = method.getDeclaringClass().getPackage().equals(type.getPackage());
        if (!Modifier.isPublic(modifiers) && !Modifier.isProtected(modifiers) && !samePackage) {
            throw refusal(method, "it is package-private in another package, so a proxy cannot override it");
        }
        if (method.getReturnType() != void.class) {
            throw refusal(method, "it must return void, since a skipped call has no result to give");
        }
        if (isCallback(method)) {
            throw refusal(method, CALLBACK);
        }
    }

    private boolean isCallback(Method method) {
        Class<?> contract = CALLBACK_INTERFACES.get(method.getName());
        return (contract != null && contract.isAssignableFrom(type) && method.getParameterCount() == 0)
                || CALLBACK_ANNOTATIONS.stream().anyMatch(name -> AnnotatedElementUtils.isAnnotated(method, name));
    }
}
