package dev.baton.spring.internal.election;

import dev.baton.session.SessionManager;
import dev.baton.spring.internal.config.BatonProperties;
import dev.baton.spring.internal.methods.Kind;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Lazy;

/** The bean behind {@code LeaderOnly} and {@code Elections}. */
public final class ElectionConfiguration {
    ElectionConfiguration() {}

    @Bean(Kind.ELECTIONS)
    @Lazy(false)
    Candidacies batonElections(SessionManager session, BatonProperties properties, ApplicationContext context) {
        return new Candidacies(session, properties.election(), context);
    }
}
