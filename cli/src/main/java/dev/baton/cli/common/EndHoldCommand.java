package dev.baton.cli.common;

import dev.baton.session.ReleaseOutcome;
import dev.baton.session.SessionManager;
import dev.baton.session.internal.runtime.Text;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** What {@code unlock} and {@code step-down} share: find one holder, ask it or delete its node, and say what came of it. */
public abstract class EndHoldCommand implements Callable<Integer> {
    public static final String EXIT_CODES =
            "%nThe exit code is 75 if it does not answer, and 1 if there is no such holder.";

    private static final String RISK = "while its work may still be running; only a fencing token keeps the two apart";

    @Parameters(index = "0", paramLabel = "PATH", converter = NodePath.class, description = "The recipe's path.")
    protected String path = "";

    @Mixin
    Confirmation confirmation = new Confirmation();

    @Option(names = "--force", description = "Delete its node instead of asking. Its work may overlap its successor's.")
    boolean force;

    @Option(
            names = {"-t", "--timeout"},
            paramLabel = "TIME",
            description = "How long to wait for its answer. Default: 10s.")
    Duration timeout = Duration.ofSeconds(10);

    @Mixin
    OutputFormat format = new OutputFormat();

    @Mixin
    protected Connection connection = new Connection();

    /** One of the library's calls on the holder with a token. */
    public interface Action<R> {
        R on(long token, Duration timeout) throws InterruptedException;
    }

    /**
     * The one that is to give way.
     *
     * @param role such as "master", for messages
     */
    public record Target(String role, String label, long token, Action<ReleaseOutcome> ask, Action<Boolean> delete) {}

    record Report(String path, String label, long token, String outcome) {}

    /** Fails if there is no such holder. */
    protected abstract Target find(SessionManager session) throws InterruptedException;

    @Override
    public final Integer call() throws InterruptedException {
        if (timeout.compareTo(Duration.ofSeconds(1)) < 0) {
            throw Failure.usage("--timeout must be at least 1s, to leave the holder time to answer");
        }
        try (SessionManager session = connection.open()) {
            Target target = find(session);
            String who = Text.quote(target.label()) + " (" + target.role() + " of " + path + ", token " + target.token()
                    + ")";
            confirmation.require(
                    force
                            ? "delete the node of " + who + ", and let a successor start " + RISK
                            : "ask " + who + " to give way");
            if (force) {
                delete(target, who);
            } else {
                ask(target, who);
            }
        }
        return Exit.OK;
    }

    private void ask(Target target, String who) throws InterruptedException {
        ReleaseOutcome outcome = target.ask().on(target.token(), timeout);
        String done = switch (outcome) {
            case RELEASED -> who + " has given way";
            case GRANT_ENDED ->
                "The grant of " + who + " has ended. Its successor waits until it has stopped; --force would not wait";
            case NOT_HELD -> throw goneMeanwhile(who);
            case NO_ANSWER ->
                throw new Failure(
                        Exit.BUSY,
                        who + " does not answer: it is frozen or cut off, or runs Baton 0.1 or another library."
                                + " Stop its process, or add --force to delete its node. A successor then starts "
                                + RISK);
        };
        report(target, Text.tag(outcome), done);
    }

    private void delete(Target target, String who) throws InterruptedException {
        if (!target.delete().on(target.token(), connection.requestTimeout)) {
            throw goneMeanwhile(who);
        }
        report(target, "deleted", "Deleted the node of " + who + ". A successor can start " + RISK);
    }

    private static Failure goneMeanwhile(String who) {
        return new Failure(Exit.FAILED, who + " has just gone by itself, so nothing was done");
    }

    private void report(Target target, String outcome, String sentence) {
        format.print(new Report(path, target.label(), target.token(), outcome), () -> List.of(sentence));
    }
}
