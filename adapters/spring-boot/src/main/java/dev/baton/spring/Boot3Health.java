package dev.baton.spring;

import dev.baton.session.SessionManager;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.actuate.autoconfigure.health.ConditionalOnEnabledHealthIndicator;
import org.springframework.boot.actuate.health.Health;
import org.springframework.boot.actuate.health.HealthIndicator;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.context.annotation.Bean;

/** The {@link HealthReport} in Boot 3's types. */
@ConditionalOnClass(name = "org.springframework.boot.actuate.autoconfigure.health.ConditionalOnEnabledHealthIndicator")
final class Boot3Health {
    @Bean
    @ConditionalOnEnabledHealthIndicator("baton")
    @ConditionalOnMissingBean(name = "batonHealthIndicator")
    HealthIndicator batonHealthIndicator(
            SessionManager session, Candidacies candidacies, ObjectProvider<RouteLifecycle> routes) {
        RouteLifecycle route = routes.getIfAvailable();
        return () -> {
            HealthReport report = HealthReport.of(session, candidacies, route);
            return Health.status(report.status()).withDetails(report.details()).build();
        };
    }
}
