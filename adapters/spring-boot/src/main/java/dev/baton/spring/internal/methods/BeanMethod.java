package dev.baton.spring.internal.methods;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import org.springframework.aop.support.AopUtils;
import org.springframework.util.ReflectionUtils;

/** An annotated method that Baton calls by itself, through its bean's proxy if it has one. Immutable. */
public final class BeanMethod {
    private final Object bean;
    private final AnnotatedMethod annotated;
    private final Method invocable;

    BeanMethod(Object bean, AnnotatedMethod annotated) {
        this.bean = bean;
        this.annotated = annotated;
        if (AopUtils.isCglibProxy(bean)) {
            MethodChecks.checkOverridable(annotated);
        }
        try {
            this.invocable = AopUtils.selectInvocableMethod(annotated.method(), bean.getClass());
        } catch (IllegalStateException e) {
            throw annotated.refusal("its bean's proxy has only the methods of its interfaces. Add the method to one");
        }
        ReflectionUtils.makeAccessible(invocable);
    }

    public AnnotatedMethod annotated() {
        return annotated;
    }

    /** Passes the argument if the method takes one, and throws what the method threw. */
    public void invoke(Object argument) throws Exception {
        try {
            invocable.invoke(bean, invocable.getParameterCount() == 0 ? new Object[0] : new Object[] {argument});
        } catch (InvocationTargetException e) {
            ReflectionUtils.rethrowException(e.getTargetException());
        }
    }
}
