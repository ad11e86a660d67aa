package dev.baton.schedules;

import static dev.baton.schedules.Cast.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.baton.session.SessionManager;
import dev.baton.testkit.ChildJvm;
import dev.baton.testkit.LocalZooKeeper;
import dev.baton.testkit.internal.WallClock;
import java.io.FileOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Members and servers in processes of their own, whose wall clocks are wrong and jump. */
class ClocksTest extends OnOneServer {
    private static final Duration STARTING = Duration.ofMinutes(2);
    private static final long INTERVAL = 250;

    /** A line of the members' shared log. */
    private record Line(boolean ended, long slot, int attempt, long hoursOff) {
        static Line parse(String line) {
            String[] words = line.split(" ", -1);
            long slot = Long.parseLong(words[1]);
            return new Line(
                    words[0].equals("ended"),
                    slot,
                    Integer.parseInt(words[2]),
                    Math.round((Long.parseLong(words[3]) - slot) / 3.6e6));
        }
    }

    @TempDir
    Path directory;

    /** For each slot that the history has shown as finished, its last attempt. */
    private final Map<Long, Integer> recorded = new HashMap<>();

    @BeforeEach
    void needsLibfaketime() throws IOException {
        assumeTrue(WallClock.library().isPresent() || System.getenv("BATON_REQUIRE_TOOLS") != null, WallClock.MISSING);
    }

    @Test
    void membersWithClocksADayApartThatJumpAndAreKilledFinishEverySlotAndRepeatNone(LocalZooKeeper zooKeeper)
            throws Exception {
        Path log = Files.createFile(directory.resolve("log"));
        Random random = new Random(16);
        List<WallClock> clocks = new ArrayList<>();
        List<ChildJvm> members = new ArrayList<>();
        for (int hours : List.of(24, -24, 0)) {
            WallClock clock = new WallClock(directory.resolve("clock" + hours), Duration.ofHours(hours));
            clocks.add(clock);
            members.add(cast.closing(
                    clock.start(LoggingMember.class, zooKeeper.connectString(), cast.path, log.toString())));
            members.get(members.size() - 1).awaitLine("ready", STARTING);
            awaitMoreSlots(2);
        }

        for (int round = 0; round < 4; round++) {
            // The member that ran last runs the next slot too, so this mostly strikes during a run.
            String runner = cast.history().get(0).member();
            int victim = round == 3
                    ? random.nextInt(3)
                    : members.stream()
                            .map(member -> "pid " + member.pid())
                            .toList()
                            .indexOf(runner);
            Thread.sleep(random.nextInt((int) INTERVAL));
            members.get(victim).kill();
            members.set(
                    victim,
                    cast.closing(clocks.get(victim)
                            .start(LoggingMember.class, zooKeeper.connectString(), cast.path, log.toString())));
            members.get(victim).awaitLine("ready", STARTING);
            awaitMoreSlots(3);
            for (WallClock clock : clocks) {
                clock.set(Duration.ofHours(random.nextInt(-24, 25)));
            }
            awaitMoreSlots(3);
        }
        long killedUntil = System.currentTimeMillis();
        await().atMost(STARTING).until(() -> noteRecords() > killedUntil);
        members.forEach(ChildJvm::kill);

        List<Line> lines = Files.readAllLines(log).stream().map(Line::parse).toList();
        assertThat(lines)
                .extracting(Line::hoursOff)
                .as("the clocks were wrong")
                .contains(24L)
                .anyMatch(hours -> hours != 24 && hours != 0);
        assertThat(lines).as("no slot is early").allMatch(line -> line.slot() <= System.currentTimeMillis());
        assertThat(lines.stream().filter(line -> !line.ended()))
                .isSortedAccordingTo(Comparator.comparingLong(Line::slot).thenComparingInt(Line::attempt))
                .extracting(line -> line.slot() + " " + line.attempt())
                .doesNotHaveDuplicates();
        assertThat(lines)
                .as("none starts after its record")
                .allMatch(line -> line.attempt() <= recorded.getOrDefault(line.slot(), Integer.MAX_VALUE));
        assertThat(lines.stream().filter(Line::ended).map(Line::slot))
                .containsAll(Stream.iterate(lines.get(0).slot(), slot -> slot <= killedUntil, slot -> slot + INTERVAL)
                        .toList());
    }

