package dev.baton.spring.internal.config;

import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.context.annotation.Condition;
import org.springframework.context.annotation.ConditionContext;
import org.springframework.core.type.AnnotatedTypeMetadata;

/**
 * A condition on a boolean property, read as Boot binds it. Boot's own conditions compare the text with "true", so "yes",
 * a space at the end or a typing mistake would silently mean off.
 */
public abstract class EnabledCondition implements Condition {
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

    public static final class Baton extends EnabledCondition {
        Baton() {
            super("baton.enabled", true);
        }
    }

    public static final class Route extends EnabledCondition {
        Route() {
            super("baton.route.enabled", false);
        }
    }

    public static final class Embedded extends EnabledCondition {
        Embedded() {
            super("baton.embedded.enabled", false);
        }
    }

    public static final class Curator extends EnabledCondition {
        Curator() {
            super("baton.curator.enabled", false);
        }
    }

    public static final class Discovery extends EnabledCondition {
        Discovery() {
            super("baton.discovery.enabled", true);
        }
    }
}
