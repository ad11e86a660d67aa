package dev.baton.spring.internal.methods;

import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.beans.factory.support.BeanDefinitionRegistry;
import org.springframework.beans.factory.support.RootBeanDefinition;
import org.springframework.context.ApplicationContextInitializer;
import org.springframework.context.ConfigurableApplicationContext;

/** Adds the post-processor to every Boot application, so that no annotation is ignored where auto-configuration is off. */
final class PostProcessorInstaller implements ApplicationContextInitializer<ConfigurableApplicationContext> {
    @Override
    public void initialize(ConfigurableApplicationContext context) {
        if (context instanceof BeanDefinitionRegistry registry
                && !registry.containsBeanDefinition(MethodPostProcessor.BEAN_NAME)) {
            RootBeanDefinition definition = new RootBeanDefinition(MethodPostProcessor.class);
            definition.setRole(BeanDefinition.ROLE_INFRASTRUCTURE);
            definition.setLazyInit(false);
            registry.registerBeanDefinition(MethodPostProcessor.BEAN_NAME, definition);
        }
    }
}
