package dev.baton.benchmarks;

import dev.baton.registry.Endpoint;
import dev.baton.registry.Registration;
import dev.baton.registry.RouteRegistry;
import dev.baton.registry.ServiceDescriptor;
import dev.baton.registry.ServiceRoute;
import dev.baton.session.SessionManager;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.curator.framework.CuratorFramework;
import org.apache.curator.x.discovery.ServiceDiscovery;
import org.apache.curator.x.discovery.ServiceDiscoveryBuilder;

/** Instances that real Baton providers keep registered, in services of equal size. */
final class Fleet {
    /** Well within what one session may own. */
    private static final int INSTANCES_PER_SESSION = 2_500;

    private final String base;
    private final List<String> services;
    private final int size;

    private Fleet(String base, List<String> services, int size) {
        this.base = base;
        this.services = services;
        this.size = size;
    }

    /** The instances last as long as the round. */
    static Fleet register(Round round, int serviceCount, int size) throws InterruptedException {
        List<String> services =
                IntStream.range(0, serviceCount).mapToObj(i -> "service-" + i).toList();
        Fleet fleet = new Fleet(round.path() + "/services", services, size);
        for (int from = 0; from < size; from += INSTANCES_PER_SESSION) {
            List<ServiceRoute> routes = IntStream.range(from, Math.min(size, from + INSTANCES_PER_SESSION))
                    .mapToObj(i -> ServiceRoute.of(
                            ServiceDescriptor.of(services.get(i % serviceCount)),
                            List.of(Endpoint.of("host-" + i, 8080).withMetadata("zone", "eu-west"))))
                    .toList();
            fleet.registry(round.session()).setRoutes(routes, Round.TIMEOUT);
        }
        return fleet;
    }

    int size() {
        return size;
    }

    String firstService() {
        return services.get(0);
    }

    RouteRegistry registry(SessionManager session) {
        return RouteRegistry.of(session, base);
    }

    /** Curator's view of the fleet, on a new session of the round. */
    ServiceDiscovery<Void> discovery(Round round) throws Exception {
        return discovery(round, round.curator());
    }

    ServiceDiscovery<Void> discovery(Round round, CuratorFramework curator) throws Exception {
        ServiceDiscovery<Void> discovery = round.closing(ServiceDiscoveryBuilder.builder(Void.class)
                .client(curator)
                .basePath(base)
                .build());
        discovery.start();
        return discovery;
    }

    /** One more instance of the first service, for a workload to change. */
    Registration extra(SessionManager session) throws InterruptedException {
        return registry(session)
                .register(ServiceDescriptor.of(firstService()), Endpoint.of("extra", 8080), Round.TIMEOUT);
    }
}
