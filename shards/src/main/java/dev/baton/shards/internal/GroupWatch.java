package dev.baton.shards.internal;

import static java.util.Objects.requireNonNull;

import dev.baton.session.BatonException;
import dev.baton.session.ClosedException;
import dev.baton.session.DeadlineExceededException;
import dev.baton.session.Subscription;
import dev.baton.session.internal.client.Core;
import dev.baton.session.internal.recipe.FollowedNode;
import dev.baton.session.internal.recipe.UserListener;
import dev.baton.session.internal.runtime.ChangeSignal;
import dev.baton.session.internal.runtime.Deadline;
import dev.baton.session.internal.runtime.Scope;
import dev.baton.session.internal.runtime.Subscribers;
import dev.baton.session.internal.wire.Request;
import dev.baton.shards.ShardObserver;
import dev.baton.shards.ShardView;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** An observer's view of a group's count, members and owners, for callers' threads and listeners. */
public final class GroupWatch implements ShardObserver {
    private final Core core;
    private final GroupNodes nodes;
    private final Root root = new Root();
    private final Folder<MemberList.Entry> members = new Folder<>();
    private final Folder<GroupNodes.Owner> owners = new Folder<>();
    private final Scope following = new Scope();
    private final Subscribers<Consumer<Boolean>> listeners = new Subscribers<>();
    private final ChangeSignal changes = new ChangeSignal();
    private volatile GroupView view = GroupView.UNREAD;
    private volatile @Nullable BatonException failure;
    private volatile boolean closed;

    private GroupWatch(Core core, GroupNodes nodes) {
        this.core = core;
        this.nodes = nodes;
    }

    public static ShardObserver start(Core core, GroupNodes nodes) {
        core.checkOpen();
        core.admit(nodes.path());
        GroupWatch watch = new GroupWatch(core, nodes);
        watch.following.hold(nodes.countOpen(core, 0));
        core.takeTurns(nodes.path());
        core.loop().execute(watch::follow);
        return watch;
    }

    private void follow() {
        var count = new FollowedNode(core, nodes.path(), root);
        var memberNodes = new FollowedChildren<>(
                core, nodes.live(), nodes.members(), MemberRecord.MOST_BYTES, MemberList.Entry::parse, members);
        var ownerNodes = new FollowedChildren<>(
                core, nodes.live(), nodes.owners(), GroupNodes.SMALL_NODE_BYTES, GroupNodes::parseOwner, owners);
        List.of(count, memberNodes, ownerNodes).forEach(following::hold);
        count.start();
        memberNodes.start();
        ownerNodes.start();
    }

    private void show() {
        List<Part> parts = List.of(root, members, owners);
        BatonException cause = null;
        for (Part part : parts) {
            cause = cause == null ? part.refusal : cause;
        }
        if (cause != null && failure == null) {
            core.log(GroupWatch.class).error("Cannot observe the shards at {}: {}", nodes.path(), cause.getMessage());
        }
        failure = cause;
        GroupView next = parts.stream().allMatch(part -> part.current)
                ? GroupView.of(root.count, members.children, owners.children)
                : view.outOfDate();
        if (!next.equals(view)) {
            view = next;
            listeners.forEach(listener -> listener.accept(true));
        }
        changes.signal();
    }

    @Override
    public ShardView current() {
        return closed ? view.outOfDate() : view;
    }

    @Override
    public ShardView awaitCurrent(Duration timeout) throws InterruptedException {
        Deadline deadline = Deadline.after(timeout);
        return changes.awaitAnswer(deadline, this::answer)
                .orElseThrow(() -> new DeadlineExceededException(
                        "ZooKeeper did not say who owns the shards at " + nodes.path() + " within " + deadline));
    }

    private Optional<ShardView> answer() {
        if (closed) {
            throw new ClosedException("The observer of " + nodes.path() + " is closed");
        }
        core.checkOpen();
        BatonException cause = failure;
        if (cause != null) {
            throw cause;
        }
        return Optional.<ShardView>of(view).filter(ShardView::isCurrent);
    }

    @Override
    public Subscription addListener(Consumer<ShardView> listener) {
        requireNonNull(listener, "listener");
        AtomicReference<@Nullable ShardView> told = new AtomicReference<>();
        // Views are large, so none waits for a slow listener: each call takes the latest.
        UserListener<Boolean> relay = UserListener.ofStates(core, "the shards at " + nodes.path(), changed -> {
            ShardView latest = view;
            if (!closed && !latest.equals(told.getAndSet(latest))) {
                listener.accept(latest);
            }
        });
        return relay.join(listeners, () -> List.of(true));
    }

    @Override
    public void close() {
        closed = true;
        changes.signal();
        core.loop().execute(following::reset);
    }

    /** One of the three things that a view is made of. */
    private abstract class Part {
        boolean current;

        @Nullable
        BatonException refusal;

        final void report(boolean nowCurrent, @Nullable BatonException cause) {
            current = nowCurrent;
            refusal = cause;
            show();
        }
    }

    private final class Root extends Part implements FollowedNode.Listener {
        int count;

        @Override
        public void seen(Request.@Nullable Node node) {
            count = nodes.parseCount(node);
            report(true, null);
        }

        @Override
        public void failed(BatonException cause, boolean first) {
            report(false, cause);
        }

        @Override
        public void outOfTouch() {
            report(false, null);
        }
    }

    private final class Folder<T> extends Part implements FollowedChildren.Listener<T> {
        Map<String, T> children = Map.of();

        @Override
        public void seen(Map<String, T> now) {
            children = now;
            report(true, null);
        }

        @Override
        public void failed(BatonException cause) {
            report(false, cause);
        }

        @Override
        public void outOfTouch() {
            report(false, null);
        }
    }
}