    private void awaitMoreSlots(int count) throws InterruptedException {
        noteRecords();
        int wanted = recorded.size() + count;
        await().atMost(STARTING).pollInSameThread().until(() -> noteRecords() > 0 && recorded.size() >= wanted);
    }

    /** Returns the latest finished slot. */
    private long noteRecords() throws InterruptedException {
        cast.history().stream()
                .filter(Attempt::isFinal)
                .forEach(attempt -> recorded.putIfAbsent(attempt.slot().toEpochMilli(), attempt.number()));
        return recorded.keySet().stream().max(Long::compare).orElse(0L);
    }

    static final class LoggingMember {
        public static void main(String[] args) throws Exception {
            try (FileOutputStream log = new FileOutputStream(args[2], true);
                    SessionManager session = SessionManager.builder(args[0])
                            .sessionTimeout(Duration.ofSeconds(2))
                            .clientName("pid " + ProcessHandle.current().pid())
                            .build()) {
                Schedule.builder(session, args[1], Timetable.every(Duration.ofMillis(INTERVAL)))
                        .missed(Missed.ALL)
                        .maxAttempts(100)
                        .backoff(Duration.ZERO, Duration.ZERO)
                        .start(run -> {
                            String what = " " + run.slot().toEpochMilli() + " " + run.attempt() + " "
                                    + System.currentTimeMillis() + "\n";
                            log.write(("began" + what).getBytes(UTF_8));
                            Thread.sleep(INTERVAL / 3);
                            log.write(("ended" + what).getBytes(UTF_8));
                        })
                        .awaitJoined(STARTING);
                System.out.println("ready");
                System.in.read();
            }
        }
    }

    @Test
    void slotWaitsForAServerWhoseClockIsSetBack() throws Exception {
        WallClock clock = new WallClock(directory.resolve("clock"), Duration.ofHours(5));
        ChildJvm server = cast.closing(
                clock.start(ServerAlone.class, directory.resolve("data").toString()));
        SessionManager session =
                cast.closing(SessionManager.builder(server.readLine(STARTING)).build());
        List<Instant> slots = new CopyOnWriteArrayList<>();
        AtomicLong serverTime = new AtomicLong();
        Schedule.builder(session, cast.path, Timetable.every(Duration.ofMillis(INTERVAL)))
                .missed(Missed.ALL)
                .start(run -> {
                    serverTime.set(session.curator()
                            .checkExists()
                            .forPath(cast.path + "/running")
                            .getCtime());
                    slots.add(
                            serverTime.get() < run.slot().toEpochMilli() || run.attempt() > 1
                                    ? Instant.MIN
                                    : run.slot());
                });
        eventually(() -> slots.size() > 2);
        assertThat(slots.get(0))
                .as("the server's time counts")
                .isAfter(Instant.now().plus(Duration.ofHours(4)));

        Duration later = Duration.ofHours(5).minusSeconds(2);
        clock.set(later);
        eventually(() -> System.currentTimeMillis() + later.toMillis() > serverTime.get());
        int sinceTheJump = slots.size() + 3;
        eventually(() -> slots.size() > sinceTheJump);
        for (int i = 1; i < sinceTheJump; i++) {
            assertThat(slots.get(i)).isEqualTo(slots.get(i - 1).plusMillis(INTERVAL));
        }
    }

    static final class ServerAlone {
        public static void main(String[] args) throws IOException {
            try (LocalZooKeeper server = LocalZooKeeper.builder()
                    .dataDirectory(Path.of(args[0]))
                    .fsync(false)
                    .start()) {
                System.out.println(server.connectString());
                System.in.read();
            }
        }
    }
}
