package dev.baton.spring.internal.health;

import dev.baton.session.SessionManager;
import java.util.List;
import org.springframework.boot.actuate.autoconfigure.health.ConditionalOnEnabledHealthIndicator;
import org.springframework.boot.actuate.health.Health;
import org.springframework.boot.actuate.health.HealthIndicator;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.context.annotation.Bean;

/** The {@link HealthReport} in Boot 3's types. */
@ConditionalOnClass(name = "org.springframework.boot.actuate.autoconfigure.health.ConditionalOnEnabledHealthIndicator")
public final class Boot3Health {
    Boot3Health() {}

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
