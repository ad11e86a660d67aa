package dev.baton.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.baton.schedules.Missed;
import dev.baton.schedules.Schedule;
import dev.baton.schedules.Timetable;
import dev.baton.session.SessionManager;
import dev.baton.testkit.ChildJvm;
import dev.baton.testkit.internal.WallClock;
import java.io.FileOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import net.javacrumbs.shedlock.core.DefaultLockingTaskExecutor;
import net.javacrumbs.shedlock.core.LockConfiguration;
import net.javacrumbs.shedlock.core.LockingTaskExecutor;
import net.javacrumbs.shedlock.provider.zookeeper.curator.ZookeeperCuratorLockProvider;
import org.apache.curator.framework.CuratorFramework;

/**
 * A job for each second beside ShedLock's. Three processes each run every contestant, so all meet the same kills and clocks. The
 * kills take turns at striking each contestant's runner in the middle of a run.
 */
final class ScheduleKills {
    private static final List<String> CONTESTANTS = List.of("Baton, LATEST", "Baton, ALL", "ShedLock");
    private static final Duration SESSION_TIMEOUT = Duration.ofSeconds(3);
    private static final Duration TASK = Duration.ofMillis(300);
    private static final Duration LOCK_AT_LEAST = Duration.ofMillis(500);
    private static final Duration LOCK_AT_MOST = Duration.ofMillis(900);

    /** Long enough for a dead runner's session to expire, and for what it left to be caught up. */
    private static final Duration RECOVERY = Duration.ofSeconds(7);

    /**
     * A line of the shared log.
     *
     * @param slot in epoch seconds
     * @param early whether the true time was before the slot
     */
    private record Entry(int contestant, int process, boolean finished, long slot, boolean early) {
        static Entry parse(String line) {
            String[] words = line.split(" ", -1);
            return new Entry(
                    Integer.parseInt(words[0]),
                    Integer.parseInt(words[1]),
                    Boolean.parseBoolean(words[2]),
                    Long.parseLong(words[3]),
                    Boolean.parseBoolean(words[4]));
        }

        String line() {
            return contestant + " " + process + " " + finished + " " + slot + " " + early + "\n";
        }
    }

    private final Round round;
    private final Path log;
    private final int skew;

    private ScheduleKills(Round round, Path log, int skew) {
        this.round = round;
        this.log = log;
        this.skew = skew;
    }

    /** One process's clock is so many seconds behind, and one's as far ahead. */
    static Scenario scenario(String scenario, int skew) {
        return new Scenario(scenario, (name, bench) -> {
            try (Round round = bench.newRound(Network.LOOPBACK)) {
                Path log = Files.createTempFile(bench.servers().directory(), "runs", ".log");
                new ScheduleKills(round, log, skew).report(name, bench);
            }
        });
    }

    private void report(String name, Bench bench) throws Exception {
        List<ChildJvm> processes = new ArrayList<>(List.of(start(0), start(1), start(2)));
        long first = Instant.now().getEpochSecond() + skew + 2;
        Thread.sleep(TimeUnit.SECONDS.toMillis(2L * skew + 3));
        int kills = bench.rounds() * CONTESTANTS.size();
        for (int kill = 0; kill < kills; kill++) {
            int victim = nextRunner(kill % CONTESTANTS.size());
            processes.get(victim).kill();
            processes.set(victim, start(victim));
            Thread.sleep(RECOVERY.toMillis());
        }
        long last = Instant.now().getEpochSecond() - skew - 2;
        List<Entry> entries = entries();
        for (int i = 0; i < CONTESTANTS.size(); i++) {
            int contestant = i;
            List<Entry> finished = entries.stream()
                    .filter(entry -> entry.contestant() == contestant
                            && entry.finished()
                            && entry.slot() >= first
                            && entry.slot() <= last)
                    .toList();
            long slots = last - first + 1;
            long distinct = finished.stream().map(Entry::slot).distinct().count();
            bench.report()
                    .row(
                            List.of("Scenario", "Contestant", "Kills", "Slots", "Missed", "Repeated", "Early"),
                            name,
                            CONTESTANTS.get(i),
                            Integer.toString(kills),
                            Long.toString(slots),
                            Long.toString(slots - distinct),
                            Long.toString(finished.size() - distinct),
                            Long.toString(finished.stream().filter(Entry::early).count()));
        }
    }

    private ChildJvm start(int process) throws Exception {
        int offset = (process - 1) * skew;
        WallClock clock = new WallClock(log.resolveSibling("clock-" + process), Duration.ofSeconds(offset));
        ChildJvm child = round.closing(clock.start(
                Instance.class,
                round.connectString(),
                round.path(),
                log.toString(),
                Integer.toString(process),
                Integer.toString(offset)));
        child.awaitLine("ready", Round.TIMEOUT);
        return child;
    }

    private int nextRunner(int contestant) throws Exception {
        long giveUp = System.nanoTime() + Round.TIMEOUT.toNanos();
        int known = entries().size();
        while (System.nanoTime() - giveUp < 0) {
            Thread.sleep(20);
            Optional<Entry> began = entries().stream()
                    .skip(known)
                    .filter(entry -> entry.contestant() == contestant && !entry.finished())
                    .findFirst();
            if (began.isPresent()) {
                return began.get().process();
            }
        }
        throw new IllegalStateException(CONTESTANTS.get(contestant) + " runs nothing");
    }

    private List<Entry> entries() throws IOException {
        return Files.readAllLines(log).stream().map(Entry::parse).toList();
    }

    /** One process. */
    record Instance(FileOutputStream log, int process, int offset) {
        public static void main(String[] args) throws Throwable {
            Instance instance = new Instance(
                    new FileOutputStream(args[2], true), Integer.parseInt(args[3]), Integer.parseInt(args[4]));
            SessionManager session = SessionManager.builder(args[0])
                    .sessionTimeout(SESSION_TIMEOUT)
                    .build();
            List<Missed> policies = List.of(Missed.LATEST, Missed.ALL);
            for (Missed missed : policies) {
                Schedule.builder(session, args[1] + "/" + missed, Timetable.every(Duration.ofSeconds(1)))
                        .missed(missed)
                        .start(run -> instance.work(
                                policies.indexOf(missed), run.slot().getEpochSecond()))
                        .awaitJoined(Round.TIMEOUT);
            }
            CuratorFramework curator = Servers.connect(Servers.curator(args[0]).build());
            LockingTaskExecutor shedLock =
                    new DefaultLockingTaskExecutor(new ZookeeperCuratorLockProvider(curator, args[1] + "/shedlock"));
            System.out.println("ready");
            instance.eachSecond(shedLock);
        }

        /** As Spring's scheduler would call it, by this process's clock. */
        private void eachSecond(LockingTaskExecutor shedLock) throws Throwable {
            while (true) {
                long slot = System.currentTimeMillis() / 1_000 + 1;
                while (System.currentTimeMillis() < slot * 1_000) {
                    Thread.sleep(Math.max(1, slot * 1_000 - System.currentTimeMillis()));
                }
                LockingTaskExecutor.Task task = () -> work(2, slot);
                shedLock.executeWithLock(
                        task, new LockConfiguration(Instant.now(), "job", LOCK_AT_MOST, LOCK_AT_LEAST));
            }
        }

        private void work(int contestant, long slot) throws IOException, InterruptedException {
            boolean early = Instant.now().getEpochSecond() - offset < slot;
            log.write(new Entry(contestant, process, false, slot, early).line().getBytes(UTF_8));
            Thread.sleep(TASK.toMillis());
            log.write(new Entry(contestant, process, true, slot, early).line().getBytes(UTF_8));
        }
    }
}
