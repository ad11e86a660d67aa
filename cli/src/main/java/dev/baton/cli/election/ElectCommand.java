package dev.baton.cli.election;

import dev.baton.cli.common.NodePath;
import dev.baton.cli.process.RunUnderGrantCommand;
import dev.baton.election.CandidateState;
import dev.baton.election.Election;
import dev.baton.election.ElectionListener;
import dev.baton.session.EndReason;
import dev.baton.session.Grant;
import dev.baton.session.SessionManager;
import dev.baton.session.internal.runtime.Deadline;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "elect",
        customSynopsis = "baton elect PATH [OPTIONS] -- COMMAND...",
        description = {
            "Run a command for one term as master.",
            "The command and its children are stopped before the term can lapse."
        },
        footer = {
            "%nExample:",
            "  baton elect /elections/billing --label node-1 --data node-1:8080 -- ./billing",
            RunUnderGrantCommand.EXIT_CODES
        })
public final class ElectCommand extends RunUnderGrantCommand {
    private static final Duration STEP_DOWN = Duration.ofSeconds(2);

    @Option(
            names = "--data",
            paramLabel = "TEXT",
            description = "Text for observers, such as this candidate's address.")
    String data = "";

    @Option(
            names = "--beside-latch",
            paramLabel = "PATH",
            converter = NodePath.class,
            description = "Stand only while first in Curator's LeaderLatch at this path.")
    @Nullable
    String latch;

    @Override
    protected String noun() {
        return "term as master";
    }

    @Override
    protected Held acquire(SessionManager session, Duration patience) throws InterruptedException {
        AtomicBoolean taken = new AtomicBoolean();
        CompletableFuture<Void> commandEnded = new CompletableFuture<>();
        Election.Builder builder =
                Election.builder(session, path).data(data).listener(holdingBack(taken, commandEnded));
        Election election = (latch == null ? builder : builder.besideLeaderLatch(latch)).join();
        Grant term = election.awaitLeadership(patience.isZero() ? timeToWinUnopposed(election) : patience);
        // The term is checked after this and before the command starts, so one that ends unheld runs nothing.
        taken.set(true);
        return new Held(term, () -> stepDown(election, commandEnded));
    }

    /** After a step-down that an operator asked for, the successor waits for the listener, and so for the command. */
    private static ElectionListener holdingBack(AtomicBoolean taken, CompletableFuture<Void> commandEnded) {
        return new ElectionListener() {
            @Override
            public void elected(Grant term) {}

            @Override
            public void revoked(EndReason reason) {
                if (taken.get()) {
                    commandEnded.join();
                }
            }
        };
    }

    /** Waits for the step-down to be stored, because the successor may then skip its takeover delay. */
    private static void stepDown(Election election, CompletableFuture<Void> commandEnded) {
        CompletableFuture<Void> left = election.closeAsync().toCompletableFuture();
        commandEnded.complete(null);
        Deadline.after(STEP_DOWN).awaitUninterruptibly(left);
    }

    /** For a timeout of zero: fails if another is master, and otherwise gives the time left to become master. */
    private Duration timeToWinUnopposed(Election election) throws InterruptedException {
        Deadline deadline = Deadline.after(connection.requestTimeout);
        while (election.state() == CandidateState.JOINING && deadline.nanosLeft() > 0) {
            Thread.sleep(10);
        }
        if (election.state() == CandidateState.STANDBY) {
            throw busy("Another candidate is master at " + path);
        }
        return Duration.ofNanos(deadline.nanosLeft());
    }
}
