package dev.baton.spring.internal.config;

import dev.baton.session.InvalidInputException;
import dev.baton.session.SessionManager;
import dev.baton.spring.SessionCustomizer;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.Optional;
import org.apache.curator.framework.CuratorFramework;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Conditional;
import org.springframework.context.annotation.Lazy;
import org.springframework.context.annotation.Role;

/** The session, and the beans that go with it. */
@EnableConfigurationProperties(BatonProperties.class)
public final class SessionConfiguration {
    SessionConfiguration() {}

    @Bean
    @Conditional(EnabledCondition.Embedded.class)
    @Lazy(false)
    @ConditionalOnMissingBean
    static EmbeddedServer batonEmbeddedServer(BatonProperties properties, ConfigurableListableBeanFactory beans) {
        if (!beans.containsBeanDefinition("batonSessionManager")) {
            throw new InvalidInputException(
                    "baton.embedded.enabled is true, but the application has a SessionManager bean"
                            + " of its own, which would still connect elsewhere. Replace that with a SessionCustomizer");
        }
        return new EmbeddedServer(properties.embedded());
    }

    @Bean
    @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
    static CuratorKeepOpen batonCuratorKeepOpen(ConfigurableListableBeanFactory beans) {
        return new CuratorKeepOpen(beans);
    }

    /** Spring closes it after the beans that use it, and before the meter registry and the server, which were made first. */
    @Bean
    @ConditionalOnMissingBean
    SessionManager batonSessionManager(
            BatonProperties properties,
            Optional<EmbeddedServer> embedded,
            ObjectProvider<MeterRegistry> meters,
            ObjectProvider<SessionCustomizer> customizers)
            throws InterruptedException {
        SessionManager.Builder builder = Sessions.builder(
                properties, embedded.map(EmbeddedServer::connectString).orElse(null));
        meters.ifUnique(builder::meterRegistry);
        customizers.orderedStream().forEach(customizer -> customizer.customize(builder));
        return Sessions.open(builder, properties.connectTimeout());
    }

    @Bean
    @Conditional(EnabledCondition.Curator.class)
    @ConditionalOnMissingBean
    CuratorFramework batonCurator(SessionManager session) {
        return session.curator();
    }
}
