package dev.baton.spring.internal.discovery;

import java.util.List;
import org.springframework.cloud.client.ServiceInstance;
import org.springframework.cloud.client.discovery.DiscoveryClient;

/** Answers from the route table, and waits only for its first load. */
record TableDiscoveryClient(ServiceTable table) implements DiscoveryClient {
    @Override
    public String description() {
        return ServiceTable.DESCRIPTION;
    }

    @Override
    public int getOrder() {
        return ServiceTable.CLIENT_ORDER;
    }

    @Override
    public List<ServiceInstance> getInstances(String service) {
        return table.instances(table.awaitLoaded(), service);
    }

    @Override
    public List<String> getServices() {
        return ServiceTable.services(table.awaitLoaded());
    }
}
