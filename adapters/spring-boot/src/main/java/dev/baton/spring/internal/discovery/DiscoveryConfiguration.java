package dev.baton.spring.internal.discovery;

import dev.baton.registry.RouteRegistry;
import dev.baton.spring.internal.config.BatonProperties;
import dev.baton.spring.internal.config.EnabledCondition;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.cloud.client.ConditionalOnDiscoveryEnabled;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Conditional;
import org.springframework.context.annotation.Import;

/** Joins the route table to as much of Spring Cloud as the application has. */
@ConditionalOnClass(name = "org.springframework.cloud.client.discovery.DiscoveryClient")
@ConditionalOnDiscoveryEnabled
@Conditional(EnabledCondition.Discovery.class)
@Import({ReactiveTableDiscoveryClient.class, LoadBalancing.class})
public final class DiscoveryConfiguration {
    DiscoveryConfiguration() {}

    @Bean
    ServiceTable batonServiceTable(ObjectProvider<RouteRegistry> registry, BatonProperties properties) {
        return new ServiceTable(registry::getObject, properties.discovery().timeout());
    }

    @Bean
    TableDiscoveryClient batonDiscoveryClient(ServiceTable table) {
        return new TableDiscoveryClient(table);
    }
}
