package dev.baton.spring.internal.methods;

import dev.baton.session.InvalidInputException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.beans.factory.DisposableBean;
import org.springframework.beans.factory.InitializingBean;
import org.springframework.beans.factory.support.AbstractBeanDefinition;
import org.springframework.core.KotlinDetector;
import org.springframework.core.ReactiveAdapterRegistry;
import org.springframework.core.ResolvableType;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.scheduling.annotation.Async;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/** Refuses a method on which its annotation would not do what it says. */
final class MethodChecks {
    private static final Logger LOG = LoggerFactory.getLogger(MethodChecks.class);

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

    /** Results whose work goes on after the method has returned, and whose end Baton cannot follow. */
    private static final Set<String> LATER_WORK = Set.of(
            "java.util.concurrent.Callable",
            "java.util.concurrent.CompletionStage",
            "java.util.concurrent.Flow$Publisher",
            "java.util.concurrent.Future",
            "java.util.stream.BaseStream",
            "org.springframework.web.context.request.async.DeferredResult",
            "org.springframework.web.context.request.async.WebAsyncTask",
            "org.springframework.web.servlet.mvc.method.annotation.ResponseBodyEmitter",
            "org.springframework.web.servlet.mvc.method.annotation.StreamingResponseBody");

    private MethodChecks() {}

    /** Takes all of Baton's annotations on the same method as its neighbours. */
    static void check(AnnotatedMethod annotated, List<AnnotatedMethod> neighbours) {
        Method method = annotated.method();
        int barred = method.getModifiers() & (Modifier.PRIVATE | Modifier.STATIC);
        if (barred != 0) {
            throw annotated.refusal("it is " + Modifier.toString(barred) + ", so a proxy cannot override it");
        }
        if (isCallback(annotated)) {
            throw callbackRefusal(annotated);
        }
        if (annotated.kind().isIntercepted()) {
            checkOverridable(annotated);
        } else {
            checkBackground(annotated, neighbours);
        }
        if (annotated.kind() == Kind.LOCKED) {
            checkLockedResult(annotated);
            KeyExpression.of(annotated);
        } else if (method.getReturnType() != void.class) {
            throw annotated.refusal("it must return void, since "
                    + (annotated.kind() == Kind.LEADER_ONLY
                            ? "a skipped call has no result to give"
                            : "its work counts as done when it returns"));
        }
    }

    static void checkOverridable(AnnotatedMethod annotated) {
        Class<?> type = annotated.type();
        int modifiers = annotated.method().getModifiers();
        if (Modifier.isFinal(modifiers)) {
            throw annotated.refusal("it is final, so a proxy cannot override it");
        }
        if (Modifier.isFinal(type.getModifiers()) || type.isSealed()) {
            throw annotated.refusal("its class is final or sealed, so a proxy cannot extend it");
        }
        boolean samePackage =
                annotated.method().getDeclaringClass().getPackage().equals(type.getPackage());
        if (!Modifier.isPublic(modifiers) && !Modifier.isProtected(modifiers) && !samePackage) {
            throw annotated.refusal("it is package-private in another package, so a proxy cannot override it");
        }
    }

    private static void checkBackground(AnnotatedMethod annotated, List<AnnotatedMethod> neighbours) {
        for (AnnotatedMethod other : neighbours) {
            if (other.kind() != annotated.kind() && other.kind() != Kind.LOCKED) {
                throw annotated.refusal("it is also " + other.kind() + ", and only one can decide where it runs");
            }
        }
        Method method = annotated.method();
        if (AnnotatedElementUtils.hasAnnotation(method, Async.class)
                || AnnotatedElementUtils.hasAnnotation(annotated.type(), Async.class)) {
            throw annotated.refusal("it is @Async, so its work would count as done before it has begun");
        }
        if (!AnnotatedElementUtils.findMergedRepeatableAnnotations(method, Scheduled.class)
                .isEmpty()) {
            throw annotated.refusal("it is also @Scheduled, which would run it on every instance");
        }
    }

