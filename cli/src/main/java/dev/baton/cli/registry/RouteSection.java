package dev.baton.cli.registry;

import static java.util.Objects.requireNonNullElse;

import dev.baton.cli.common.StatusSection;
import dev.baton.cli.common.Table;
import dev.baton.cli.common.VisitedNode;
import dev.baton.registry.Endpoint;
import dev.baton.registry.RouteRegistry;
import dev.baton.registry.ServiceDescriptor;
import dev.baton.registry.ServiceRoute;
import dev.baton.session.internal.wire.Paths;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The routes in a status. */
public final class RouteSection extends StatusSection<RouteSection.Route> {
    /** It has no field for the access token. */
    record Route(
            String registry,
            String service,
            @Nullable String routePath,
            Map<String, String> metadata,
            List<Instance> endpoints) {
        static Route of(String registry, ServiceRoute route) {
            ServiceDescriptor service = route.descriptor();
            return new Route(
                    registry,
                    service.id(),
                    service.routePath().orElse(null),
                    service.metadata(),
                    route.endpoints().stream().map(Instance::of).toList());
        }
    }

    record Instance(
            String id,
            String address,
            String host,
            int port,
            boolean secure,
            int weight,
            boolean draining,
            Map<String, String> metadata) {
        static Instance of(Endpoint at) {
            return new Instance(
                    at.id(),
                    at.address(),
                    at.host(),
                    at.port(),
                    at.isSecure(),
                    at.weight(),
                    at.isDraining(),
                    at.metadata());
        }
    }

    private final String searchRoot;
    private final Set<String> triedAsRegistry = new HashSet<>();

    public RouteSection(String searchRoot) {
        super("routes");
        this.searchRoot = searchRoot;
    }

    /** A leaf with JSON may be an instance. Its registry would be two levels up, and only that can tell for sure. */
    @Override
    public boolean visit(VisitedNode node) throws InterruptedException {
        if (!node.children().isEmpty() || !node.hasData() || node.content().data()[0] != '{') {
            return false;
        }
        String service = Paths.parent(node.path());
        String base = Paths.parent(service);
        if (!base.equals("/") && triedAsRegistry.add(base)) {
            // A search that starts at a service, or at one of its instances, shows that service alone.
            boolean wholeRegistry = base.length() >= searchRoot.length();
            RouteRegistry.of(node.session(), base).list(node.timeLeft()).stream()
                    .filter(route -> wholeRegistry || route.descriptor().id().equals(Paths.name(service)))
                    .forEach(route -> entries.add(Route.of(base, route)));
        }
        return false;
    }

    @Override
    public boolean showsAllOf(String path) {
        return entries.stream().anyMatch(route -> route.registry().equals(path));
    }

    @Override
    public Table table() {
        Table table =
                new Table("Routes", "Registry", "Service", "State", "Address", "Instance", "Weight", "Route path");
        for (Route route : entries) {
            String routePath = requireNonNullElse(route.routePath(), "-");
            for (Instance at : route.endpoints()) {
                String state = at.draining() ? "draining" : "registered";
                String address = at.address() + (at.secure() ? " (TLS)" : "");
                table.add(route.registry(), route.service(), state, address, at.id(), at.weight(), routePath);
            }
        }
        return table;
    }
}
