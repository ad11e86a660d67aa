package dev.baton.spring.internal.methods;

import org.aopalliance.intercept.MethodInterceptor;

/** The bean behind an annotation that works through a proxy. {@link Kind} has its name. */
public interface Interceptors {
    /** Asked for every known method before the application starts, and later for the methods of beans that come later. */
    MethodInterceptor interceptorFor(AnnotatedMethod method);
}
