package dev.baton.session.internal.recipe;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.baton.session.OutcomeUnknownException;
import dev.baton.session.ReleaseOutcome;
import dev.baton.session.internal.client.BlockingClient;
import dev.baton.session.internal.client.Core;
import dev.baton.session.internal.client.Session;
import dev.baton.session.internal.runtime.Deadline;
import dev.baton.session.internal.wire.Op;
import dev.baton.session.internal.wire.Request;
import java.time.Duration;
import java.util.Arrays;

/**
 * An operator's request that a holder give way, as it stands in the holder's own node. The operator adds a last line to the
 * node's data, and the holder replaces that line once its grant has ended.
 *
 * <pre>
 * NONE -> ASKED -> ANSWERED
 * </pre>
 *
 * <p>Invariant: a request never reaches a successor, because it is only written to a node whose name is unique.
 */
public enum ReleaseRequest {
    NONE(""),
    ASKED("\n(asked to release)"),
    ANSWERED("\n(ended on request)");

    private static final Duration POLL = Duration.ofMillis(50);
    private static final Duration LAST_READ = Duration.ofSeconds(1);

    /** How long an operator waits, after the answer, to be able to say that the node has gone too. */
    private static final Duration TIME_TO_CLOSE = Duration.ofSeconds(2);

    private final String line;

    ReleaseRequest(String line) {
        this.line = line;
    }

    public static ReleaseRequest in(Request.Node node) {
        // A node that was never written to only has a label that looks like a request.
        return node.stat().getVersion() == 0 ? NONE : atEndOf(node.data());
    }

    static ReleaseRequest atEndOf(byte[] data) {
        String text = new String(data, UTF_8);
        return text.endsWith(ASKED.line) ? ASKED : text.endsWith(ANSWERED.line) ? ANSWERED : NONE;
    }

    /** The node's data as its owner wrote it. */
    public static byte[] ownData(Request.Node node) {
        return Arrays.copyOf(node.data(), node.data().length - in(node).line.length());
    }

    /** Asks the owner of a uniquely named node, and waits for what it does. Blocks, so not for the loop. */
    public static ReleaseOutcome ask(Core core, String path, Deadline deadline) throws InterruptedException {
        BlockingClient client = new BlockingClient(core, deadline);
        Deadline wait = deadline.leaving(LAST_READ);
        ReleaseRequest seen = NONE;
        while (true) {
            Request.Node node = client.read(new Request.GetData(path, false)).orElse(null);
            if (node == null) {
                return ReleaseOutcome.RELEASED;
            }
            if (in(node) == ANSWERED && seen != ANSWERED && wait.nanosLeft() > TIME_TO_CLOSE.toNanos()) {
                wait = Deadline.after(TIME_TO_CLOSE);
            }
            seen = in(node);
            if (seen == NONE) {
                try {
                    client.write(ASKED.writeTo(path, node));
                } catch (OutcomeUnknownException lostReply) {
                    if (deadline.nanosLeft() == 0) {
                        throw lostReply;
                    }
                }
            } else if (wait.nanosLeft() == 0) {
                return seen == ANSWERED ? ReleaseOutcome.GRANT_ENDED : ReleaseOutcome.NO_ANSWER;
            } else {
                Thread.sleep(POLL.toMillis());
            }
        }
    }

    /** Tells the operator that the grant has ended, which must be so. On the loop. */
    static void answer(Session session, String path, Request.Node node) {
        session.cleanUp(ANSWERED.writeTo(path, node));
    }

    private Request.Write writeTo(String path, Request.Node node) {
        byte[] own = ownData(node);
        byte[] data = Arrays.copyOf(own, own.length + line.length());
        System.arraycopy(line.getBytes(UTF_8), 0, data, own.length, line.length());
        return Request.write(Op.setData(path, data, node.stat().getVersion()));
    }
}
