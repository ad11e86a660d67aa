package dev.baton.registry.internal.provider;

import dev.baton.registry.Registration;
import dev.baton.registry.internal.RegistryMeters;
import dev.baton.registry.internal.model.Instance;
import dev.baton.registry.internal.model.RegistryOptions;
import dev.baton.session.internal.client.Core;
import dev.baton.session.internal.runtime.Futures;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** The registrations that were made through one registry object. On the loop. */
public final class Providers {
    final Core core;
    final RegistryOptions options;
    final RegistryMeters meters;
    /** Includes those whose removal is still under way. */
    private final Set<Provider> running = new LinkedHashSet<>();
    /** The last set's providers, remembered so that repeating the call does not take a superseded id back. */
    private Map<Instance.Key, Provider> lastSet = Map.of();

    public Providers(Core core, RegistryOptions options, RegistryMeters meters) {
        this.core = core;
        this.options = options;
        this.meters = meters;
    }

    public void start(Provider provider, CompletableFuture<Void> done) {
        running.add(provider);
        Futures.onDone(provider.callers().ended, () -> running.remove(provider));
        provider.start(done);
    }

    /** Additions go first, so that readers seldom see a service empty on the way. */
    public void setAll(Map<Instance.Key, Instance> wanted, CompletableFuture<Void> done) {
        Map<Instance.Key, Provider> kept = new LinkedHashMap<>();
        for (Provider provider : running) {
            if (provider.isWanted() && wanted.containsKey(provider.intent().key())) {
                kept.put(provider.intent().key(), provider);
            }
        }
        List<Provider> surplus = new ArrayList<>(running);
        surplus.removeIf(provider -> provider.equals(kept.get(provider.intent().key())));
        List<CompletableFuture<Void>> parts = new ArrayList<>();
        wanted.forEach((key, instance) -> kept.put(key, set(kept.get(key), instance, newPart(parts))));
        lastSet = kept;
        surplus.forEach(provider -> provider.remove(newPart(parts)));
        Futures.onDone(Futures.allOf(parts), all -> done.complete(null), done::completeExceptionally);
        // A caller that gives up must not leave its waits behind.
        Futures.onDone(done, () -> parts.forEach(part -> part.cancel(false)));
    }

    private Provider set(@Nullable Provider existing, Instance instance, CompletableFuture<Void> done) {
        if (existing != null) {
            long millis = core.loop().wallMillis();
            existing.change(now -> now.with(instance.descriptor(), instance.endpoint(), millis), done);
            return existing;
        }
        Provider provider = new Provider(this, instance.descriptor(), instance.endpoint());
        Provider earlier = lastSet.get(instance.key());
        if (earlier != null && earlier.state() == Registration.State.SUPERSEDED) {
            provider.rankAs(earlier);
        }
        start(provider, done);
        return provider;
    }

    private static CompletableFuture<Void> newPart(List<CompletableFuture<Void>> parts) {
        CompletableFuture<Void> part = new CompletableFuture<>();
        parts.add(part);
        return part;
    }
}
