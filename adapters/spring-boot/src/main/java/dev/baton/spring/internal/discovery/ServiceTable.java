package dev.baton.spring.internal.discovery;

import dev.baton.registry.Endpoint;
import dev.baton.registry.RouteRegistry;
import dev.baton.registry.RouteTable;
import dev.baton.registry.ServiceDescriptor;
import dev.baton.registry.ServiceRoute;
import dev.baton.session.ClosedException;
import dev.baton.session.internal.runtime.Deadline;
import dev.baton.session.internal.runtime.Futures;
import dev.baton.session.internal.runtime.Threads;
import java.time.Duration;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.DisposableBean;
import org.springframework.cloud.client.DefaultServiceInstance;
import org.springframework.cloud.client.ServiceInstance;

/**
 * The route table in Spring Cloud's terms. It is loaded on first use, so an application that looks nothing up watches
 * nothing. From then on every answer comes from memory, with no cache in between. Thread-safe.
 */
final class ServiceTable implements DisposableBean {
    /** After other registries and configured instances, so that adding Baton changes no answer that they give. */
    static final int CLIENT_ORDER = 1_000;

    static final String DESCRIPTION = "Baton's route table";

    private record Converted(ServiceRoute route, List<ServiceInstance> instances) {}

    private final Supplier<RouteRegistry> registry;
    private final Duration timeout;
    private final Map<String, Converted> converted = new ConcurrentHashMap<>();
    private volatile @Nullable CompletableFuture<RouteTable> table;
    private boolean closed;

    ServiceTable(Supplier<RouteRegistry> registry, Duration timeout) {
        this.registry = registry;
        this.timeout = timeout;
    }

    /** Callers share one load, and the next after a failure starts another. They must not complete the result. */
    CompletableFuture<RouteTable> load() {
        CompletableFuture<RouteTable> known = table;
        return known == null || known.isCompletedExceptionally() ? startLoading(registry.get()) : known;
    }

    private synchronized CompletableFuture<RouteTable> startLoading(RouteRegistry from) {
        if (closed) {
            return CompletableFuture.failedFuture(new ClosedException("The application is closed"));
        }
        CompletableFuture<RouteTable> known = table;
        if (known != null && !known.isCompletedExceptionally()) {
            return known;
        }
        CompletableFuture<RouteTable> loading = new CompletableFuture<>();
        table = loading;
        Threads.named("discovery")
                .newThread(() -> {
                    try {
                        loading.complete(from.watchAll(timeout));
                    } catch (InterruptedException | RuntimeException e) {
                        loading.completeExceptionally(e);
                    }
                })
                .start();
        return loading;
    }

    /** The wait ends with the load's own timeout. */
    RouteTable awaitLoaded() {
        CompletableFuture<RouteTable> loading = load();
        Deadline.never().awaitUninterruptibly(loading);
        return Futures.valueOf(loading);
    }

    static List<String> services(RouteTable routes) {
        return routes.routes().stream().map(route -> route.descriptor().id()).toList();
    }

    /** Those that may be called: not draining, and with a weight. */
    @SuppressWarnings("ReferenceEquality") // A changed route is a new object.
    List<ServiceInstance> instances(RouteTable routes, String service) {
        ServiceRoute route = routes.route(service).orElse(null);
        if (route == null) {
            converted.remove(service);
            return List.of();
        }
        Converted known = converted.get(service);
        if (known == null || known.route() != route) {
            known = new Converted(
                    route,
                    route.endpoints().stream()
                            .filter(endpoint -> !endpoint.isDraining() && endpoint.weight() > 0)
                            .map(endpoint -> instance(route.descriptor(), endpoint))
                            .toList());
            converted.put(service, known);
        }
        return known.instances();
    }

    private static ServiceInstance instance(ServiceDescriptor service, Endpoint endpoint) {
        Map<String, String> metadata = new LinkedHashMap<>(service.metadata());
        metadata.putAll(endpoint.metadata());
        metadata.put("weight", Integer.toString(endpoint.weight()));
        // Spring puts the host into a URI as it is, and only the address has the brackets that IPv6 needs there.
        String host = endpoint.address().substring(0, endpoint.address().lastIndexOf(':'));
        return new DefaultServiceInstance(
                endpoint.id(),
                service.id(),
                host,
                endpoint.port(),
                endpoint.isSecure(),
                Collections.unmodifiableMap(metadata));
    }

    @Override
    public synchronized void destroy() {
        closed = true;
        if (table != null) {
            Futures.onDone(table, RouteTable::close, neverLoaded -> {});
        }
    }
}
