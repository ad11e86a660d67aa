package dev.baton.spring.internal.routes;

import dev.baton.registry.RouteRegistry;
import dev.baton.session.SessionManager;
import dev.baton.spring.internal.config.BatonProperties;
import dev.baton.spring.internal.config.EnabledCondition;
import dev.baton.spring.internal.config.PropertyChecks;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Conditional;
import org.springframework.context.annotation.Lazy;

/** The registry, and the application's own entry in it. */
public final class RouteConfiguration {
    RouteConfiguration() {}

    /** Lazy, so that an application without routes has none of the registry's meters. */
    @Bean
    @Lazy
    @ConditionalOnMissingBean
    RouteRegistry batonRouteRegistry(SessionManager session, BatonProperties properties) {
        BatonProperties.Registry options = properties.registry();
        return RouteRegistry.builder(session, PropertyChecks.path("baton.registry.base-path", options.basePath()))
                .springCloudPayload(options.springCloudPayload())
                .build();
    }

    @Bean
    @Conditional(EnabledCondition.Route.class)
    RouteLifecycle batonRoute(RouteRegistry registry, BatonProperties properties, ApplicationContext context) {
        return new RouteLifecycle(registry, new OwnRoute(properties.route(), context.getEnvironment()), context);
    }
}
