package dev.baton.integration.torture;

import dev.baton.integration.torture.Event.Saw;
import dev.baton.integration.torture.Event.Showed;
import dev.baton.integration.torture.Event.Wanted;
import dev.baton.registry.Endpoint;
import dev.baton.registry.Registration;
import dev.baton.registry.RouteDelta;
import dev.baton.registry.RouteRegistry;
import dev.baton.registry.RouteReplica;
import dev.baton.registry.RouteTable;
import dev.baton.registry.Routes;
import dev.baton.registry.ServiceDescriptor;
import dev.baton.registry.ServiceRoute;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * A provider of a few instances, a table of all services, a table of one, and a replica. A client that is started in
 * place of a killed one uses the same instance ids, and so takes them over.
 */
final class RouteWork implements Work {
    static final String RECIPE = "registry";
    static final int VIEWS = 3;

    private static final String WATCHED = "service-0";
    private static final String REVISION = "revision";

    private record View(String name, String scope, Routes routes, Map<String, Long> seen) {}

    private final Context context;
    private final RouteRegistry registry;
    private final RouteReplica replica = RouteReplica.empty();
    private final List<View> views = new ArrayList<>();
    private final Map<String, Registration> registrations = new HashMap<>();
    private final Map<String, Long> wanted = new TreeMap<>();
    private RouteTable all;
    private RouteTable one;

    RouteWork(Context context) {
        this.context = context;
        // The log is so short that the replica needs a full snapshot now and then.
        this.registry = RouteRegistry.builder(context.session(), context.path(RECIPE) + "/services")
                .changeLog(Duration.ofMinutes(1), 4)
                .build();
    }

    @Override
    public boolean step() throws Exception {
        context.rest(1000);
        if (all == null) {
            all = registry.watchAll(context.timeout());
            addView("table", "", all);
            addView("replica", "", replica);
        }
        if (one == null) {
            one = registry.watch(List.of(WATCHED), context.timeout());
            addView("table of one", WATCHED + "/", one);
        }
        look();
        // The higher services change seldom, so that no later change hides one that a reader missed.
        change("service-" + Integer.numberOfTrailingZeros(context.random().nextInt() | 1 << 6));
        return true;
    }

    /** What this provider wants and what each view shows. Only after the last step. */
    List<Event> readings() {
        look();
        List<Event> readings = new ArrayList<>(List.of(new Wanted(context.process(), wanted)));
        views.forEach(view -> readings.add(new Showed(view.name(), view.scope(), revisions(view.routes()))));
        return readings;
    }

    void close() {
        registrations.values().forEach(Registration::close);
        all.close();
        one.close();
    }

    private void change(String service) throws InterruptedException {
        long revision = System.nanoTime();
        Endpoint endpoint = Endpoint.of("host", 8000 + context.slot()).withMetadata(REVISION, Long.toString(revision));
        String instance = service + "/" + endpoint.id();
        Registration registration = registrations.get(instance);
        if (registration == null) {
            registrations.put(instance, registry.register(ServiceDescriptor.of(service), endpoint, context.timeout()));
            wanted.put(instance, revision);
        } else if (context.oneIn(4)) {
            wanted.remove(instance);
            registrations.remove(instance).close();
        } else {
            // An update that times out stays wanted.
            wanted.put(instance, revision);
            registration.update(endpoint, context.timeout());
        }
    }

    private void look() {
        RouteDelta delta =
                RouteDelta.fromJson(all.changesSince(replica.cursor()).toJson());
        if (!replica.apply(delta)) {
            context.journal().problem("The replica refused " + delta);
        }
        for (View view : views) {
            revisions(view.routes()).forEach((instance, revision) -> {
                if (!revision.equals(view.seen().put(instance, revision))) {
                    context.journal().add(new Saw(view.name(), instance, revision));
                }
            });
        }
    }

    private void addView(String name, String scope, Routes routes) {
        views.add(new View(context.process() + " " + name, scope, routes, new HashMap<>()));
    }

    private static Map<String, Long> revisions(Routes routes) {
        Map<String, Long> revisions = new TreeMap<>();
        for (ServiceRoute route : routes.routes()) {
            for (Endpoint endpoint : route.endpoints()) {
                revisions.put(
                        route.descriptor().id() + "/" + endpoint.id(),
                        Long.parseLong(endpoint.metadata().get(REVISION)));
            }
        }
        return revisions;
    }
}
