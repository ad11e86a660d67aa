package dev.baton.cli.schedules;

import dev.baton.cli.common.Connection;
import dev.baton.cli.common.Exit;
import dev.baton.cli.common.Failure;
import dev.baton.cli.common.NodePath;
import dev.baton.cli.common.Signals;
import dev.baton.cli.common.Terminal;
import dev.baton.cli.process.FailedAttempt;
import dev.baton.cli.process.LeaseSupervisor;
import dev.baton.cli.process.ProcessTree;
import dev.baton.cli.process.UserCommand;
import dev.baton.schedules.Missed;
import dev.baton.schedules.Run;
import dev.baton.schedules.Schedule;
import dev.baton.schedules.ScheduleState;
import dev.baton.schedules.Timetable;
import dev.baton.session.SessionManager;
import dev.baton.session.internal.runtime.Deadline;
import dev.baton.session.internal.runtime.Text;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "cron",
        customSynopsis = "baton cron PATH TIMETABLE [OPTIONS] -- COMMAND...",
        description = {
            "Run a command once for each slot, on one of several machines.",
            "Start the same line on each, and leave it running. Exit code 0 finishes the slot; after any other, or the death of"
                    + " its machine, it is tried again. A signal lets a running command finish, and a second one kills it."
        },
        footer = {"%nExample:", "  baton cron /schedules/backup '30 2 * * *' --zone Europe/Berlin -- ./backup.sh"})
public final class CronCommand implements Callable<Integer> {
    private static final Duration STATE_CHECK = Duration.ofMillis(250);
    private static final Duration LEASE_CHECK = Duration.ofMillis(20);

    @Parameters(index = "0", paramLabel = "PATH", converter = NodePath.class, description = "The schedule's path.")
    String path = "";

    @Parameters(
            index = "1",
            paramLabel = "TIMETABLE",
            converter = TimetableOptions.Quoted.class,
            description = TimetableOptions.SYNTAX)
    String expression = "";

    @Parameters(
            index = "2..*",
            arity = "1..*",
            paramLabel = "COMMAND",
            description = "What to run, with BATON_SLOT, BATON_ATTEMPT and BATON_TOKEN set.")
    List<String> words = new ArrayList<>();

    @Mixin
    TimetableOptions timetables = new TimetableOptions();

    @Option(
            names = "--missed",
            paramLabel = "WHICH",
            description = "Which missed slots to run: latest, all or skip. Default: latest.")
    String missed = "latest";

    @Option(names = "--max-attempts", paramLabel = "N", description = "How often one slot may start. Default: 3.")
    @Nullable
    Integer maxAttempts;

    @Option(
            names = "--time-limit",
            paramLabel = "TIME",
            description = "Kill a command after this long, as a failed attempt.")
    @Nullable
    Duration timeLimit;

    @Option(
            names = "--max-lateness",
            paramLabel = "TIME",
            description = "Pass over a slot that cannot start within this time.")
    @Nullable
    Duration maxLateness;

    @Option(names = "--label", paramLabel = "TEXT", description = "What the history shows. Default: pid@host.")
    @Nullable
    String label;

    @Mixin
    Connection connection = new Connection();

    private final CompletableFuture<Schedule> started = new CompletableFuture<>();
    private final CompletableFuture<Void> mustStop = new CompletableFuture<>();

    @Override
    public Integer call() throws InterruptedException, ExecutionException {
        Timetable timetable = timetables.parse(expression);
        Missed policy = policy();
        UserCommand command = UserCommand.checked(words);
        try (SessionManager session =
                        connection.open(builder -> Optional.ofNullable(label).ifPresent(builder::clientName));
                Schedule schedule =
                        builder(session, timetable).missed(policy).start(run -> attempt(session, command, run))) {
            started.complete(schedule);
            schedule.awaitJoined(connection.requestTimeout);
            Terminal.warn("Joined " + path + " with " + timetable.id() + ". Next: "
                    + String.join("; ", timetables.forPeople(TimetableOptions.nextSlots(timetable, 3))));
            try {
                reportUntilStopped(schedule);
            } finally {
                if (Signals.wasReceived() && schedule.state() == ScheduleState.RUNNING) {
                    Terminal.warn("Letting the command finish. Signal again to kill");
                }
            }
        }
        return Exit.OK;
    }

    private Missed policy() {
        return Stream.of(Missed.values())
                .filter(choice -> choice.name().equalsIgnoreCase(missed.strip()))
                .findAny()
                .orElseThrow(() -> Failure.usage("--missed takes latest, all or skip, not " + Text.quote(missed)));
    }

    private Schedule.Builder builder(SessionManager session, Timetable timetable) {
        Schedule.Builder builder =
                Schedule.builder(session, path, timetable).closeTimeout(ChronoUnit.FOREVER.getDuration());
        Optional.ofNullable(maxAttempts).ifPresent(builder::maxAttempts);
        Optional.ofNullable(timeLimit).ifPresent(builder::timeLimit);
        Optional.ofNullable(maxLateness).ifPresent(builder::maxLateness);
        return builder;
    }

    /** Says why this member would run nothing, each time that changes. */
    private void reportUntilStopped(Schedule schedule) throws InterruptedException, ExecutionException {
        String reported = "";
        do {
            String news = switch (schedule.state()) {
                case SUPERSEDED ->
                    "Standing by, since a member that started later has another timetable. See 'baton schedule status "
                            + path + "'";
                case PAUSED -> "The schedule is paused. 'baton schedule resume " + path + "' lets it go on";
                case FAILED ->
                    schedule.failure()
                            .map(cause -> cause.getMessage() + ". Trying again")
                            .orElse("");
                default -> "";
            };
            if (!news.isEmpty() && !news.equals(reported)) {
                Terminal.warn(news);
            }
            reported = news;
        } while (!Deadline.after(STATE_CHECK).await(mustStop));
        mustStop.get();
    }

    private void attempt(SessionManager session, UserCommand command, Run run) throws InterruptedException {
        Map<String, String> variables = Map.of(
                "BATON_SLOT", run.slot().toString(),
                "BATON_ATTEMPT", Integer.toString(run.attempt()),
                "BATON_TOKEN", Long.toString(run.token()));
        LeaseSupervisor supervisor = new LeaseSupervisor(session, run::timeLeft);
        // Either the lease is renewed, or it lapses and this is interrupted.
        while (!supervisor.mayRun()) {
            Thread.sleep(LEASE_CHECK.toMillis());
        }
        OptionalInt exitCode = OptionalInt.empty();
        try (ProcessTree tree = command.start(variables, new byte[0])) {
            exitCode = supervisor.supervise(tree);
            if (exitCode.orElse(0) != 0) {
                tree.shutdownCause().ifPresent(this::stop);
            }
        } catch (InterruptedException ended) {
            // Closing the tree has killed the command.
        } catch (Failure cannotStart) {
            stop(cannotStart);
            throw new FailedAttempt(cannotStart.text());
        }
        if (exitCode.orElse(-1) != 0) {
            String stopped = run.isValid()
                    ? " was stopped, because ZooKeeper was out of reach"
                    : " was killed, because its run had ended";
            String how = words.get(0) + (exitCode.isPresent() ? " exited with " + exitCode.getAsInt() : stopped);
            Terminal.warn("Attempt " + run.attempt() + " at " + run.slot() + " failed: " + how);
            throw new FailedAttempt(how);
        }
    }

    /** Leaves the slot's other attempts to machines that can run the command. */
    private void stop(Failure cause) {
        var unused = started.join().closeAsync();
        mustStop.completeExceptionally(cause);
    }
}
