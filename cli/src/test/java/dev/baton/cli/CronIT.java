package dev.baton.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.baton.cli.common.Exit;
import dev.baton.schedules.Attempt;
import dev.baton.schedules.Schedule;
import java.nio.file.Files;
import java.util.List;
import org.junit.jupiter.api.Test;

class CronIT extends OnOneServer {
    private static final String RARELY = "0 0 29 2 *";

    private List<Attempt> history() throws InterruptedException {
        return Schedule.existsAt(SESSION, path, PATIENCE)
                ? Schedule.control(SESSION, path).history(PATIENCE)
                : List.of();
    }

    private TestProcess member(String options, String timetable, String script) throws Exception {
        TestProcess member = baton("cron PATH " + options, timetable, "--", "sh", "-c", script);
        eventually(() -> member.err().contains("Joined") || !member.isAlive());
        return member;
    }

    @Test
    void standbyFinishesTheSlotOfAMachineThatDies() throws Exception {
        String script =
                "test -e recovered; hang=$?; echo $BATON_SLOT $BATON_ATTEMPT $BATON_TOKEN $$; exec sleep ${hang}000";
        TestProcess first = member("--label one --session-timeout 4s", "every 1s", script);
        String slot = first.awaitOutput("^(\\S+) 1 \\d+ \\d+\n");
        long command = Long.parseLong(first.awaitOutput("(\\d+)\n"));
        Files.createFile(directory.resolve("recovered"));
        TestProcess second = member("--label two --missed SKIP", "@every 1 second", script);

        first.signal("KILL");
        assertThat(second.awaitOutput("(?m)^(\\S+) 2 ")).isEqualTo(slot);
        assertThat(TestProcess.isRunning(command)).isFalse();
    }

    @Test
    void failingCommandIsRetriedAndOperatorsSeeAndSteerIt() throws Exception {
        TestProcess member = member("--label one --max-attempts 2 --zone europe/berlin", RARELY, "exit 3");
        assertThat(member.err())
                .contains("cron 0 0 29 2 * Europe/Berlin")
                .containsPattern("Next: (\\w+ \\d+-02-29 00:00:00 \\+01:00;? ?){3}");

        String slot = baton("schedule trigger PATH").output().strip();
        eventually(() -> history().stream().anyMatch(Attempt::isFinal));
        assertThat(baton("schedule history PATH").output().lines().skip(1))
                .hasSize(2)
                .allMatch(line -> line.matches(slot + " \\(triggered\\) +[12] +one .* failed +sh exited with 3"));

        baton("schedule pause PATH").output();
        JsonNode found = baton("status PATH --json").json().get("schedules").get(0);
        assertThat(found.get("paused").asBoolean()).isTrue();
        assertThat(found.at("/last/error").toString()).contains("sh exited with 3");
        eventually(() -> member.err().contains("The schedule is paused"));
        baton("schedule resume PATH").output();
        assertThat(baton("schedule status PATH").output())
                .containsPattern("State +waiting")
                .containsPattern("Member +one");

        assertThat(baton("schedule delete PATH --yes").error(Exit.BUSY)).contains("\"one\" is a member");
        member.signal("TERM").exits(Exit.SIGNALLED + 15);
        baton("schedule delete PATH --yes").output();
        assertThat(SERVER.client().checkExists().forPath(path)).isNull();
        assertThat(baton("schedule delete PATH --yes").error(Exit.USAGE)).contains("No schedule");
    }

    @Test
    void signalLetsTheCommandFinishAndItsSlotIsRecorded() throws Exception {
        TestProcess member =
                member("--label one", "every 1s", "echo started; until test -e finish; do sleep 0.1; done");
        member.awaitOutput("started");

        member.signal("TERM");
        eventually(() -> member.err().contains("Letting the command finish"));
        Files.createFile(directory.resolve("finish"));
        member.exits(Exit.SIGNALLED + 15);
        assertThat(history()).extracting(Attempt::outcome).containsExactly(Attempt.Outcome.SUCCEEDED);
    }

    @Test
    void timeLimitKillsTheCommand() throws Exception {
        TestProcess member = member("--time-limit 3s --max-attempts 1", RARELY, "echo $$; exec sleep 600");
        Schedule.control(SESSION, path).trigger(PATIENCE);
        long command = Long.parseLong(member.awaitOutput("(\\d+)\n"));

        eventually(() -> history().get(0).outcome() == Attempt.Outcome.TIMED_OUT);
        assertThat(TestProcess.isRunning(command)).isFalse();
    }

    @Test
    void previewNeedsNoServerAndMistakesAreNamed() throws Exception {
        environment.remove("BATON_CONNECT");

        assertThat(baton("schedule preview --zone UTC --count 2", "0 0 0 13 * 5")
                        .output())
                .matches("(Fri \\d+-\\d+-13 00:00:00 \\+00:00\n){2}");
        assertThat(baton("cron PATH", "30 25 * * *", "--", "true").error(Exit.USAGE))
                .contains("\"25\" for the hour");
        assertThat(baton("cron PATH 30 2 1 1 1 -- true").error(Exit.USAGE)).contains("in quotes");
        assertThat(baton("cron PATH @daily --zone Berlin -- true").error(Exit.USAGE))
                .contains("not a time zone");
    }
}
