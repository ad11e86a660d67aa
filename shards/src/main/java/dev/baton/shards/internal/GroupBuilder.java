package dev.baton.shards.internal;

import dev.baton.session.InvalidInputException;
import dev.baton.session.LimitExceededException;
import dev.baton.session.Subscription;
import dev.baton.session.internal.client.Core;
import dev.baton.session.internal.recipe.Names;
import dev.baton.session.internal.recipe.Options;
import dev.baton.session.internal.runtime.Backoff;
import dev.baton.session.internal.runtime.Deadline;
import dev.baton.session.internal.runtime.Text;
import dev.baton.session.internal.wire.Limits;
import dev.baton.shards.ShardGroup;
import dev.baton.shards.ShardListener;
import dev.baton.shards.ShardTask;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Collects and checks a member's options. */
public final class GroupBuilder implements ShardGroup.Builder {
    private static final int DATA_BYTES = 4096;

    /** What the session counts for a shard's two ephemeral nodes, beyond the group's path. */
    private static final int EPHEMERAL_BYTES_PER_SHARD = 94;

    /** The times are in nanoseconds. */
    record Settings(
            int count,
            String id,
            String data,
            @Nullable ShardTask task,
            @Nullable ShardListener listener,
            long rebalanceDelay,
            long stepDownTimeout,
            Backoff restart,
            int maxAttempts,
            long declineTime) {}

    private final Core core;
    private final GroupNodes nodes;
    private final int count;
    private String id;
    private String data = "";
    private @Nullable ShardTask task;
    private @Nullable ShardListener listener;
    private long rebalanceDelay = TimeUnit.SECONDS.toNanos(3);
    private long stepDownTimeout = TimeUnit.SECONDS.toNanos(10);
    private Backoff restart = new Backoff(Duration.ofSeconds(1), Duration.ofSeconds(30));
    private int maxAttempts = 3;
    private long declineTime = TimeUnit.MINUTES.toNanos(1);

    public GroupBuilder(Core core, GroupNodes nodes, int count) {
        if (count < 1) {
            throw new InvalidInputException("A group needs at least 1 shard, but the count is " + count);
        }
        if (count > GroupNodes.MOST_SHARDS) {
            throw new LimitExceededException(
                    "A group has at most " + GroupNodes.MOST_SHARDS + " shards, but the count is " + count);
        }
        int pathBytes = core.settings().overhead().chroot() + Text.utf8Length(nodes.path());
        // One more than the count, for the member's own node.
        int fitting = Limits.EPHEMERAL_BYTES / (2 * pathBytes + EPHEMERAL_BYTES_PER_SHARD) - 1;
        if (count > fitting) {
            throw new LimitExceededException("A session can own " + fitting + " shards below a path of " + pathBytes
                    + " bytes, and the last member must own all " + count + "; use a shorter path");
        }
        this.core = core;
        this.nodes = nodes;
        this.count = count;
        this.id = Text.printable(core.settings().clientName());
    }

    @Override
    public ShardGroup.Builder memberId(String id) {
        this.id = Options.line("member's id", id);
        return this;
    }

    @Override
    public ShardGroup.Builder data(String data) {
        this.data = Options.text("member's data", Names.wellFormed("member's data", data), DATA_BYTES);
        return this;
    }

    @Override
    public ShardGroup.Builder runWhileOwner(ShardTask task) {
        this.task = Options.once("A member", "task", this.task, task);
        return this;
    }

    @Override
    public ShardGroup.Builder listener(ShardListener listener) {
        this.listener = Options.once("A member", "listener", this.listener, listener);
        return this;
    }

    @Override
    public ShardGroup.Builder rebalanceDelay(Duration delay) {
        rebalanceDelay = Deadline.checkedNanos("rebalanceDelay", delay);
        return this;
    }

    @Override
    public ShardGroup.Builder stepDownTimeout(Duration timeout) {
        stepDownTimeout = Deadline.checkedNanos("stepDownTimeout", timeout);
        return this;
    }

    @Override
    public ShardGroup.Builder backoff(Duration first, Duration longest) {
        if (Options.positiveNanos("The first backoff", first) > Options.positiveNanos("The longest backoff", longest)) {
            throw new InvalidInputException(
                    "The first backoff, " + Text.of(first) + ", is longer than the longest, " + Text.of(longest));
        }
        restart = new Backoff(first, longest);
        return this;
    }

    @Override
    public ShardGroup.Builder maxAttempts(int attempts) {
        if (attempts < 1) {
            throw new InvalidInputException("maxAttempts must be at least 1, but is " + attempts);
        }
        maxAttempts = attempts;
        return this;
    }

    @Override
    public ShardGroup.Builder declineTime(Duration time) {
        declineTime = Options.positiveNanos("declineTime", time);
        return this;
    }

    @Override
    public ShardGroup join() {
        core.checkOpen();
        core.admit(nodes.path());
        Subscription counted = nodes.countOpen(core, count);
        core.takeTurns(nodes.path());
        Settings settings = new Settings(
                count, id, data, task, listener, rebalanceDelay, stepDownTimeout, restart, maxAttempts, declineTime);
        return JoinedGroup.start(Member.of(core, nodes, settings), counted);
    }
}
