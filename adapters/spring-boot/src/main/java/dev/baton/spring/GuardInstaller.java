package dev.baton.spring;

import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.beans.factory.support.BeanDefinitionRegistry;
import org.springframework.beans.factory.support.RootBeanDefinition;
import org.springframework.context.ApplicationContextInitializer;
import org.springframework.context.ConfigurableApplicationContext;

/** Adds the guard to every Boot application, so that {@link LeaderOnly} is not ignored where auto-configuration is off. */
final class GuardInstaller implements ApplicationContextInitializer<ConfigurableApplicationContext> {
    @Override
    public void initialize(ConfigurableApplicationContext context) {
        if (context instanceof BeanDefinitionRegistry registry
                && !registry.containsBeanDefinition(LeaderOnlyGuard.BEAN_NAME)) {
            RootBeanDefinition guard = new RootBeanDefinition(LeaderOnlyGuard.class);
            guard.setRole(BeanDefinition.ROLE_INFRASTRUCTURE);
            guard.setLazyInit(false);
            registry.registerBeanDefinition(LeaderOnlyGuard.BEAN_NAME, guard);
        }
    }
}
