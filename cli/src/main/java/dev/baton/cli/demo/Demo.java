package dev.baton.cli.demo;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.baton.cli.common.Exit;
import dev.baton.cli.common.Failure;
import dev.baton.cli.common.Terminal;
import dev.baton.election.Election;
import dev.baton.election.ElectionObserver;
import dev.baton.election.Master;
import dev.baton.queues.Codec;
import dev.baton.queues.Ticket;
import dev.baton.queues.TurnQueue;
import dev.baton.queues.WorkQueue;
import dev.baton.registry.Endpoint;
import dev.baton.registry.RouteRegistry;
import dev.baton.registry.RouteTable;
import dev.baton.schedules.Attempt;
import dev.baton.schedules.Schedule;
import dev.baton.schedules.ScheduleControl;
import dev.baton.session.SessionManager;
import dev.baton.session.internal.client.BlockingClient;
import dev.baton.session.internal.client.Core;
import dev.baton.session.internal.runtime.Deadline;
import dev.baton.session.internal.wire.Request;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Predicate;

/** The demo's story. Each step directs the workers, tells what happened and checks it. */
record Demo(SessionManager session, String root, WorkerProcesses workers) {
    static final Duration PATIENCE = Duration.ofSeconds(60);
    static final String SERVICE = "orders";
    private static final String JOB = "invoice-42";
    private static final int STOCK = 100;

    void run() throws Exception {
        sellStock();
        takeTurns();
        showMeters(killTheMaster());
    }

    private void sellStock() throws Exception {
        heading("Fair lock: three processes sell from one stock of " + STOCK);
        byte[] stock = Integer.toString(STOCK).getBytes(UTF_8);
        session.curator().create().forPath(root + DemoPaths.STOCK, stock);
        WorkerProcesses.NAMES.forEach(name -> workers.tell(name, "sell"));
        int sold = 0;
        for (String name : WorkerProcesses.NAMES) {
            int sales = Integer.parseInt(workers.answer(name, "sell"));
            tell(name + " (pid " + workers.named(name).pid() + ") sold " + sales + ", taking the lock for each sale");
            sold += sales;
        }
        int left = Integer.parseInt(read(session, root + DemoPaths.STOCK));
        check(sold + left == STOCK, sold + " sold and " + left + " left make " + (sold + left));
    }

    private void takeTurns() throws Exception {
        heading("Turn queue: each deploys in the order that it joined");
        session.curator().create().forPath(root + DemoPaths.TURN_LOG, new byte[0]);
        List<String> order = new ArrayList<>(WorkerProcesses.NAMES);
        Collections.rotate(order, 1);
        try (Ticket gate = TurnQueue.of(session, root + DemoPaths.TURNS).join("demo", PATIENCE)) {
            for (String name : order) {
                workers.tell(name, "deploy");
                tell(name + " joins with " + workers.answer(name, "joined") + " ahead");
            }
        }
        for (String name : order) {
            workers.answer(name, "deploy");
        }
        String log = read(session, root + DemoPaths.TURN_LOG);
        check(log.equals(String.join(" ", order)), "the turns ran as " + log.replace(" ", ", "));
    }

    /** Returns the new master. */
    private String killTheMaster() throws Exception {
        heading("Election, schedule, registry and work queue: the master dies in the middle of a job");
        for (String name : WorkerProcesses.NAMES) {
            workers.ask(name, "stand");
            workers.ask(name, "register");
        }
        try (WorkQueue<String> jobs = WorkQueue.builder(session, root + DemoPaths.QUEUE, Codec.utf8())
                        .build();
                ElectionObserver election = Election.observe(session, root + DemoPaths.ELECTION);
                RouteTable routes =
                        RouteRegistry.of(session, root + DemoPaths.SERVICES).watchAll(PATIENCE)) {
            String first = awaitMaster(election, "");
            long firstToken = Long.parseLong(workers.ask(first, "term"));
            tell(first + " is master, with token " + firstToken);
            checkRoute(routes, WorkerProcesses.NAMES);
            jobs.put(JOB, PATIENCE);
            tell(first + " starts on " + workers.ask(first, "hang"));
            Instant slot = startSlotOn(first);

            workers.named(first).kill();
            long killedAt = System.nanoTime();
            tell("kill -9 " + workers.named(first).pid() + ": " + first
                    + " is dead, and the others wait for its session to expire");

            String second = awaitMaster(election, first);
            long token = Long.parseLong(workers.ask(second, "term"));
            tell(String.format(
                    Locale.ROOT, "%s takes over after %.1f s", second, (System.nanoTime() - killedAt) / 1e9));
            check(token > firstToken, "its token " + token + " is higher than " + firstToken);
            checkRetryOf(slot, first);
            List<String> survivors = new ArrayList<>(WorkerProcesses.NAMES);
            survivors.remove(first);
            checkRoute(routes, survivors);
            String redelivery = workers.ask(second, "work");
            check(
                    redelivery.equals(JOB + ", attempt 2"),
                    "the job is redelivered: " + second + " finishes " + redelivery);
            check(jobs.stats(PATIENCE).isEmpty(), "the queue is empty");
            return second;
        }
    }

