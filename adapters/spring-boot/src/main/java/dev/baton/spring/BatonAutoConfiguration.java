package dev.baton.spring;

import dev.baton.registry.RouteRegistry;
import dev.baton.session.SessionManager;
import dev.baton.spring.internal.background.BackgroundConfiguration;
import dev.baton.spring.internal.config.EnabledCondition;
import dev.baton.spring.internal.config.SessionConfiguration;
import dev.baton.spring.internal.discovery.DiscoveryConfiguration;
import dev.baton.spring.internal.election.ElectionConfiguration;
import dev.baton.spring.internal.health.Boot3Health;
import dev.baton.spring.internal.health.Boot4Health;
import dev.baton.spring.internal.locks.LockConfiguration;
import dev.baton.spring.internal.methods.MethodConfiguration;
import dev.baton.spring.internal.queues.QueueConfiguration;
import dev.baton.spring.internal.routes.RouteConfiguration;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.context.annotation.Conditional;
import org.springframework.context.annotation.Import;

/**
 * Makes a {@link SessionManager} and a {@link RouteRegistry} from the {@code baton.*} properties unless the application
 * has its own, and on top of them {@link Elections}, {@link Queues}, what the annotations need, the application's route,
 * discovery and a health indicator.
 *
 * <p>Public only so that it can be named in exclusions and orderings.
 */
@AutoConfiguration(beforeName = "org.springframework.cloud.zookeeper.ZookeeperAutoConfiguration")
@Conditional(EnabledCondition.Baton.class)
@Import({
    MethodConfiguration.class,
    SessionConfiguration.class,
    LockConfiguration.class,
    ElectionConfiguration.class,
    QueueConfiguration.class,
    BackgroundConfiguration.class,
    RouteConfiguration.class,
    DiscoveryConfiguration.class,
    Boot3Health.class,
    Boot4Health.class
})
public final class BatonAutoConfiguration {
    BatonAutoConfiguration() {}
}
