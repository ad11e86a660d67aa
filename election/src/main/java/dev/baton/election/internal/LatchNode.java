package dev.baton.election.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.baton.session.BatonException;
import dev.baton.session.internal.client.Session;
import dev.baton.session.internal.recipe.OwnNode;
import dev.baton.session.internal.runtime.Scope;
import dev.baton.session.internal.wire.Op;
import dev.baton.session.internal.wire.Paths;
import dev.baton.session.internal.wire.Request;
import dev.baton.session.internal.wire.WatchKind;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.zookeeper.CreateMode;
import org.jspecify.annotations.Nullable;

/**
 * A candidate's place among Curator's {@code LeaderLatch}es for one try. Its node has a latch's name and data, so that the
 * latches wait behind it and list it. It waits behind them likewise, and is first once a listing shows its own node and no
 * earlier one. Nobody can get ahead of it after that. It never writes to a node, since a latch that saw a write would stop
 * watching.
 */
final class LatchNode implements OwnNode.Listener {
    private static final String MARKER = "latch-";

    /** Curator's order: by the text after the last marker. */
    private static final Comparator<String> ORDER =
            Comparator.comparing(name -> name.substring(name.lastIndexOf(MARKER)));

    private final Session session;
    private final String path;
    private final CandidateNode place;
    private final CandidateNode.Listener listener;
    private final OwnNode node;
    private final Scope round = new Scope();
    private final CompletableFuture<Void> gone = new CompletableFuture<>();
    private boolean left;

    LatchNode(CandidateNode place, String path, CandidateNode.Listener listener) {
        this.session = place.session;
        this.path = path;
        this.place = place;
        this.listener = listener;
        String prefix = Paths.child(path, prefixFor(place.record));
        Op.Create create = Op.create(prefix, place.record.id().getBytes(UTF_8), CreateMode.EPHEMERAL_SEQUENTIAL);
        this.node = new OwnNode(session, List.of(), create, "The place in the latch at " + path, this);
    }

    /** The start of the name of a candidate's node. */
    static String prefixFor(CandidateRecord record) {
        return "_c_" + record.nonce() + "-" + MARKER;
    }

    static boolean isLatch(String name) {
        return name.contains(MARKER);
    }

    void take() {
        node.create();
    }

    String path() {
        return node.path();
    }

    /** Completes when the node is gone. */
    CompletableFuture<Void> leave() {
        left = true;
        round.reset();
        node.remove();
        return gone;
    }

    @Override
    public void created() {
        look();
    }

    private void look() {
        round.reset();
        session.read(round, new Request.GetChildren(path, false), listener::displaced, children -> {
            List<String> names = children == null
                    ? List.of()
                    : children.names().stream()
                            .filter(LatchNode::isLatch)
                            .sorted(ORDER)
                            .toList();
            // If it is missing it has been deleted, which the node is about to report.
            int position = names.indexOf(Paths.name(node.path()));
            if (position == 0) {
                listener.placed(place);
            } else if (position > 0) {
                waitBehind(Paths.child(path, names.get(position - 1)));
            }
        });
    }

    private void waitBehind(String ahead) {
        round.hold(session.watch(ahead, WatchKind.DATA, event -> look()));
        session.read(round, new Request.GetData(ahead, true), listener::displaced, found -> {
            if (found == null) {
                look();
            } else {
                listener.behindLatch(place);
            }
        });
    }

    @Override
    public void stuck(BatonException why) {
        listener.stuck(why);
    }

    @Override
    public void gone(@Nullable BatonException cause) {
        round.reset();
        if (!left && cause != null) {
            listener.displaced(cause);
        }
        gone.complete(null);
    }
}
