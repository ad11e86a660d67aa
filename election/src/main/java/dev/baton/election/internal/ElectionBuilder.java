package dev.baton.election.internal;

import dev.baton.election.Election;
import dev.baton.election.ElectionListener;
import dev.baton.election.LeaderTask;
import dev.baton.session.InvalidInputException;
import dev.baton.session.internal.client.Core;
import dev.baton.session.internal.recipe.Options;
import dev.baton.session.internal.runtime.Deadline;
import dev.baton.session.internal.runtime.Text;
import dev.baton.session.internal.wire.Paths;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Collects and checks a candidate's options. */
public final class ElectionBuilder implements Election.Builder {
    static final int DATA_BYTES = 4096;

    /** The times are in nanoseconds. */
    record Settings(
            ElectionNodes nodes,
            String id,
            String data,
            long takeoverDelay,
            long rejoinDelay,
            long stepDownTimeout,
            @Nullable String latch) {}

    private final Core core;
    private final ElectionNodes nodes;
    private String id;
    private String data = "";
    private @Nullable ElectionListener listener;
    private @Nullable LeaderTask task;
    private @Nullable String latch;
    private long takeoverDelay = TimeUnit.SECONDS.toNanos(1);
    private long rejoinDelay = TimeUnit.SECONDS.toNanos(1);
    private long stepDownTimeout = TimeUnit.SECONDS.toNanos(10);

    public ElectionBuilder(Core core, ElectionNodes nodes) {
        this.core = core;
        this.nodes = nodes;
        this.id = Text.printable(core.settings().clientName());
    }

    @Override
    public Election.Builder candidateId(String id) {
        this.id = Options.line("candidate's id", id);
        return this;
    }

    @Override
    public Election.Builder data(String data) {
        this.data = Options.text("candidate's data", data, DATA_BYTES);
        return this;
    }

    @Override
    public Election.Builder listener(ElectionListener listener) {
        this.listener = Options.once("A candidate", "listener", this.listener, listener);
        return this;
    }

    @Override
    public Election.Builder runWhileLeader(LeaderTask task) {
        this.task = Options.once("A candidate", "task", this.task, task);
        return this;
    }

    @Override
    public Election.Builder takeoverDelay(Duration delay) {
        takeoverDelay = Deadline.checkedNanos("takeoverDelay", delay);
        return this;
    }

    @Override
    public Election.Builder rejoinDelay(Duration delay) {
        rejoinDelay = Deadline.checkedNanos("rejoinDelay", delay);
        return this;
    }

    @Override
    public Election.Builder stepDownTimeout(Duration timeout) {
        stepDownTimeout = Deadline.checkedNanos("stepDownTimeout", timeout);
        return this;
    }

    @Override
    public Election.Builder besideLeaderLatch(String latchPath) {
        if (Paths.checked(latchPath).startsWith(nodes.path() + "/")
                || nodes.path().startsWith(latchPath + "/")) {
            throw new InvalidInputException("The latch " + Text.quote(latchPath) + " and the election "
                    + Text.quote(nodes.path()) + " cannot lie one below the other");
        }
        latch = Options.once("A candidate", "latch", latch, latchPath);
        return this;
    }

    @Override
    public Election join() {
        core.checkOpen();
        core.admit(nodes.path());
        Settings settings = new Settings(nodes, id, data, takeoverDelay, rejoinDelay, stepDownTimeout, latch);
        return new JoinedElection(core, settings, new TermCallbacks(core, nodes, listener, task));
    }
}
