package dev.baton.spring.internal.locks;

import dev.baton.session.SessionManager;
import dev.baton.spring.internal.config.BatonProperties;
import dev.baton.spring.internal.config.PropertyChecks;
import dev.baton.spring.internal.methods.Kind;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;

/** The bean behind {@code Locked}. */
public final class LockConfiguration {
    LockConfiguration() {}

    @Bean(Kind.LOCKS)
    MethodLocks batonLocks(SessionManager session, BatonProperties properties, ApplicationContext context) {
        return new MethodLocks(
                session,
                PropertyChecks.path("baton.paths.locks", properties.paths().locks()),
                context);
    }
}
