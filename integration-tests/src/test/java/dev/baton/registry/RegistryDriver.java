package dev.baton.registry;

import dev.baton.registry.internal.BlockingWaits;
import dev.baton.registry.internal.provider.Provider;
import dev.baton.registry.internal.table.LiveRouteTable;
import dev.baton.session.internal.client.Core;
import dev.baton.session.internal.runtime.Futures;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/** The registry's entry points that do not block, for the simulation. Their futures complete on the loop. */
public final class RegistryDriver {
    private final Core core;
    private final Provider provider;

    /** One provider, not yet started. */
    public RegistryDriver(Core core, RouteRegistry registry, String service, Endpoint endpoint) {
        this.core = core;
        this.provider = registry.newProvider(ServiceDescriptor.of(service), endpoint);
    }

    /** A table that starts loading. The services are null for all. */
    public static RouteTable watch(RouteRegistry registry, List<String> services, Consumer<RouteTable> onLoaded) {
        LiveRouteTable table = registry.newTable(services);
        Futures.onDone(table.open(), loaded -> onLoaded.accept(table), closed -> {});
        return table;
    }

    public CompletableFuture<Void> register(RouteRegistry registry) {
        return registry.start(provider);
    }

    public CompletableFuture<Void> update(Endpoint endpoint) {
        return BlockingWaits.onLoop(
                core, done -> provider.change(now -> now.with(now.descriptor(), endpoint, 0), done));
    }

    public CompletableFuture<Void> deregister() {
        return BlockingWaits.onLoop(core, provider::remove);
    }

    public Registration.State state() {
        return provider.state();
    }
}
