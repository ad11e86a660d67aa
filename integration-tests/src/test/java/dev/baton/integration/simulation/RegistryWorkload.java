package dev.baton.integration.simulation;

import dev.baton.registry.Endpoint;
import dev.baton.registry.Lifetime;
import dev.baton.registry.Registration;
import dev.baton.registry.RegistryDriver;
import dev.baton.registry.RouteDelta;
import dev.baton.registry.RouteRegistry;
import dev.baton.registry.RouteReplica;
import dev.baton.registry.RouteTable;
import dev.baton.session.ClosedException;
import dev.baton.session.OutcomeUnknownException;
import dev.baton.session.WriteConflictException;
import dev.baton.session.internal.runtime.Futures;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

/** Providers who register, update, leave and take each other's ids, and readers with tables and delta replicas. */
final class RegistryWorkload implements Workload {
    private static final String BASE = "/services";
    private static final List<String> SERVICES = List.of("orders", "stock");
    private static final List<Class<? extends Throwable>> POSSIBLE =
            List.of(ClosedException.class, WriteConflictException.class, OutcomeUnknownException.class);

    private final Stage stage;
    private final World world;
    private final RouteChecker checker;
    private final boolean ephemeral;
    private final Lifetime lifetime;
    private final List<Offer> offers = new ArrayList<>();
    private final List<Caller> callers = new ArrayList<>();

    RegistryWorkload(Stage stage) {
        this.stage = stage;
        this.world = stage.world;
        this.checker = new RouteChecker(world, BASE, stage.plan.onlyBlips());
        this.ephemeral = world.chance(0.8);
        Lifetime ttl = Lifetime.ttl(Duration.ofNanos(stage.plan.timeout()));
        this.lifetime = ephemeral ? Lifetime.session() : world.pick(List.of(Lifetime.permanent(), ttl));
        stage.ensemble.onCommit(checker::committed);
    }

    @Override
    public void start(Client client) {
        boolean keepsVanished = world.chance(0.2);
        RouteRegistry registry = RouteRegistry.builder(client, BASE)
                .lifetime(lifetime)
                .keepVanishedEndpoints(Duration.ofNanos(keepsVanished ? stage.plan.timeout() / 2 : 0))
                .changeLog(Duration.ofNanos(stage.plan.timeout()), world.pick(List.of(2, 100)))
                .build();
        for (int i = world.between(1, stage.plan.scenario().usersPerClient()); i > 0; i--) {
            // A process that is started again takes over from its earlier self.
            String id = world.chance(0.2) ? "contested" : "slot" + client.slot + "-" + i;
            Offer offer = new Offer(client, registry, SERVICES.get(id.hashCode() & 1), id);
            offers.add(offer);
            client.host.after(stage.userTime(), offer::register);
        }
        if (world.chance(0.7)) {
            callers.add(new Caller(client, registry, keepsVanished));
        }
    }

    @Override
    public void editByHand() {
        stage.outsider.meddle(world.chance(0.6) ? BASE : BASE + "-baton");
    }

    @Override
    public Optional<String> owed() {
        return Stream.concat(
                        offers.stream().filter(offer -> offer.client.isUp()).map(Offer::owed),
                        callers.stream().filter(caller -> caller.client.isUp()).map(Caller::owed))
                .flatMap(Optional::stream)
                .findFirst();
    }

    @Override
    public void stop() {
        offers.forEach(offer -> offer.client.host.soon(offer::deregister));
        callers.forEach(caller -> caller.client.host.soon(caller.table::close));
    }

    /** Instances that outlast sessions also outlast processes that did not remove them. */
    @Override
    public boolean keeps(String path) {
        return !ephemeral && offers.stream().anyMatch(offer -> !offer.client.isUp() && path.equals(offer.instance));
    }

    /** One instance id of one process, through any number of registrations. */
    private final class Offer {
        final Client client;
        final String instance;
        private final RouteRegistry registry;
        private final String service;
        private final String id;
        private RegistryDriver provider;
        private RouteChecker.Author author;
        private int unanswered;

        Offer(Client client, RouteRegistry registry, String service, String id) {
            this.client = client;
            this.registry = registry;
            this.service = service;
            this.id = id;
            this.instance = BASE + "/" + service + "/" + id;
        }

