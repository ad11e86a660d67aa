package dev.baton.benchmarks;

import static dev.baton.benchmarks.Report.number;
import static java.util.Objects.requireNonNull;

import dev.baton.registry.Endpoint;
import dev.baton.registry.Registration;
import dev.baton.registry.RouteEvent;
import dev.baton.registry.RouteRegistry;
import dev.baton.session.SessionManager;
import dev.baton.testkit.Link;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.apache.curator.framework.CuratorFramework;
import org.apache.curator.framework.state.ConnectionState;
import org.apache.curator.x.discovery.ServiceCache;
import org.apache.curator.x.discovery.ServiceDiscovery;
import org.apache.curator.x.discovery.details.ServiceCacheListener;

/** The route registry beside Curator's service discovery. Both read the same nodes. */
final class RegistrySuite {
    private static final int INSTANCES = 10_000;
    private static final int SERVICES = 100;
    private static final int CHANGES = 200;
    private static final List<String> TIMES =
            List.of("Scenario", "Network", "Baton", "Curator", "Curator's time / Baton's (min-max)", "Target");

    private RegistrySuite() {}

    static List<Scenario> scenarios() {
        return List.of(
                new Scenario("pick", PickBenchmark::report),
                new Scenario("load", RegistrySuite::load),
                new Scenario("visible", RegistrySuite::visible),
                new Scenario("scale", RegistryScale::report),
                new Scenario("blip", RegistrySuite::blip));
    }

    private static void load(String name, Bench bench) throws Exception {
        try (Round providers = bench.newRound(Network.LOOPBACK)) {
            Fleet fleet = Fleet.register(providers, SERVICES, INSTANCES);
            for (Network network : bench.networks()) {
                List<List<Double>> times = alternate(
                        bench,
                        () -> loadTable(fleet, bench.newRound(network)),
                        () -> loadCaches(fleet, bench.newRound(network)));
                row(bench, name, network, times, 1.5);
            }
        }
    }

    private static double loadTable(Fleet fleet, Round round) throws Exception {
        try (round) {
            RouteRegistry registry = fleet.registry(round.session());
            long start = System.nanoTime();
            int loaded = registry.watchAll(Round.TIMEOUT).routes().stream()
                    .mapToInt(route -> route.endpoints().size())
                    .sum();
            return checked(fleet, loaded, System.nanoTime() - start);
        }
    }

    private static double loadCaches(Fleet fleet, Round round) throws Exception {
        try (round) {
            ServiceDiscovery<Void> discovery = fleet.discovery(round);
            long start = System.nanoTime();
            int loaded = startCaches(discovery, round).stream()
                    .mapToInt(cache -> cache.getInstances().size())
                    .sum();
            return checked(fleet, loaded, System.nanoTime() - start);
        }
    }

    /** All at once, which is Curator's fastest way. */
    private static List<ServiceCache<Void>> startCaches(ServiceDiscovery<Void> discovery, Round round)
            throws Exception {
        List<ServiceCache<Void>> caches = new ArrayList<>();
        List<CountDownLatch> loading = new ArrayList<>();
        for (String service : discovery.queryForNames()) {
            ServiceCache<Void> cache =
                    round.closing(discovery.serviceCacheBuilder().name(service).build());
            caches.add(cache);
            loading.add(cache.startImmediate());
        }
        for (CountDownLatch loaded : loading) {
            loaded.await();
        }
        return caches;
    }

    private static double checked(Fleet fleet, int loaded, long nanos) {
        if (loaded != fleet.size()) {
            throw new IllegalStateException("Loaded " + loaded + " of " + fleet.size() + " instances");
        }
        return (double) nanos;
    }

    private static void visible(String name, Bench bench) throws Exception {
        try (Round providers = bench.newRound(Network.LOOPBACK)) {
            Fleet fleet = Fleet.register(providers, 1, 100);
            Registration extra = fleet.extra(providers.session());
            if (!bench.warmUp().isZero()) {
                delays(fleet, extra, bench.newRound(Network.LOOPBACK), 5 * CHANGES);
            }
            for (Network network : bench.networks()) {
                List<List<Double>> times = List.of(new ArrayList<>(), new ArrayList<>());
                for (int round = 0; round < bench.rounds(); round++) {
                    List<List<Double>> delays = delays(fleet, extra, bench.newRound(network), CHANGES);
                    times.get(0).add(Spread.of(delays.get(0)).median());
                    times.get(1).add(Spread.of(delays.get(1)).median());
                }
                row(bench, name, network, times, 1);
            }
        }
    }

