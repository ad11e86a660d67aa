package dev.baton.election.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.baton.election.Election;
import dev.baton.election.ElectionListener;
import dev.baton.election.LeaderTask;
import dev.baton.session.InvalidInputException;
import dev.baton.session.LimitExceededException;
import dev.baton.session.internal.client.Core;
import dev.baton.session.internal.runtime.Deadline;
import dev.baton.session.internal.runtime.Text;
import dev.baton.session.internal.wire.Limits;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Collects and checks a candidate's options. */
public final class ElectionBuilder implements Election.Builder {
    static final int DATA_BYTES = 4096;

    /** The times are in nanoseconds. */
    record Settings(
            ElectionNodes nodes, String id, String data, long takeoverDelay, long rejoinDelay, long stepDownTimeout) {}

    private final Core core;
    private final ElectionNodes nodes;
    private String id;
    private String data = "";
    private @Nullable ElectionListener listener;
    private @Nullable LeaderTask task;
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
        String stripped = requireNonNull(id, "id").strip();
        if (stripped.isEmpty() || stripped.chars().anyMatch(Character::isISOControl)) {
            throw new InvalidInputException("The candidate id " + Text.quote(id) + " must be one line of text");
        }
        this.id = within(Limits.LABEL_BYTES, "id", stripped);
        return this;
    }

    @Override
    public Election.Builder data(String data) {
        this.data = within(DATA_BYTES, "data", requireNonNull(data, "data"));
        return this;
    }

    @Override
    public Election.Builder listener(ElectionListener listener) {
        this.listener = only(this.listener, listener, "listener");
        return this;
    }

    @Override
    public Election.Builder runWhileLeader(LeaderTask task) {
        this.task = only(this.task, task, "task");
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
    public Election join() {
        core.checkOpen();
        Settings settings = new Settings(nodes, id, data, takeoverDelay, rejoinDelay, stepDownTimeout);
        return new JoinedElection(core, settings, new TermCallbacks(core, nodes, listener, task));
    }

    private static String within(int limit, String name, String text) {
        int bytes = text.getBytes(UTF_8).length;
        if (bytes > limit) {
            throw new LimitExceededException(
                    "The candidate's " + name + " takes " + bytes + " bytes; the limit is " + limit);
        }
        return text;
    }

    private static <T> T only(@Nullable T earlier, T value, String name) {
        if (earlier != null) {
            throw new InvalidInputException("A candidate has one " + name + ", and it is set already");
        }
        return requireNonNull(value, name);
    }
}
