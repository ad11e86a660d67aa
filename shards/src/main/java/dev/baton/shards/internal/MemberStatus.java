package dev.baton.shards.internal;

import static java.util.Objects.requireNonNull;

import dev.baton.session.BatonException;
import dev.baton.session.EndReason;
import dev.baton.session.SessionState;
import dev.baton.session.Subscription;
import dev.baton.session.internal.client.Core;
import dev.baton.session.internal.runtime.ChangeSignal;
import dev.baton.session.internal.runtime.Meters;
import dev.baton.session.internal.runtime.Scope;
import dev.baton.session.internal.runtime.Text;
import dev.baton.shards.MemberState;
import dev.baton.shards.Shard;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.Timer;
import java.util.BitSet;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What a member's state machines show to other threads and to the meters. Written on the loop; read anywhere. */
final class MemberStatus implements Subscription {
    private static final Logger LOG = LoggerFactory.getLogger(MemberStatus.class);
    private static final String JOINING = "joining";

    private final Core core;
    private final GroupNodes nodes;
    private final Callbacks callbacks;
    private final AtomicReferenceArray<@Nullable OwnedShard> grants;
    private final ChangeSignal changes = new ChangeSignal();
    private final Scope gauges = new Scope();
    private final Counter begun;
    private final Map<EndReason, Counter> ended = new EnumMap<>(EndReason.class);
    private final Counter taskFailures;
    private final Timer stepDowns;

    /** Each lasting failure, by what has failed: the joining, a shard's index, or a try that cannot remove its node. */
    private final Map<Object, BatonException> failures = new LinkedHashMap<>();

    private volatile @Nullable BatonException failure;
    private volatile boolean joined;
    private volatile boolean active;
    private volatile boolean draining;
    private volatile boolean closed;
    private volatile @Nullable MemberList members;
    private volatile int unowned;
    private volatile BitSet declined = new BitSet();

    MemberStatus(Core core, GroupNodes nodes, int count, Callbacks callbacks) {
        this.core = core;
        this.nodes = nodes;
        this.callbacks = callbacks;
        this.grants = new AtomicReferenceArray<>(count);
        Meters meters = core.meters();
        Tags tags = meters.pathTag("shards", nodes.path());
        begun = meters.counter("baton.shards.grants.begun", "Shards that this member took", tags);
        for (EndReason reason : EndReason.values()) {
            Tags tagged = tags.and("reason", Text.tag(reason));
            ended.put(reason, meters.counter("baton.shards.grants.ended", "Shards given up or lost", tagged));
        }
        taskFailures = meters.counter("baton.shards.task.failures", "Tasks and assignments that threw", tags);
        stepDowns = meters.timer("baton.shards.stepdown", "Time that a shard's task and listener took to stop", tags);
        openGauges(meters, tags);
    }

    private void openGauges(Meters meters, Tags tags) {
        Meters.Merge sum = Meters.Merge.SUM;
        Meters.Merge max = Meters.Merge.MAX;
        List.of(
                        meters.gauge(
                                "baton.shards.owned", "Shards that this member owns", tags, sum, () -> owned().size()),
                        meters.gauge(
                                "baton.shards.members",
                                "Members of the group",
                                tags,
                                max,
                                () -> ofMembers(list -> list.members().size())),
                        meters.gauge("baton.shards.unowned", "Shards that have no owner", tags, max, () -> unowned),
                        meters.gauge(
                                "baton.shards.declined",
                                "Shards that this member declines",
                                tags,
                                sum,
                                () -> declined.cardinality()),
                        meters.gauge(
                                "baton.shards.declined.by.all",
                                "Shards that every member declines",
                                tags,
                                max,
                                () -> ofMembers(MemberList::countDeclinedByAll)),
                        meters.gauge(
                                "baton.shards.failed",
                                "1 while unable to join or to take a shard",
                                tags,
                                sum,
                                () -> failure == null ? 0 : 1))
                .forEach(gauges::hold);
    }

    private double ofMembers(ToDoubleFunction<MemberList> figure) {
        MemberList known = members;
        return known == null ? 0 : figure.applyAsDouble(known);
    }

    void joined() {
        if (!joined) {
            recovered(JOINING);
            joined = true;
            changes.signal();
        }
    }

    void notJoined() {
        joined = false;
        active = false;
    }

    void show(MemberList known, MemberList.Entry me, int withoutOwner) {
        members = known;
        active = known.isActive(me);
        unowned = withoutOwner;
    }

    void showDraining(boolean now) {
        draining = now;
    }

    /** The set must not change afterwards. */
    void showDeclined(BitSet shards) {
        declined = shards;
    }

    void began(OwnedShard shard) {
        grants.set(shard.index(), shard);
        recovered(shard.index());
        begun.increment();
        LOG.debug("{} has begun", shard);
    }

    void ended(OwnedShard shard, EndReason reason) {
        grants.set(shard.index(), null);
        requireNonNull(ended.get(reason)).increment();
        LOG.debug("{} has ended", shard);
    }

    void countFailure() {
        taskFailures.increment();
    }

    void recordStepDown(long nanos) {
        stepDowns.record(nanos, TimeUnit.NANOSECONDS);
    }

    void failedToJoin(BatonException cause) {
        failed(JOINING, cause);
    }

    /** Tells the listener and the log, unless a failure of this kind is known already. */
    void failed(Object what, BatonException cause) {
        if (failures.values().stream().noneMatch(cause.getClass()::isInstance)) {
            core.log(MemberStatus.class)
                    .error("Cannot take part in the shards at {}: {}", nodes.path(), cause.getMessage());
            callbacks.callListener("failed", listener -> listener.failed(cause), returned -> {});
        }
        failures.put(what, cause);
        failure = cause;
        changes.signal();
    }

    void recovered(Object what) {
        if (failures.remove(what) != null) {
            failure = failures.values().stream().findFirst().orElse(null);
        }
    }

    MemberState state() {
        if (closed) {
            return MemberState.CLOSED;
        } else if (failure != null) {
            return MemberState.FAILED;
        } else if (core.state() != SessionState.CONNECTED) {
            return MemberState.DISCONNECTED;
        } else if (draining) {
            return MemberState.DRAINING;
        }
        return active ? MemberState.ACTIVE : MemberState.JOINING;
    }

    List<Integer> declined() {
        return declined.stream().boxed().toList();
    }

    List<Shard> owned() {
        return IntStream.range(0, grants.length())
                .mapToObj(this::owned)
                .flatMap(Optional::stream)
                .toList();
    }

    Optional<Shard> owned(int index) {
        OwnedShard shard = grants.get(index);
        return shard != null && shard.isOwned() ? Optional.of(shard) : Optional.empty();
    }

    /** Ends every grant that still stands. On any thread. */
    void releaseAll() {
        for (int index = 0; index < grants.length(); index++) {
            OwnedShard shard = grants.get(index);
            if (shard != null) {
                shard.grant().release();
            }
        }
    }

    boolean isJoined() {
        return joined;
    }

    Optional<BatonException> failure() {
        return Optional.ofNullable(failure);
    }

    ChangeSignal changes() {
        return changes;
    }

    @Override
    public void close() {
        closed = true;
        gauges.reset();
        changes.signal();
    }
}