    /** The others join the schedule once this worker is at work on a slot. */
    private Instant startSlotOn(String runner) throws InterruptedException {
        workers.tell(runner, "schedule-and-hang");
        Instant slot = Instant.parse(workers.answer(runner, "slot"));
        tell(runner + " also starts the scheduled report for " + slot);
        for (String name : WorkerProcesses.NAMES) {
            if (!name.equals(runner)) {
                workers.ask(name, "schedule");
            }
        }
        return slot;
    }

    private void checkRetryOf(Instant slot, String dead) throws InterruptedException {
        ScheduleControl schedule = Schedule.control(session, root + DemoPaths.SCHEDULE);
        Optional<Attempt> last = settle(
                () -> schedule.history(PATIENCE).stream()
                        .filter(attempt -> attempt.slot().equals(slot) && attempt.isFinal())
                        .findAny(),
                Optional::isPresent);
        check(
                last.filter(attempt -> attempt.outcome() == Attempt.Outcome.SUCCEEDED
                                && !attempt.member().equals(dead))
                        .isPresent(),
                "the run survives its runner: "
                        + last.map(attempt -> attempt.member() + " finishes the report for " + slot + ", attempt "
                                        + attempt.number())
                                .orElse("nobody finishes it"));
    }

    private void showMeters(String name) throws InterruptedException {
        heading("Meters: what Micrometer counted in " + name + "'s process");
        workers.tell(name, "meters");
        boolean countedEachSale = false;
        for (String line = workers.answer(name, "meter"); !line.isEmpty(); line = workers.answer(name, "meter")) {
            tell(line);
            countedEachSale |= line.matches("baton\\.lock\\.wait +" + DemoWorker.SALES + " .*");
        }
        check(countedEachSale, "baton.lock.wait counts its " + DemoWorker.SALES + " sales");
    }

    private static String awaitMaster(ElectionObserver election, String otherThan) throws InterruptedException {
        String master = settle(
                () -> election.current().master().map(Master::id).orElse(otherThan), id -> !id.equals(otherThan));
        if (master.equals(otherThan)) {
            check(false, "a master is elected");
        }
        return master;
    }

    private static void checkRoute(RouteTable routes, List<String> expected) throws InterruptedException {
        List<String> found = settle(
                () -> routes.route(SERVICE).stream()
                        .flatMap(route -> route.endpoints().stream())
                        .map(Endpoint::id)
                        .toList(),
                expected::equals);
        check(found.equals(expected), "the route of " + SERVICE + " leads to " + String.join(", ", found));
    }

    private interface Reading<T> {
        T get() throws InterruptedException;
    }

    /** The first reading that passes the test, or the last one when patience runs out. */
    private static <T> T settle(Reading<T> reading, Predicate<T> test) throws InterruptedException {
        Deadline deadline = Deadline.after(PATIENCE);
        T value = reading.get();
        while (!test.test(value) && deadline.nanosLeft() > 0) {
            Thread.sleep(20);
            value = reading.get();
        }
        return value;
    }

    static String read(SessionManager session, String path) throws InterruptedException {
        BlockingClient client = new BlockingClient(Core.of(session), Deadline.after(PATIENCE)).synced();
        return new String(
                client.read(new Request.GetData(path, false)).orElseThrow().data(), UTF_8);
    }

    private static void heading(String text) {
        Terminal.say("");
        Terminal.say(text);
    }

    private static void tell(String text) {
        Terminal.say("      " + text);
    }

    private static void check(boolean holds, String statement) {
        Terminal.say((holds ? "  ok  " : "WRONG ") + statement);
        if (!holds) {
            throw new Failure(
                    Exit.FAILED, "The demo got a wrong result. Run it with --verbose, and report it as a bug");
        }
    }
}
