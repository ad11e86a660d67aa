package dev.baton.spring.internal.methods;

import dev.baton.session.InvalidInputException;
import dev.baton.spring.AllowSelfCalls;
import java.lang.annotation.Annotation;
import java.lang.reflect.Method;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.util.ClassUtils;

/**
 * One annotation on one method.
 *
 * @param type the bean's class, which may have inherited the method
 */
public record AnnotatedMethod(Class<?> type, Method method, Kind kind, Annotation annotation) {
    /** The error that fails the start-up. */
    public InvalidInputException refusal(String why) {
        return new InvalidInputException(kind + " cannot apply to " + this + ": " + why);
    }

    boolean allowsSelfCalls() {
        return AnnotatedElementUtils.hasAnnotation(method, AllowSelfCalls.class);
    }

    /** Every intercepted call looks its method up, and hashing an annotation is slow. */
    @Override
    public int hashCode() {
        return method.hashCode();
    }

    @Override
    public String toString() {
        return ClassUtils.getQualifiedMethodName(method, type);
    }
}
