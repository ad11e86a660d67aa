package dev.baton.spring.internal.discovery;

import dev.baton.registry.RouteTable;
import java.util.List;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.cloud.client.ServiceInstance;
import org.springframework.cloud.client.discovery.ReactiveDiscoveryClient;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** Answers from the route table, and never blocks. */
@ConditionalOnClass(name = "reactor.core.publisher.Flux")
record ReactiveTableDiscoveryClient(ServiceTable table) implements ReactiveDiscoveryClient {
    @Override
    public String description() {
        return ServiceTable.DESCRIPTION;
    }

    @Override
    public int getOrder() {
        return ServiceTable.CLIENT_ORDER;
    }

    @Override
    public Flux<ServiceInstance> getInstances(String service) {
        return instances(service).flatMapIterable(instances -> instances);
    }

    @Override
    public Flux<String> getServices() {
        return routes().flatMapIterable(ServiceTable::services);
    }

    Mono<List<ServiceInstance>> instances(String service) {
        return routes().map(routes -> table.instances(routes, service));
    }

    private Mono<RouteTable> routes() {
        // The load is shared, so one subscriber's cancelling must not reach it.
        return Mono.fromFuture(table::load, true);
    }
}
