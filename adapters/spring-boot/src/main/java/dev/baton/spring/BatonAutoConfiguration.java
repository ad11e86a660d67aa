package dev.baton.spring;

import dev.baton.registry.RouteRegistry;
import dev.baton.session.SessionManager;
import io.micrometer.core.instrument.MeterRegistry;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.autoconfigure.condition.SearchStrategy;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.context.ApplicationEventPublisher;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Conditional;
import org.springframework.context.annotation.Import;
import org.springframework.context.annotation.Lazy;
import org.springframework.context.annotation.Role;
import org.springframework.core.env.Environment;

/**
 * Makes a {@link SessionManager} and a {@link RouteRegistry} from the {@code baton.*} properties unless the application
 * has its own, and {@link Elections}, the application's route and a health indicator on top of them.
 *
 * <p>Public only so that it can be named in exclusions and orderings.
 */
@AutoConfiguration
@Conditional(EnabledCondition.Baton.class)
@EnableConfigurationProperties(BatonProperties.class)
@Import({Boot3Health.class, Boot4Health.class})
public final class BatonAutoConfiguration {
    BatonAutoConfiguration() {}

    /** For a context that no {@code SpringApplication} made, where {@link LeaderOnlyInstaller} has not run. */
    @Bean(LeaderOnlyPostProcessor.BEAN_NAME)
    @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
    @ConditionalOnMissingBean(search = SearchStrategy.CURRENT)
    static LeaderOnlyPostProcessor batonLeaderOnlyPostProcessor(ConfigurableApplicationContext context) {
        return new LeaderOnlyPostProcessor(context);
    }

    /** Spring closes it after the beans that use it, and before the meter registry, which was made first. */
    @Bean
    @ConditionalOnMissingBean
    SessionManager batonSessionManager(
            BatonProperties properties,
            ObjectProvider<MeterRegistry> meters,
            ObjectProvider<SessionCustomizer> customizers)
            throws InterruptedException {
        SessionManager.Builder builder = Sessions.builder(properties);
        meters.ifUnique(builder::meterRegistry);
        customizers.orderedStream().forEach(customizer -> customizer.customize(builder));
        return Sessions.open(builder, properties.connectTimeout());
    }

    @Bean
    @Lazy(false)
    Candidacies batonElections(
            SessionManager session,
            BatonProperties properties,
            LeaderOnlyPostProcessor postProcessor,
            ApplicationEventPublisher events) {
        return new Candidacies(session, properties.election(), postProcessor, events);
    }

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
    RouteLifecycle batonRoute(RouteRegistry registry, BatonProperties properties, Environment environment) {
        return new RouteLifecycle(registry, new OwnRoute(properties.route(), environment));
    }
}
