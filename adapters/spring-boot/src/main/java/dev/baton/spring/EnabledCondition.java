package dev.baton.spring;

import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.context.annotation.Condition;
import org.springframework.context.annotation.ConditionContext;
import org.springframework.core.type.AnnotatedTypeMetadata;

/**
 * A condition on a boolean property, read as Boot binds it. Boot's own conditions compare the text with "true", so "yes",
 * a space at the end or a typing mistake would silently mean off.
 */
abstract class EnabledCondition implements Condition {
    private final String property;
    private final boolean unlessSet;

    EnabledCondition(String property, boolean unlessSet) {
        this.property = property;
        this.unlessSet = unlessSet;
    }

    @Override
    public final boolean matches(ConditionContext context, AnnotatedTypeMetadata annotated) {
        return Binder.get(context.getEnvironment())
                .bind(property, Boolean.class)
                .orElse(unlessSet);
    }

    static final class Baton extends EnabledCondition {
        Baton() {
            super("baton.enabled", true);
        }
    }

    static final class Route extends EnabledCondition {
        Route() {
            super("baton.route.enabled", false);
        }
    }
}
