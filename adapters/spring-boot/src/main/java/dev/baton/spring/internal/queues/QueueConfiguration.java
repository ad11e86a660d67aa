package dev.baton.spring.internal.queues;

import dev.baton.session.SessionManager;
import dev.baton.spring.internal.config.BatonProperties;
import java.util.Optional;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.context.annotation.Lazy;

/** The bean behind {@code Queues}, and the Redis store for an application that has {@code baton-redis}. */
@Import(RedisQueues.class)
public final class QueueConfiguration {
    QueueConfiguration() {}

    @Bean
    @Lazy(false)
    NamedQueues batonQueues(
            SessionManager session,
            BatonProperties properties,
            Optional<QueueStore> redis,
            ApplicationContext context) {
        QueueProperties queues = new QueueProperties(properties, context.getEnvironment());
        return new NamedQueues(session, redis.orElse(null), queues, context);
    }
}
