package dev.baton.cli.schedules;

import dev.baton.cli.common.Confirmation;
import dev.baton.cli.common.Connection;
import dev.baton.cli.common.Exit;
import dev.baton.cli.common.Failure;
import dev.baton.cli.common.NodePath;
import dev.baton.cli.common.OutputFormat;
import dev.baton.cli.common.Terminal;
import dev.baton.schedules.Schedule;
import dev.baton.schedules.ScheduleControl;
import dev.baton.session.SessionManager;
import dev.baton.session.WriteConflictException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "schedule",
        description = "Inspect and steer a schedule.",
        subcommands = {
            ScheduleCommand.Show.class,
            ScheduleCommand.History.class,
            ScheduleCommand.Trigger.class,
            ScheduleCommand.Pause.class,
            ScheduleCommand.Resume.class,
            ScheduleCommand.Delete.class,
            ScheduleCommand.Preview.class
        },
        footer = {
            "%nExamples:",
            "  baton schedule history /schedules/backup",
            "  baton schedule preview '0 0 13 * 5' --zone UTC"
        })
public final class ScheduleCommand {
    /** What the commands on an existing schedule share. */
    abstract static class Control implements Callable<Integer> {
        @Parameters(index = "0", paramLabel = "PATH", converter = NodePath.class, description = "The schedule's path.")
        String path = "";

        @Mixin
        Connection connection = new Connection();

        abstract void run(ScheduleControl control, Duration timeout) throws InterruptedException;

        @Override
        public final Integer call() throws InterruptedException {
            try (SessionManager session = connection.open()) {
                // Deleting would take a mistyped path for a schedule that is gone already.
                if (!Schedule.existsAt(session, path, connection.requestTimeout)) {
                    throw Failure.usage("No schedule has been started at " + path);
                }
                run(Schedule.control(session, path), connection.requestTimeout);
            } catch (WriteConflictException inUse) {
                throw new Failure(Exit.BUSY, String.valueOf(inUse.getMessage()));
            }
            return Exit.OK;
        }
    }

    @Command(
            name = "status",
            description = "Show a schedule's next and current run, and its members.",
            footer = {"%nExample:", "  baton schedule status /schedules/backup --json"})
    static final class Show extends Control {
        @Mixin
        OutputFormat format = new OutputFormat();

        @Override
        void run(ScheduleControl control, Duration timeout) throws InterruptedException {
            ScheduleSection.Entry entry = ScheduleSection.Entry.of(path, control.status(timeout));
            format.print(entry, entry::lines);
        }
    }

    @Command(
            name = "history",
            description = "List the last 20 attempts, newest first.",
            footer = {"%nExample:", "  baton schedule history /schedules/backup"})
    static final class History extends Control {
        @Mixin
        OutputFormat format = new OutputFormat();

        @Override
        void run(ScheduleControl control, Duration timeout) throws InterruptedException {
            List<AttemptEntry> attempts =
                    control.history(timeout).stream().map(AttemptEntry::of).toList();
            format.print(
                    attempts,
                    () -> attempts.isEmpty()
                            ? List.of("Nothing has run yet")
                            : AttemptEntry.table(attempts).lines());
        }
    }

    @Command(
            name = "trigger",
            description = "Ask for one extra run now, and print its slot.",
            footer = {"%nExample:", "  baton schedule trigger /schedules/backup"})
    static final class Trigger extends Control {
        @Override
        void run(ScheduleControl control, Duration timeout) throws InterruptedException {
            boolean nobody = control.status(timeout).members().isEmpty();
            Terminal.say(control.trigger(timeout).toString());
            if (nobody) {
                Terminal.warn("The schedule has no members, so the run waits for one");
            }
        }
    }

    @Command(
            name = "pause",
            description = "Start no more slots or retries. A run that has begun goes on.",
            footer = {"%nExample:", "  baton schedule pause /schedules/backup"})
    static final class Pause extends Control {
        @Override
        void run(ScheduleControl control, Duration timeout) throws InterruptedException {
            control.pause(timeout);
        }
    }

    @Command(
            name = "resume",
            description = "Go on after a pause. Its slots count as missed.",
            footer = {"%nExample:", "  baton schedule resume /schedules/backup"})
    static final class Resume extends Control {
        @Override
        void run(ScheduleControl control, Duration timeout) throws InterruptedException {
            control.resume(timeout);
        }
    }

    @Command(
            name = "delete",
            description = "Remove a schedule that has no members, and its history.",
            footer = {"%nExample:", "  baton schedule delete /schedules/backup --yes"})
    static final class Delete extends Control {
        @Mixin
        Confirmation confirmation = new Confirmation();

        @Override
        void run(ScheduleControl control, Duration timeout) throws InterruptedException {
            confirmation.require("delete the schedule at " + path + " and its history");
            control.delete(timeout);
        }
    }

    @Command(
            name = "preview",
            description = "Show a timetable's next slots. It needs no server.",
            footer = {"%nExample:", "  baton schedule preview '30 2 * * *' --zone Europe/Berlin"})
    static final class Preview implements Callable<Integer> {
        private static final int MOST_SLOTS = 1_000;

        @Parameters(
                index = "0",
                paramLabel = "TIMETABLE",
                converter = TimetableOptions.Quoted.class,
                description = TimetableOptions.SYNTAX)
        String expression = "";

        @Mixin
        TimetableOptions timetables = new TimetableOptions();

        @Option(names = "--count", paramLabel = "N", description = "How many. Default: 5.")
        int count = 5;

        @Mixin
        OutputFormat format = new OutputFormat();

        @Override
        public Integer call() {
            if (count < 1 || count > MOST_SLOTS) {
                throw Failure.usage("--count must be from 1 to " + MOST_SLOTS);
            }
            List<Instant> slots = TimetableOptions.nextSlots(timetables.parse(expression), count);
            format.print(slots.stream().map(Instant::toString).toList(), () -> timetables.forPeople(slots));
            return Exit.OK;
        }
    }
}
