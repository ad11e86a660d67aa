package dev.baton.spring.internal.health;

import dev.baton.session.SessionManager;
import java.util.List;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.health.autoconfigure.contributor.ConditionalOnEnabledHealthIndicator;
import org.springframework.boot.health.contributor.Health;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.context.annotation.Bean;

/** The {@link HealthReport} in Boot 4's types. */
@ConditionalOnClass(
        name = "org.springframework.boot.health.autoconfigure.contributor.ConditionalOnEnabledHealthIndicator")
public final class Boot4Health {
    Boot4Health() {}

    @Bean
    @ConditionalOnEnabledHealthIndicator("baton")
    @ConditionalOnMissingBean(name = "batonHealthIndicator")
    HealthIndicator batonHealthIndicator(SessionManager session, List<HealthPart> parts) {
        return () -> {
            HealthReport report = HealthReport.of(session, parts);
            return Health.status(report.status()).withDetails(report.details()).build();
        };
    }
}
