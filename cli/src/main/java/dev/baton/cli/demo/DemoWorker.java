package dev.baton.cli.demo;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.baton.cli.common.Connection;
import dev.baton.cli.common.Durations;
import dev.baton.cli.common.Exit;
import dev.baton.cli.common.Terminal;
import dev.baton.election.Election;
import dev.baton.locks.FairLock;
import dev.baton.locks.Hold;
import dev.baton.queues.Codec;
import dev.baton.queues.Delivery;
import dev.baton.queues.PolledDelivery;
import dev.baton.queues.Ticket;
import dev.baton.queues.TurnQueue;
import dev.baton.queues.WorkQueue;
import dev.baton.registry.Endpoint;
import dev.baton.registry.RouteRegistry;
import dev.baton.registry.ServiceDescriptor;
import dev.baton.schedules.Schedule;
import dev.baton.schedules.ScheduleState;
import dev.baton.schedules.ScheduledTask;
import dev.baton.schedules.Timetable;
import dev.baton.session.Grant;
import dev.baton.session.SessionManager;
import dev.baton.session.Writes;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.time.Duration;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** One of the demo's worker processes. It carries out the orders on its standard input, and ends with that input. */
final class DemoWorker {
    static final int SALES = 30;

    @Parameters(index = "0")
    String name = "";

    @Parameters(index = "1")
    String root = "";

    @Option(names = "--embedded")
    boolean embedded;

    @Mixin
    Connection connection = new Connection();

    private final MeterRegistry meters = new SimpleMeterRegistry();
    private @Nullable Election election;

    public static void main(String[] args) {
        DemoWorker worker = new DemoWorker();
        new CommandLine(worker)
                .registerConverter(Duration.class, Durations::parse)
                .parseArgs(args);
        try {
            worker.obey();
            System.exit(Exit.OK);
        } catch (Exception e) {
            Terminal.warn(worker.name + ": " + e.getMessage());
            System.exit(Exit.FAILED);
        }
    }

    private void obey() throws Exception {
        if (embedded) {
            Duration sessionTimeout = connection.sessionTimeout;
            connection = Connection.plain(requireNonNull(connection.hosts));
            connection.sessionTimeout = sessionTimeout;
        }
        connection.connectTimeout = Demo.PATIENCE;
        BufferedReader orders = new BufferedReader(new InputStreamReader(System.in, UTF_8));
        try (SessionManager session =
                connection.open(builder -> builder.clientName(name).meterRegistry(meters))) {
            WorkQueue<String> jobs = WorkQueue.builder(session, root + DemoPaths.QUEUE, Codec.utf8())
                    .build();
            Terminal.say("ready");
            for (String order = orders.readLine(); order != null; order = orders.readLine()) {
                Object answer = switch (order) {
                    case "sell" -> sell(session);
                    case "deploy" -> deploy(session);
                    case "stand" -> stand(session);
                    case "term" ->
                        requireNonNull(election).awaitLeadership(Demo.PATIENCE).token();
                    case "schedule" -> schedule(session, run -> {});
                    case "schedule-and-hang" ->
                        schedule(session, run -> {
                            Terminal.say("slot " + run.slot());
                            new CountDownLatch(1).await();
                        });
                    case "register" -> register(session);
                    case "hang" -> describe(jobs.poll(Demo.PATIENCE).orElseThrow());
                    case "work" -> finish(jobs.poll(Demo.PATIENCE).orElseThrow());
                    case "meters" -> readings();
                    default -> throw new IllegalArgumentException("Unknown order " + order);
                };
                Terminal.say(order + " " + answer);
            }
        }
    }

    /** Reads and then writes with no version check, so only the lock keeps the count right. */
    private int sell(SessionManager session) throws Exception {
        FairLock lock = FairLock.of(session, root + DemoPaths.LOCK);
        int sold = 0;
        while (sold < SALES) {
            try (Hold hold = lock.acquire(Demo.PATIENCE)) {
                int stock = Integer.parseInt(Demo.read(session, root + DemoPaths.STOCK));
                write(hold, root + DemoPaths.STOCK, Integer.toString(stock - 1));
                sold++;
            }
        }
        return sold;
    }

    private long deploy(SessionManager session) throws Exception {
        try (Ticket ticket = TurnQueue.of(session, root + DemoPaths.TURNS).join(name, Demo.PATIENCE)) {
            Terminal.say("joined " + ticket.position(Demo.PATIENCE));
            Grant turn = ticket.awaitTurn(Demo.PATIENCE);
            write(
                    turn,
                    root + DemoPaths.TURN_LOG,
                    (Demo.read(session, root + DemoPaths.TURN_LOG) + " " + name).strip());
            return turn.token();
        }
    }

    private String stand(SessionManager session) {
        election = Election.builder(session, root + DemoPaths.ELECTION)
                .candidateId(name)
                .join();
        return election.candidateId();
    }

    private ScheduleState schedule(SessionManager session, ScheduledTask task) throws InterruptedException {
        Schedule schedule = Schedule.builder(session, root + DemoPaths.SCHEDULE, Timetable.every(Duration.ofSeconds(2)))
                .start(task);
        schedule.awaitJoined(Demo.PATIENCE);
        return schedule.state();
    }

    private String register(SessionManager session) throws InterruptedException {
        Endpoint endpoint = Endpoint.of(name, 8080).withId(name);
        RouteRegistry.of(session, root + DemoPaths.SERVICES)
                .register(ServiceDescriptor.of(Demo.SERVICE), endpoint, Demo.PATIENCE);
        return endpoint.address();
    }

    private static String finish(PolledDelivery<String> job) throws InterruptedException {
        job.ack(Demo.PATIENCE);
        return describe(job);
    }

    private static String describe(Delivery<String> job) {
        return job.item() + ", attempt " + job.attempt();
    }

    /** The timers and counters that have seen something, each summed over its tags. */
    private String readings() {
        Map<String, Long> counts = new TreeMap<>();
        Map<String, Double> millis = new HashMap<>();
        for (Meter meter : meters.getMeters()) {
            if (meter instanceof Timer timer && timer.count() > 0) {
                counts.merge(meter.getId().getName(), timer.count(), Long::sum);
                millis.merge(meter.getId().getName(), timer.totalTime(TimeUnit.MILLISECONDS), Double::sum);
            } else if (meter instanceof Counter counter && counter.count() > 0) {
                counts.merge(meter.getId().getName(), (long) counter.count(), Long::sum);
            }
        }
        counts.forEach((meter, count) -> {
            Double total = millis.get(meter);
            String mean = total == null ? "" : String.format(Locale.ROOT, "   mean %.1f ms", total / count);
            Terminal.say(String.format(Locale.ROOT, "meter %-28s %5d%s", meter, count, mean));
        });
        Terminal.say("meter");
        return "";
    }

    private static void write(Grant grant, String path, String text) throws InterruptedException {
        grant.write(Writes.transaction().setData(path, text.getBytes(UTF_8)), Demo.PATIENCE);
    }
}