    private static void checkLockedResult(AnnotatedMethod annotated) {
        ResolvableType returned = ResolvableType.forMethodReturnType(annotated.method(), annotated.type());
        boolean isResponse = supertypesOf(returned.toClass()).stream()
                .anyMatch(type -> type.getName().equals("org.springframework.http.HttpEntity"));
        Class<?> result = isResponse
                ? returned.getGeneric().toClass()
                : annotated.method().getReturnType();
        if (KotlinDetector.isSuspendingFunction(annotated.method())) {
            throw annotated.refusal("it is a suspending function, whose work would go on after the lock is released");
        }
        if (result != CompletableFuture.class
                && result != CompletionStage.class
                && (ReactiveAdapterRegistry.getSharedInstance().getAdapter(result) != null
                        || supertypesOf(result).stream().anyMatch(type -> LATER_WORK.contains(type.getName())))) {
            throw annotated.refusal("it returns a " + result.getSimpleName() + ", whose work would go on after the"
                    + " lock is released. Return a finished value, a CompletableFuture or a CompletionStage");
        }
    }

    /** The type itself comes first, and each class before its superclass. */
    static Set<Class<?>> supertypesOf(@Nullable Class<?> type) {
        Set<Class<?>> all = new LinkedHashSet<>();
        if (type != null && type != Object.class) {
            all.add(type);
            all.addAll(supertypesOf(type.getSuperclass()));
            for (Class<?> contract : type.getInterfaces()) {
                all.addAll(supertypesOf(contract));
            }
        }
        return all;
    }

    private static boolean isCallback(AnnotatedMethod annotated) {
        Method method = annotated.method();
        Class<?> contract = CALLBACK_INTERFACES.get(method.getName());
        return (contract != null && contract.isAssignableFrom(annotated.type()) && method.getParameterCount() == 0)
                || CALLBACK_ANNOTATIONS.stream().anyMatch(name -> AnnotatedElementUtils.isAnnotated(method, name));
    }

    /** For the init and destroy methods that a bean definition names. */
    static void checkNotNamedCallback(AnnotatedMethod annotated, AbstractBeanDefinition definition) {
        List<String> names = new ArrayList<>();
        Stream.of(definition.getInitMethodNames(), definition.getDestroyMethodNames())
                .filter(Objects::nonNull)
                .forEach(some -> Collections.addAll(names, some));
        if (names.contains(AbstractBeanDefinition.INFER_METHOD)) {
            names.addAll(List.of("close", "shutdown"));
        }
        // Spring takes the overload without parameters, or with the one boolean of a destroy method.
        if (names.contains(annotated.method().getName())
                && Arrays.stream(annotated.method().getParameterTypes()).allMatch(type -> type == boolean.class)) {
            throw callbackRefusal(annotated);
        }
    }

    private static InvalidInputException callbackRefusal(AnnotatedMethod annotated) {
        return annotated.refusal("it is a life-cycle or injection callback, which Spring calls without the proxy."
                + (annotated.kind() == Kind.LEADER_ONLY
                        ? " To act on becoming master, listen for ElectedEvent"
                        : " Move the work to another bean's method"));
    }

    /** Only a warning, since such a method may use no field, or never be called from outside. */
    static void warnOfFinalMethods(Class<?> type) {
        List<String> names = Arrays.stream(ReflectionUtils.getAllDeclaredMethods(type))
                .filter(method -> method.getDeclaringClass() != Object.class)
                .filter(method -> (method.getModifiers() & (Modifier.FINAL | Modifier.PRIVATE | Modifier.STATIC))
                        == Modifier.FINAL)
                .map(ClassUtils::getQualifiedMethodName)
                .distinct()
                .toList();
        if (!names.isEmpty()) {
            LOG.warn(
                    "{} needs a proxy for Baton's annotations, which cannot override its final methods {}. Called from"
                            + " another bean, they find every field null or zero",
                    type.getName(),
                    names);
        }
    }
}
