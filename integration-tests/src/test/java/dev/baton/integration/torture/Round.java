package dev.baton.integration.torture;

import dev.baton.integration.released.ReleasedClient;
import dev.baton.integration.torture.Client.Order;
import dev.baton.testkit.ChildJvm;
import dev.baton.testkit.Link;
import dev.baton.testkit.internal.WallClock;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Fresh clients on a fresh tree: work under faults, then calm, then the closing readings. */
final class Round implements AutoCloseable {
    static final int CLIENTS = 4;

    /** The slot after the clients', for the {@link ReleasedMember}. */
    static final int RELEASED = CLIENTS;

    static final List<Duration> SESSION_TIMEOUTS =
            Stream.of(20, 4, 4, 6, 6).map(Duration::ofSeconds).toList();

    private final Ensemble ensemble;
    private final Path directory;
    private final String root;
    private final Random random;
    private final Journal journal;
    private final Map<Integer, ClientProcess> clients = new ConcurrentSkipListMap<>();
    private int starts;

    Round(Ensemble ensemble, Path directory, long seed) throws IOException {
        this.ensemble = ensemble;
        this.directory = Files.createDirectories(directory);
        this.root = "/" + directory.getFileName();
        this.random = new Random(seed);
        this.journal = new Journal(directory, "run");
    }

    History run(Duration length) throws IOException {
        try {
            ensemble.awaitWhole();
            try (Inspector inspector = new Inspector(ensemble, root)) {
                inspector.createCounters();
            }
            for (int slot = 0; slot < CLIENTS; slot++) {
                startClient(slot);
            }
            orderAll(Order.GREET);
            startClient(RELEASED);
            injectFaults(System.nanoTime() + length.toNanos());
            clients.remove(RELEASED).close();
            settle();
        } catch (Exception e) {
            e.printStackTrace();
            journal.problem("The round did not finish: " + Client.cause(e));
        }
        clients.values().forEach(ClientProcess::close);
        return historySoFar();
    }

    History historySoFar() throws IOException {
        return History.read(directory);
    }

    ClientProcess client(int slot) {
        return clients.get(slot);
    }

    void startClient(int slot) throws IOException {
        boolean released = slot == RELEASED;
        String name = released ? ReleasedMember.NAME : "client-" + slot + "." + starts++;
        Link link = Link.toPorts(ensemble.ports());
        WallClock clock = new WallClock(directory.resolve(name + ".clock"), Duration.ZERO);
        ChildJvm jvm = Jvms.start(
                directory.resolve(name + ".log"),
                clock.environment(),
                released ? List.of("-cp", ReleasedClient.classPath()) : List.of(),
                released ? ReleasedMember.class : Client.class,
                directory.toString(),
                name,
                Integer.toString(slot),
                root,
                link.connectString(),
                SESSION_TIMEOUTS.get(slot).toString(),
                Long.toString(random.nextLong()));
        clients.put(slot, new ClientProcess(name, jvm, link, clock));
    }

    @Override
    public void close() throws IOException {
        clients.values().forEach(ClientProcess::close);
        journal.close();
    }

    private void injectFaults(long end) throws Exception {
        ClientFaults ofClients = new ClientFaults(this, new Random(random.nextLong()), journal);
        Faults ofServers = new ServerFaults(ensemble, new Random(random.nextLong()), journal);
        ExecutorService threads = Executors.newCachedThreadPool();
        try {
            for (Future<Void> faults : threads.invokeAll(
                    List.<Callable<Void>>of(() -> ofClients.runUntil(end), () -> ofServers.runUntil(end)))) {
                faults.get();
            }
        } finally {
            threads.shutdown();
        }
        // Once more by itself: a server's fault can put the expiry off until the holder has given its session up
        // anyway.
        ofClients.strike(ClientFaults.CUT_HOLDER);
        // With no other fault going on, a flood has no excuse for costing a grant.
        ofClients.flood(client(0)).forEach(journal::add);
    }

    private void settle() throws Exception {
        orderAll(Order.WIND_DOWN);
        orderAll(Order.AWAIT_THREADS);
        orderAll(Order.AWAIT_DRAINED);
        recordOnceRight(() -> orderAll(Order.READ_ROUTES), RouteChecks::converged);
        recordOnceRight(() -> orderAll(Order.READ_SHARDS), ShardChecks::balanced);
        order(List.of(client(0)), Order.READ_DEAD_LETTERS).forEach(journal::add);
        order(List.of(client(0)), Order.PURGE_DEAD_LETTERS);
        orderAll(Order.CLOSE_RECIPES);
        try (Inspector inspector = new Inspector(ensemble, root)) {
            recordOnceRight(inspector::nodes, LeakChecks::noNodes);
            inspector.totals().forEach(journal::add);
            inspector.deleteTree();
        }
        recordOnceRight(
                () -> IntStream.range(0, Ensemble.SIZE)
                        .<Event>mapToObj(ensemble::watches)
                        .toList(),
                LeakChecks::noWatches);
        orderAll(Order.CLOSE_SESSION).forEach(journal::add);
    }

    /** For what must come right in the end: records the first reading that passes its check, or else the last. */
    private void recordOnceRight(Callable<List<Event>> read, Function<History, List<String>> check) throws Exception {
        Patience patience = new Patience(Duration.ofSeconds(45));
        List<Event> reading;
        do {
            reading = read.call();
        } while (!check.apply(new History(reading)).isEmpty() && patience.waitAMoment());
        reading.forEach(journal::add);
    }

    private List<Event> orderAll(Order order) throws Exception {
        return order(clients.values(), order);
    }

    private static List<Event> order(Collection<ClientProcess> whom, Order order) throws Exception {
        whom.forEach(client -> client.send(order));
        List<Event> events = new ArrayList<>();
        for (ClientProcess client : whom) {
            events.addAll(client.answer(order));
        }
        return events;
    }
}
