package dev.baton.spring.internal.config;

import dev.baton.session.SessionManager;
import org.apache.curator.framework.CuratorFramework;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.beans.factory.config.ConfigurableBeanFactory;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.core.PriorityOrdered;

/**
 * Keeps Spring from closing a bean that is a session's own Curator client. That would close the session, perhaps before the
 * other beans that use it. The session closes the client in its turn. Thread-safe.
 */
final class CuratorKeepOpen implements BeanPostProcessor, PriorityOrdered {
    private final ConfigurableListableBeanFactory beans;

    CuratorKeepOpen(ConfigurableListableBeanFactory beans) {
        this.beans = beans;
    }

    @Override
    public int getOrder() {
        return LOWEST_PRECEDENCE;
    }

    /** Spring settles how to destroy a bean only after this. */
    @Override
    public Object postProcessBeforeInitialization(Object bean, String name) {
        if (bean instanceof CuratorFramework && isOfASession(bean) && beans.containsBeanDefinition(name)) {
            beans.getMergedBeanDefinition(name).setDestroyMethodName("");
        }
        return bean;
    }

    /** Looks only at the sessions that have been made, here or in a parent context. */
    private boolean isOfASession(Object curator) {
        for (BeanFactory each = beans;
                each instanceof ConfigurableBeanFactory factory;
                each = factory.getParentBeanFactory()) {
            for (String name : factory.getSingletonNames()) {
                if (factory.getSingleton(name) instanceof SessionManager session
                        && session.curator().equals(curator)) {
                    return true;
                }
            }
        }
        return false;
    }
}