        void register() {
            if (client.isUp()) {
                author = new RouteChecker.Author(instance);
                provider = new RegistryDriver(client.core(), registry, service, nextEndpoint());
                expectStored(provider.register(registry));
                later();
            }
        }

        private Endpoint nextEndpoint() {
            return Endpoint.of("host", 8080)
                    .withId(id)
                    .withDraining(world.chance(0.1))
                    .withMetadata(RouteChecker.EDITION, Integer.toString(checker.nextEdition(author)));
        }

        private void later() {
            client.host.after(stage.userTime() + (world.chance(0.5) ? 0 : world.upTo(stage.plan.timeout())), () -> {
                if (stage.isCalm() || !client.isUp()) {
                    return;
                }
                if (author.leaving) {
                    register();
                    return;
                }
                if (world.chance(0.3)) {
                    deregister();
                } else {
                    expectStored(provider.update(nextEndpoint()));
                }
                later();
            });
        }

        void deregister() {
            if (provider != null && !author.leaving) {
                RouteChecker.Author leaver = author;
                leaver.leaving = true;
                expect(provider.deregister(), () -> checker.removalConfirmed(leaver));
            }
        }

        private void expectStored(CompletableFuture<Void> call) {
            RouteChecker.Author asker = author;
            int edition = asker.wanted;
            expect(call, () -> checker.confirmed(asker, edition));
        }

        private void expect(CompletableFuture<Void> call, Runnable onDone) {
            unanswered++;
            Futures.onDone(
                    call, done -> onDone.run(), error -> stage.failed("A change to " + instance, error, POSSIBLE));
            Futures.onDone(call, () -> unanswered--);
        }

        Optional<String> owed() {
            if (provider == null || unanswered > 0) {
                return Optional.of("A change to " + instance + " by " + client + " has no answer");
            }
            Registration.State state = provider.state();
            if (state == Registration.State.SUPERSEDED) {
                checker.superseded(author);
                return Optional.empty();
            }
            return author.leaving
                            || (state == Registration.State.REGISTERED && checker.stored(instance) == author.wanted)
                    ? Optional.empty()
                    : Optional.of(instance + " of " + client + " is " + state + " at edition "
                            + checker.stored(instance) + ", not " + author.wanted);
        }
    }

    /** A table, its listener, and a replica that polls it over a network that loses answers. */
    private final class Caller {
        final Client client;
        final RouteTable table;
        private final List<String> services;
        private final RouteChecker.View view;
        private final RouteReplica replica = RouteReplica.empty();

        Caller(Client client, RouteRegistry registry, boolean keepsVanished) {
            this.client = client;
            this.view = checker.new View(keepsVanished);
            boolean all = world.chance(0.7);
            this.services = all ? SERVICES : List.of(world.pick(SERVICES));
            this.table =
                    RegistryDriver.watch(registry, all ? null : services, loaded -> client.host.soon(this::follow));
        }

        private void follow() {
            if (client.isUp()) {
                table.addListener(event -> {
                    client.requireOffLoop("A table's listener");
                    view.changed(event.serviceId(), event.oldRoute(), event.newRoute());
                });
                poll();
            }
        }

        private void poll() {
            client.onDone(
                    table.nextChangesSince(replica.cursor()),
                    delta -> {
                        if (world.chance(0.9)) {
                            boolean accepted =
                                    replica.apply(world.chance(0.1) ? RouteDelta.fromJson(delta.toJson()) : delta);
                            checker.replicated(accepted, replica.routes(), table.routes());
                        }
                        client.host.after(stage.userTime(), this::poll);
                    },
                    error -> stage.failed("A poll", error, List.of(ClosedException.class)));
        }

        Optional<String> owed() {
            if (!table.staleness().isZero()) {
                return Optional.of("The table of " + client + " is stale");
            }
            Map<String, Integer> stored = checker.storedEditions(services::contains);
            List<Map<String, Integer>> copies = Stream.of(table.routes(), view.routes(), replica.routes())
                    .map(checker::editions)
                    .toList();
            return copies.stream().allMatch(stored::equals)
                    ? Optional.empty()
                    : Optional.of(
                            "The table, listener and replica of " + client + " show " + copies + ", not " + stored);
        }
    }
}
