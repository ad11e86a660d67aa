package dev.baton.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.baton.cli.common.Exit;
import dev.baton.election.Election;
import dev.baton.locks.FairLock;
import dev.baton.locks.FairSemaphore;
import dev.baton.locks.Hold;
import dev.baton.locks.KeyedLocks;
import dev.baton.session.SessionManager;
import dev.baton.testkit.Link;
import java.nio.file.Files;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class EndHoldIT extends OnOneServer {
    /** Takes a while over SIGTERM, and leaves a file when it is done. */
    private static final String SLOW_TO_STOP =
            "trap 'sleep 0.5; touch stopped; exit' TERM; echo token $BATON_TOKEN; while :; do sleep 0.05; done 2>/dev/null";

    @Test
    void unlockLetsAHoldersCommandStopBeforeItsSuccessorStarts() throws Exception {
        TestProcess holder = baton("lock PATH --label nightly -- sh -c", SLOW_TO_STOP);
        String token = holder.awaitOutput("token (\\d+)\n");
        var successorSawIt =
                FairLock.of(SESSION, path).acquireAsync().thenApply(hold -> Files.exists(directory.resolve("stopped")));
        assertThat(baton("unlock PATH --token " + token).error(Exit.USAGE)).contains("\"nightly\"", "--yes");

        assertThat(baton("unlock PATH --yes --timeout 1m --token " + token).output())
                .contains("\"nightly\"", token);
        assertThat(successorSawIt).succeedsWithin(PATIENCE).isEqualTo(true);
        assertThat(holder.error(Exit.LOST)).contains("was ended on request", "the command was stopped");
        assertThat(baton("unlock PATH --yes --force --token " + token).error(Exit.FAILED))
                .contains("No holder");
        assertThat(FairLock.of(SESSION, path).participants(PATIENCE)).hasSize(1);
    }

    @Test
    void stepDownLetsAMastersCommandStopBeforeItsSuccessorLeads() throws Exception {
        TestProcess master = baton("elect PATH --label one -- sh -c", SLOW_TO_STOP);
        master.awaitOutput("token");
        Election standby = keep(Election.builder(SESSION, path)
                .takeoverDelay(Duration.ofHours(1))
                .join());
        assertThat(baton("step-down PATH --yes --token 1").error(Exit.FAILED)).contains("not 1");

        TestProcess stepDown = baton("step-down PATH --yes --json --timeout 1m");
        standby.awaitLeadership(PATIENCE);
        assertThat(directory.resolve("stopped")).exists();
        assertThat(stepDown.json().path("label").asText()).isEqualTo("one");
        assertThat(master.error(Exit.LOST)).contains("was ended on request");
    }

    @Test
    void aHolderThatDoesNotAnswerIsOnlyRemovedByForce() throws Exception {
        Link link = keep(SERVER.newLink());
        SessionManager cutOff = keep(SessionManager.builder(link.connectString())
                .sessionTimeout(Duration.ofMinutes(1))
                .build());
        long token =
                KeyedLocks.of(cutOff, path).forKey("order/17").acquire(PATIENCE).token();
        link.cut();

        assertThat(baton("unlock PATH --key order/17 --yes --timeout 3s --token " + token)
                        .error(Exit.BUSY))
                .contains("does not answer", "--force");
        assertThat(baton("unlock PATH --key order/17 --yes --force --token " + token)
                        .output())
                .contains("Deleted the node", "may still be running");
        assertThat(KeyedLocks.of(SESSION, path).forKey("order/17").tryAcquire().map(this::keep))
                .isPresent();
    }

    @Test
    void statusShowsPermitsThatHaveEndedButAreNotClosed() throws Exception {
        FairSemaphore semaphore = FairSemaphore.of(SESSION, path, 1);
        Hold hold = keep(semaphore.acquire(PATIENCE));
        long token = semaphore.participants(PATIENCE).get(0).token();

        JsonNode report =
                baton("unlock PATH --yes --json --timeout 1m --token " + token).json();
        assertThat(report.path("outcome").asText()).isEqualTo("grant_ended");
        assertThat(hold.isValid()).isFalse();
        assertThat(baton("status PATH").output()).containsPattern("ended, not closed +tester +" + token);
    }

    @Test
    void aMistypedTokenIsNotTakenForASecret() throws Exception {
        assertThat(baton("unlock PATH --token seven").error(Exit.USAGE))
                .contains("seven")
                .doesNotContain("secret");
    }
}
