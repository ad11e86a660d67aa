package dev.baton.election.internal;

import static java.util.Objects.requireNonNull;

import dev.baton.session.BatonException;
import dev.baton.session.GrantLostException;
import dev.baton.session.Subscription;
import dev.baton.session.internal.client.Session;
import dev.baton.session.internal.recipe.OwnNode;
import dev.baton.session.internal.runtime.Scope;
import dev.baton.session.internal.runtime.Subscribers;
import dev.baton.session.internal.wire.Op;
import dev.baton.session.internal.wire.Paths;
import dev.baton.session.internal.wire.Request;
import dev.baton.session.internal.wire.WatchKind;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.apache.zookeeper.CreateMode;
import org.jspecify.annotations.Nullable;

/**
 * A candidate's own node for one try. It lists the candidate, keeps the lease renewed, and spares a large election a
 * stampede: only the few oldest candidates watch the master node. It has no say in who may lead.
 */
public final class CandidateNode {
    /** The master and three standbys, so that a dead standby or two do not hold up a hand-over. */
    public static final int FRONT = 4;

    /** Nothing but {@code stuck} is called after {@link #leave}. */
    interface Listener {
        /** It may try for the master node. Called once. */
        void placed(CandidateNode place);

        /** It waits for its turn in a latch, and will be placed then. */
        void behindLatch(CandidateNode place);

        /** A {@link GrantLostException} after a deletion or the session's end, and otherwise a failure. */
        void displaced(BatonException cause);

        void stuck(BatonException why);
    }

    final Session session;
    private final ElectionNodes nodes;
    final CandidateRecord record;
    private final Listener listener;
    private final OwnNode node;
    private final CompletableFuture<Void> gone = new CompletableFuture<>();
    private final Scope round = new Scope();
    private final Subscribers<Runnable> awaitingFront = new Subscribers<>();
    /** The watch on each of the few places just ahead, by name. */
    private final Map<String, Scope> ahead = new LinkedHashMap<>();
    /** Nodes that only look like candidates. No session's end removes them, so they must not fill the front. */
    private final Set<String> strangers = new HashSet<>();

    private @Nullable LatchNode latch;
    private boolean announced;
    private boolean atFront;
    private boolean left;

    CandidateNode(Session session, ElectionNodes nodes, CandidateRecord record, Listener listener) {
        this.session = session;
        this.nodes = nodes;
        this.record = record;
        this.listener = listener;
        Op.Create create =
                Op.create(nodes.candidate(record.nonce() + "-"), record.toBytes(), CreateMode.EPHEMERAL_SEQUENTIAL);
        this.node = new OwnNode(session, List.of(), create, "The candidacy at " + nodes.path(), new NodeEvents());
    }

    String path() {
        return node.path();
    }

    /** With a latch's path, it is placed only once it is first there too. */
    void take(@Nullable String latchPath) {
        latch = latchPath == null ? null : new LatchNode(this, latchPath, listener);
        node.create();
    }

    /** The path of its node in a latch, once it is placed. */
    Optional<String> latchNode() {
        return Optional.ofNullable(latch).map(LatchNode::path);
    }

    /** Only one candidate at a time gets past a latch, so that one must watch the master however young it is. */
    boolean isAtFront() {
        return atFront || latch != null;
    }

    /** Runs the action if this place, which is not at the front now, gets there. */
    Subscription onReachingFront(Runnable action) {
        return awaitingFront.add(action);
    }

    /** Completes when its nodes are gone. */
    CompletableFuture<Void> leave() {
        left = true;
        stopLooking();
        node.remove();
        return latch == null ? gone : CompletableFuture.allOf(gone, latch.leave());
    }

    private void survey() {
        round.reset();
        session.read(round, new Request.GetChildren(nodes.candidates(), false), listener::displaced, children -> {
            List<String> names =
                    new ArrayList<>(ElectionNodes.inOrder(children == null ? List.of() : children.names()));
            names.removeAll(strangers);
            int position = names.indexOf(Paths.name(node.path()));
            if (position < 0) {
                return; // Deleted, which the node is about to report.
            }
            atFront = position < FRONT;
            // This place cannot reach the front while all of these stand.
            watchOnly(atFront ? List.of() : names.subList(position - FRONT, position));
            if (atFront) {
                awaitingFront.forEach(Runnable::run);
            }
            if (!announced) {
                announced = true;
                if (latch == null) {
                    listener.placed(this);
                } else {
                    latch.take();
                }
            }
        });
    }

    /** Keeps the watches that still stand, so that one departure costs one new watch. */
    private void watchOnly(List<String> names) {
        List.copyOf(ahead.keySet()).stream()
                .filter(name -> !names.contains(name))
                .forEach(this::forget);
        names.stream().filter(name -> !ahead.containsKey(name)).forEach(this::watch);
    }

    private void watch(String name) {
        String path = nodes.candidate(name);
        Scope watching = new Scope();
        ahead.put(name, watching);
        watching.hold(session.watch(path, WatchKind.DATA, event -> surveyAfter(name)));
        session.read(watching, new Request.GetData(path, true), listener::displaced, found -> {
            if (found == null) {
                surveyAfter(name);
            } else if (found.stat().getEphemeralOwner() == 0) {
                strangers.add(name);
                surveyAfter(name);
            }
        });
    }

    private void surveyAfter(String name) {
        forget(name);
        survey();
    }

    private void forget(String name) {
        requireNonNull(ahead.remove(name)).reset();
    }

    private void stopLooking() {
        round.reset();
        watchOnly(List.of());
    }

    private final class NodeEvents implements OwnNode.Listener {
        @Override
        public void created() {
            survey();
        }

        @Override
        public void stuck(BatonException why) {
            listener.stuck(why);
        }

        @Override
        public void gone(@Nullable BatonException cause) {
            stopLooking();
            if (!left && cause != null) {
                listener.displaced(cause);
            }
            gone.complete(null);
        }
    }
}