    /** Baton's delays and Curator's. Both readers follow the same changes, so the disk's moods weigh on both alike. */
    private static List<List<Double>> delays(Fleet fleet, Registration extra, Round round, int changes)
            throws Exception {
        try (round) {
            List<BlockingQueue<Long>> seenAt = List.of(watchTable(fleet, round), watchCache(fleet, round));
            List<List<Double>> delays = List.of(new ArrayList<>(), new ArrayList<>());
            for (int i = 0; i < changes; i++) {
                long start = System.nanoTime();
                change(extra);
                for (int reader = 0; reader < 2; reader++) {
                    long seen = requireNonNull(seenAt.get(reader).poll(1, TimeUnit.MINUTES), "A change was never seen");
                    if (seen - start < 0) {
                        throw new IllegalStateException("A listener was called twice for one change");
                    }
                    delays.get(reader).add((double) (seen - start));
                }
            }
            return delays;
        }
    }

    private static BlockingQueue<Long> watchTable(Fleet fleet, Round round) throws InterruptedException {
        BlockingQueue<Long> seenAt = new LinkedBlockingQueue<>();
        fleet.registry(round.session()).watchAll(Round.TIMEOUT).addListener(event -> {
            if (event.type() == RouteEvent.Type.CHANGED) {
                seenAt.add(System.nanoTime());
            }
        });
        return seenAt;
    }

    private static BlockingQueue<Long> watchCache(Fleet fleet, Round round) throws Exception {
        BlockingQueue<Long> seenAt = new LinkedBlockingQueue<>();
        startCaches(fleet.discovery(round), round).get(0).addListener(new ServiceCacheListener() {
            @Override
            public void cacheChanged() {
                seenAt.add(System.nanoTime());
            }

            @Override
            public void stateChanged(CuratorFramework client, ConnectionState state) {}
        });
        return seenAt;
    }

    static void change(Registration registration) throws InterruptedException {
        Endpoint endpoint = registration.endpoint();
        registration.update(endpoint.withWeight(endpoint.weight() + 1), Round.TIMEOUT);
    }

    /** What one reader sends and receives after a dropped connection, with nothing changed. */
    private static void blip(String name, Bench bench) throws Exception {
        try (Round round = bench.newRound(Network.LOOPBACK)) {
            Fleet fleet = Fleet.register(round, SERVICES, INSTANCES);
            Link ours = round.link();
            fleet.registry(round.closing(
                            SessionManager.builder(ours.connectString()).build()))
                    .watchAll(Round.TIMEOUT);
            Link theirs = round.link();
            CuratorFramework curator = round.closing(
                    Servers.connect(Servers.curator(theirs.connectString()).build()));
            startCaches(fleet.discovery(round, curator), round);
            Map<String, Link> links = new TreeMap<>(Map.of("Baton", ours, "Curator", theirs));
            for (Link link : links.values()) {
                link.resetCounts();
                link.drop();
            }
            // Up to 2 s to reconnect, 1 s of jitter, and the reads.
            TimeUnit.SECONDS.sleep(5);
            links.forEach((reader, link) -> bench.report()
                    .row(
                            List.of("Scenario", "Reader", "Requests", "Bytes"),
                            name,
                            reader,
                            String.valueOf(link.requestCount()),
                            number((double) (link.bytesSent() + link.bytesReceived()))));
        }
    }

    /** Each one's results, after an untimed turn, in an order that reverses each round. */
    static List<List<Double>> alternate(Bench bench, Callable<Double> one, Callable<Double> other) throws Exception {
        List<List<Double>> results = List.of(new ArrayList<>(), new ArrayList<>());
        for (int round = bench.warmUp().isZero() ? 0 : -1; round < bench.rounds(); round++) {
            for (int turn = 0; turn < 2; turn++) {
                int who = Math.floorMod(round + turn, 2);
                double result = (who == 0 ? one : other).call();
                if (round >= 0) {
                    results.get(who).add(result);
                }
            }
        }
        return results;
    }

    static String describe(Spread ratio) {
        return number(ratio.median()) + "x (" + number(ratio.min()) + "-" + number(ratio.max()) + ")";
    }

    private static void row(Bench bench, String name, Network network, List<List<Double>> times, double target) {
        Spread ratio = Spread.ofRatios(times.get(1), times.get(0));
        bench.report()
                .row(
                        TIMES,
                        name,
                        network.toString(),
                        Report.millis(Spread.of(times.get(0)).median()),
                        Report.millis(Spread.of(times.get(1)).median()),
                        describe(ratio),
                        Report.verdict(target + "x", ratio.median() >= target));
    }
}
