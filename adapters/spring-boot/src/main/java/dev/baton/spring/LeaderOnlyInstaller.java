package dev.baton.spring;

import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.beans.factory.support.BeanDefinitionRegistry;
import org.springframework.beans.factory.support.RootBeanDefinition;
import org.springframework.context.ApplicationContextInitializer;
import org.springframework.context.ConfigurableApplicationContext;

/** Adds the post-processor to every Boot application, so that {@link LeaderOnly} is not ignored where auto-configuration is off. */
final class LeaderOnlyInstaller implements ApplicationContextInitializer<ConfigurableApplicationContext> {
    @Override
    public void initialize(ConfigurableApplicationContext context) {
        if (context instanceof BeanDefinitionRegistry registry
                && !registry.containsBeanDefinition(LeaderOnlyPostProcessor.BEAN_NAME)) {
            RootBeanDefinition definition = new RootBeanDefinition(LeaderOnlyPostProcessor.class);
            definition.setRole(BeanDefinition.ROLE_INFRASTRUCTURE);
            definition.setLazyInit(false);
            registry.registerBeanDefinition(LeaderOnlyPostProcessor.BEAN_NAME, definition);
        }
    }
}
