package dev.baton.shards.internal;

import dev.baton.session.BatonException;
import dev.baton.session.ClosedException;
import dev.baton.session.DeadlineExceededException;
import dev.baton.session.Subscription;
import dev.baton.session.internal.client.Core;
import dev.baton.session.internal.recipe.UsersStage;
import dev.baton.session.internal.runtime.Deadline;
import dev.baton.session.internal.runtime.Futures;
import dev.baton.session.internal.runtime.Text;
import dev.baton.shards.MemberState;
import dev.baton.shards.Shard;
import dev.baton.shards.ShardGroup;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.atomic.AtomicBoolean;

/** The face of a {@link Membership} for callers' threads. */
final class JoinedGroup implements ShardGroup {
    private final Member member;
    private final Core core;
    private final MemberStatus status;
    private final Membership membership;
    private final AtomicBoolean closed = new AtomicBoolean();
    private final CompletableFuture<Void> workStopped = new CompletableFuture<>();
    private final CompletableFuture<Void> nodesGone = new CompletableFuture<>();
    private final UsersStage<Void> whenGone;

    private JoinedGroup(Member member) {
        this.member = member;
        this.core = member.core();
        this.status = member.status();
        this.membership = new Membership(member);
        this.whenGone = new UsersStage<>(core, nodesGone);
    }

    static ShardGroup start(Member member, Subscription counted) {
        JoinedGroup group = new JoinedGroup(member);
        Futures.onDone(group.nodesGone, counted::close);
        member.core().loop().execute(group.membership::start);
        return group;
    }

    @Override
    public String memberId() {
        return member.settings().id();
    }

    @Override
    public int count() {
        return member.settings().count();
    }

    @Override
    public List<Shard> owned() {
        return closed.get() ? List.of() : status.owned();
    }

    @Override
    public Optional<Shard> shardFor(String key) {
        return status.owned(indexFor(key)).filter(shard -> !closed.get());
    }

    @Override
    public int indexFor(String key) {
        return GroupNodes.indexFor(key, count());
    }

    @Override
    public void awaitJoined(Duration timeout) throws InterruptedException {
        Deadline deadline = Deadline.after(timeout);
        if (status.changes().awaitAnswer(deadline, this::joined).isEmpty()) {
            throw new DeadlineExceededException(
                    "Did not join the shards at " + member.nodes().path() + " within " + deadline);
        }
    }

    private Optional<Boolean> joined() {
        if (closed.get()) {
            throw new ClosedException("The member of " + member.nodes().path() + " is closed");
        }
        core.checkOpen();
        if (status.isJoined()) {
            return Optional.of(true);
        }
        failure().ifPresent(cause -> {
            throw cause;
        });
        return Optional.empty();
    }

    @Override
    public MemberState state() {
        return closed.get() ? MemberState.CLOSED : status.state();
    }

    @Override
    public List<Integer> declined() {
        return status.declined();
    }

    @Override
    public Optional<BatonException> failure() {
        return status.failure();
    }

    @Override
    public CompletionStage<Void> drain() {
        core.admit(member.nodes().path());
        return new UsersStage<>(core, Futures.onLoop(core.loop(), membership::drain)).get();
    }

    @Override
    public void resume() {
        core.admit(member.nodes().path());
        core.loop().execute(membership::resume);
    }

    @Override
    public void close() {
        leave();
        if (!member.callbacks().isCaller()) {
            Deadline.after(Duration.ofNanos(member.settings().stepDownTimeout()))
                    .awaitUnlessStuck(workStopped, member.callbacks()::isExiting);
            status.releaseAll();
        }
    }

    @Override
    public CompletionStage<Void> closeAsync() {
        leave();
        return whenGone.get();
    }

    private void leave() {
        if (closed.compareAndSet(false, true)) {
            core.loop().execute(() -> {
                Futures.onDone(membership.leave(), () -> nodesGone.complete(null));
                Futures.onDone(member.callbacks().allFinished(), () -> workStopped.complete(null));
            });
            status.changes().signal();
        }
    }

    @Override
    public String toString() {
        return "ShardGroup[" + member.nodes().path() + ", " + Text.quote(memberId()) + ", " + owned().size() + " of "
                + count() + "]";
    }
}
