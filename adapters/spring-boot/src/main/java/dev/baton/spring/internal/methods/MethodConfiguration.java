package dev.baton.spring.internal.methods;

import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.autoconfigure.condition.SearchStrategy;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Role;

/** For a context that no {@code SpringApplication} made, where {@link PostProcessorInstaller} has not run. */
public final class MethodConfiguration {
    MethodConfiguration() {}

    @Bean(MethodPostProcessor.BEAN_NAME)
    @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
    @ConditionalOnMissingBean(search = SearchStrategy.CURRENT)
    static MethodPostProcessor batonMethodPostProcessor(ConfigurableApplicationContext context) {
        return new MethodPostProcessor(context);
    }
}
