package dev.baton.spring.internal.discovery;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.springframework.beans.factory.BeanFactoryUtils;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.cloud.client.ServiceInstance;
import org.springframework.cloud.client.discovery.DiscoveryClient;
import org.springframework.cloud.client.discovery.ReactiveDiscoveryClient;
import org.springframework.cloud.client.discovery.composite.CompositeDiscoveryClient;
import org.springframework.cloud.client.discovery.composite.reactive.ReactiveCompositeDiscoveryClient;
import org.springframework.cloud.client.discovery.simple.SimpleDiscoveryClient;
import org.springframework.cloud.client.discovery.simple.reactive.SimpleReactiveDiscoveryClient;
import org.springframework.cloud.loadbalancer.core.ServiceInstanceListSupplier;
import org.springframework.cloud.loadbalancer.core.ServiceInstanceListSupplierBuilder;
import org.springframework.cloud.loadbalancer.support.LoadBalancerClientFactory;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Condition;
import org.springframework.context.annotation.ConditionContext;
import org.springframework.context.annotation.Conditional;
import org.springframework.core.env.Environment;
import org.springframework.core.type.AnnotatedTypeMetadata;
import reactor.core.publisher.Flux;

/**
 * Gives one service's load balancer its instances straight from the route table. Spring's own supplier caches them, and so
 * goes on calling an instance for half a minute after it was drained.
 */
final class ServiceBalancing {
    private static final String CONFIGURATION = "spring.cloud.loadbalancer.configurations";

    /** Spring's ways of choosing among instances that keep no list of their own. For any other, its own supplier stays. */
    private static final Map<String, UnaryOperator<ServiceInstanceListSupplierBuilder>> CONFIGURATIONS = Map.of(
            "default", UnaryOperator.identity(),
            "weighted", ServiceInstanceListSupplierBuilder::withWeighted,
            "zone-preference", ServiceInstanceListSupplierBuilder::withZonePreference,
            "subset", ServiceInstanceListSupplierBuilder::withSubset,
            "same-instance-preference", ServiceInstanceListSupplierBuilder::withSameInstancePreference,
            "request-based-sticky-session", ServiceInstanceListSupplierBuilder::withRequestBasedStickySession);

    @Bean
    @ConditionalOnMissingBean
    @Conditional(Applies.class)
    ServiceInstanceListSupplier batonServiceInstanceListSupplier(
            ReactiveTableDiscoveryClient client, ConfigurableApplicationContext context) {
        Environment environment = context.getEnvironment();
        return requireNonNull(CONFIGURATIONS.get(configurationOf(environment)))
                .apply(ServiceInstanceListSupplier.builder()
                        .withBase(new TableSupplier(client, serviceOf(environment))))
                .build(context);
    }

    private static String serviceOf(Environment environment) {
        return environment.getRequiredProperty(LoadBalancerClientFactory.PROPERTY_NAME);
    }

    private static String configurationOf(Environment environment) {
        String own = "spring.cloud.loadbalancer.clients." + serviceOf(environment) + ".configurations";
        return environment
                .getProperty(own, environment.getProperty(CONFIGURATION, "default"))
                .toLowerCase(Locale.ROOT);
    }

    private record TableSupplier(ReactiveTableDiscoveryClient client, String service)
            implements ServiceInstanceListSupplier {
        @Override
        public String getServiceId() {
            return service;
        }

        @Override
        public Flux<List<ServiceInstance>> get() {
            return client.instances(service).flux();
        }
    }

    /** Unless told to, Baton does not take over a service that the application may be finding elsewhere. */
    static final class Applies implements Condition {
        @Override
        public boolean matches(ConditionContext context, AnnotatedTypeMetadata annotated) {
            Environment environment = context.getEnvironment();
            ListableBeanFactory beans = requireNonNull(context.getBeanFactory());
            return CONFIGURATIONS.containsKey(configurationOf(environment))
                    && Binder.get(environment)
                            .bind("baton.discovery.enabled", Boolean.class)
                            .orElseGet(() -> Stream.of(DiscoveryClient.class, ReactiveDiscoveryClient.class)
                                    .flatMap(type ->
                                            BeanFactoryUtils.beansOfTypeIncludingAncestors(beans, type)
                                                    .values()
                                                    .stream())
                                    .noneMatch(client -> mayKnow(client, serviceOf(environment))));
        }

        private static boolean mayKnow(Object client, String service) {
            if (client instanceof SimpleDiscoveryClient configured) {
                return !configured.getInstances(service).isEmpty();
            }
            // The reactive simple client reads the same properties as the other, and composites only pass questions on.
            return !(client instanceof TableDiscoveryClient
                    || client instanceof ReactiveTableDiscoveryClient
                    || client instanceof SimpleReactiveDiscoveryClient
                    || client instanceof CompositeDiscoveryClient
                    || client instanceof ReactiveCompositeDiscoveryClient);
        }
    }
}
