package dev.baton.election;

import static java.util.Objects.requireNonNull;

import dev.baton.election.internal.CandidateRecord;
import dev.baton.election.internal.ElectionNodes;
import dev.baton.session.BatonException;
import dev.baton.session.ClosedException;
import dev.baton.session.DeadlineExceededException;
import dev.baton.session.Subscription;
import dev.baton.session.internal.client.BlockingClient;
import dev.baton.session.internal.client.Core;
import dev.baton.session.internal.recipe.FollowedNode;
import dev.baton.session.internal.recipe.UserListener;
import dev.baton.session.internal.runtime.ChangeSignal;
import dev.baton.session.internal.runtime.Deadline;
import dev.baton.session.internal.runtime.Subscribers;
import dev.baton.session.internal.wire.Request;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * An observer's view of the master node, for callers' threads and listeners.
 */
final class MasterWatch implements ElectionObserver, FollowedNode.Listener {
    private final Core core;
    private final ElectionNodes nodes;
    private final FollowedNode master;
    private final Subscribers<Consumer<MasterView>> listeners = new Subscribers<>();
    private final ChangeSignal changes = new ChangeSignal();

    private volatile MasterView view = MasterView.NOT_KNOWN;
    private volatile @Nullable BatonException failure;
    private volatile boolean closed;

    private MasterWatch(Core core, ElectionNodes nodes) {
        this.core = core;
        this.nodes = nodes;
        this.master = new FollowedNode(core, nodes.master(), this);
    }

    static ElectionObserver start(Core core, ElectionNodes nodes) {
        core.checkOpen();
        core.admit(nodes.path());
        MasterWatch watch = new MasterWatch(core, nodes);
        core.loop().execute(watch.master::start);
        return watch;
    }

    @Override
    public void seen(Request.@Nullable Node node) {
        if (node == null) {
            show(MasterView.NONE, null);
        } else {
            nodes.checkEphemeral(node);
            show(
                    MasterView.of(
                            CandidateRecord.parse(nodes.master(), node.data()).asMaster(node.stat())),
                    null);
        }
    }

    @Override
    public void failed(BatonException cause, boolean first) {
        if (first) {
            core.log(MasterWatch.class)
                    .error("Cannot observe the election at {}: {}", nodes.path(), cause.getMessage());
        }
        show(MasterView.NOT_KNOWN, cause);
    }

    @Override
    public void outOfTouch() {
        show(MasterView.NOT_KNOWN, null);
    }

    private void show(MasterView next, @Nullable BatonException why) {
        failure = why;
        if (!next.equals(view)) {
            view = next;
            listeners.forEach(listener -> listener.accept(next));
        }
        changes.signal();
    }

    @Override
    public MasterView current() {
        return closed ? MasterView.NOT_KNOWN : view;
    }

    @Override
    public MasterView awaitKnown(Duration timeout) throws InterruptedException {
        Deadline deadline = Deadline.after(timeout);
        return changes.awaitAnswer(deadline, () -> {
                    checkOpen();
                    BatonException cause = failure;
                    if (cause != null) {
                        throw cause;
                    }
                    return Optional.of(view).filter(MasterView::isKnown);
                })
                .orElseThrow(() -> new DeadlineExceededException(
                        "ZooKeeper did not say who is master of " + nodes.path() + " within " + deadline));
    }

    @Override
    public Subscription addListener(Consumer<MasterView> listener) {
        requireNonNull(listener, "listener");
        UserListener<MasterView> relay = UserListener.ofStates(core, "the election at " + nodes.path(), next -> {
            if (!closed) {
                listener.accept(next);
            }
        });
        return relay.join(listeners, () -> List.of(view));
    }

    @Override
    public List<Candidate> candidates(Duration timeout) throws InterruptedException {
        checkOpen();
        return nodes.listCandidates(new BlockingClient(core, Deadline.after(timeout)));
    }

    @Override
    public void close() {
        if (!closed) {
            closed = true;
            changes.signal();
            core.loop().execute(master::close);
        }
    }

    private void checkOpen() {
        if (closed) {
            throw new ClosedException("The observer of " + nodes.path() + " is closed");
        }
        core.checkOpen();
    }
}
