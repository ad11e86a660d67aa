package dev.baton.spring;

import dev.baton.session.SessionManager;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.health.autoconfigure.contributor.ConditionalOnEnabledHealthIndicator;
import org.springframework.boot.health.contributor.Health;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.context.annotation.Bean;

/** The {@link HealthReport} in Boot 4's types. */
@ConditionalOnClass(
        name = "org.springframework.boot.health.autoconfigure.contributor.ConditionalOnEnabledHealthIndicator")
final class Boot4Health {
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
