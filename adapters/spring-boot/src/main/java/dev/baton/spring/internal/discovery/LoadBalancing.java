package dev.baton.spring.internal.discovery;

import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.cloud.loadbalancer.annotation.LoadBalancerClients;

/** Has Spring add {@link ServiceBalancing} to the context that it makes for each service that is called by name. */
@ConditionalOnClass(name = "org.springframework.cloud.loadbalancer.annotation.LoadBalancerClients")
@LoadBalancerClients(defaultConfiguration = ServiceBalancing.class)
final class LoadBalancing {}
