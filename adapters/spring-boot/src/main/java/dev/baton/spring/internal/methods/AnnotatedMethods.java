package dev.baton.spring.internal.methods;

import dev.baton.spring.Locked;
import java.lang.annotation.Annotation;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.springframework.aop.support.AopUtils;
import org.springframework.core.MethodIntrospector;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.core.annotation.AnnotationUtils;

/** The annotated methods of one class. It can be had only if all of them would work. Immutable. */
public final class AnnotatedMethods {
    private final Class<?> type;
    private final List<AnnotatedMethod> all = new ArrayList<>();

    private AnnotatedMethods(Class<?> type) {
        this.type = type;
        if (AnnotationUtils.isCandidateClass(type, Locked.class)) {
            MethodIntrospector.selectMethods(
                            type, (MethodIntrospector.MetadataLookup<List<AnnotatedMethod>>) this::read)
                    .values()
                    .forEach(all::addAll);
        }
    }

    public static AnnotatedMethods of(Class<?> type) {
        AnnotatedMethods found = new AnnotatedMethods(type);
        for (AnnotatedMethod method : found.all) {
            MethodChecks.check(method, found.on(method.method()));
        }
        if (!found.intercepted().stream().allMatch(AnnotatedMethod::allowsSelfCalls)) {
            SelfCalls.refuse(type, found);
        }
        return found;
    }

    private List<AnnotatedMethod> read(Method method) {
        List<AnnotatedMethod> found = new ArrayList<>();
        for (Kind kind : Kind.values()) {
            Annotation annotation = AnnotatedElementUtils.findMergedAnnotation(method, kind.annotation);
            if (annotation != null) {
                found.add(new AnnotatedMethod(type, method, kind, annotation));
            }
        }
        return found;
    }

    /** Those of one method are in the order of their {@link Kind}. */
    public List<AnnotatedMethod> all() {
        return Collections.unmodifiableList(all);
    }

    List<AnnotatedMethod> intercepted() {
        return all.stream().filter(method -> method.kind().isIntercepted()).toList();
    }

    /** Those that apply to a call of this method, which may be a supertype's, on an object of this class. */
    List<AnnotatedMethod> on(Method called) {
        Method target = AopUtils.getMostSpecificMethod(called, type);
        return all.stream().filter(each -> each.method().equals(target)).toList();
    }
}
