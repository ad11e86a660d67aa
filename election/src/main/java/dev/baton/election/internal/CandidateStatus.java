package dev.baton.election.internal;

import static java.util.Objects.requireNonNull;

import dev.baton.election.CandidateState;
import dev.baton.session.BatonException;
import dev.baton.session.EndReason;
import dev.baton.session.Grant;
import dev.baton.session.internal.client.Core;
import dev.baton.session.internal.recipe.ForwardingGrant;
import dev.baton.session.internal.recipe.LeasedGrant;
import dev.baton.session.internal.runtime.ChangeSignal;
import dev.baton.session.internal.runtime.Loop;
import dev.baton.session.internal.runtime.Meters;
import dev.baton.session.internal.runtime.RateLimitedLog;
import dev.baton.session.internal.runtime.Scope;
import dev.baton.session.internal.runtime.Text;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.Timer;
import java.util.EnumMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What a candidate's state machine shows to other threads and to the meters. Written on the loop; read anywhere. */
final class CandidateStatus {
    private static final Logger LOG = LoggerFactory.getLogger(CandidateStatus.class);

    private final Loop loop;
    private final RateLimitedLog log;
    private final ElectionNodes nodes;
    private final TermCallbacks callbacks;
    private final Scope gauges = new Scope();
    private final Counter won;
    private final Map<EndReason, Counter> ended = new EnumMap<>(EndReason.class);
    private final Timer vacancies;
    final ChangeSignal changes = new ChangeSignal();
    private volatile CandidateState state = CandidateState.JOINING;
    private volatile @Nullable LeasedGrant term;
    private volatile Optional<Grant> usersTerm = Optional.empty();
    private volatile @Nullable BatonException failure;
    private volatile long lastKnewMaster;

    CandidateStatus(Core core, ElectionNodes nodes, TermCallbacks callbacks) {
        this.loop = core.loop();
        this.log = core.log(CandidateStatus.class);
        this.nodes = nodes;
        this.callbacks = callbacks;
        this.lastKnewMaster = loop.now();
        Meters meters = core.meters();
        Tags tags = meters.pathTag("election", nodes.path());
        won = meters.counter("baton.election.terms.won", "Terms as master that began", tags);
        for (EndReason reason : EndReason.values()) {
            Tags tagged = tags.and("reason", Text.tag(reason));
            ended.put(reason, meters.counter("baton.election.terms.ended", "Terms as master that ended", tagged));
        }
        vacancies = meters.timer("baton.election.takeover", "Time from finding no master to leading", tags);
    }

    void openGauges(Meters meters) {
        Tags tags = meters.pathTag("election", nodes.path());
        gauges.hold(meters.gauge(
                "baton.election.master", "1 while master", tags, Meters.Merge.SUM, () -> isMaster() ? 1 : 0));
        gauges.hold(meters.gauge(
                "baton.election.failed",
                "1 while unable to stand",
                tags,
                Meters.Merge.SUM,
                () -> failure == null ? 0 : 1));
        gauges.hold(meters.secondsGauge(
                "baton.election.masterless",
                "Time since this candidate last knew of a master",
                tags,
                () -> knowsMaster(state) ? 0 : (loop.now() - lastKnewMaster) / 1e9));
    }

    void show(CandidateState next) {
        if (knowsMaster(state)) {
            lastKnewMaster = loop.now();
        }
        state = next;
        if (next == CandidateState.CLOSED) {
            gauges.reset();
        }
        changes.signal();
    }

    /** Returns the term as users see it. */
    Grant termBegan(LeasedGrant grant, long vacantSince) {
        Grant usersView = new ForwardingGrant(grant);
        won.increment();
        vacancies.record(loop.now() - vacantSince, TimeUnit.NANOSECONDS);
        term = grant;
        usersTerm = Optional.of(usersView);
        LOG.debug("{} has begun", grant);
        return usersView;
    }

    void termEnded(EndReason reason) {
        requireNonNull(ended.get(reason)).increment();
        LOG.debug("{} has ended", term);
    }

    /** Tells the listener and the log, unless they have been told and nothing has worked since. */
    void failed(BatonException cause) {
        BatonException earlier = failure;
        failure = cause;
        if (earlier == null || earlier.getClass() != cause.getClass()) {
            log.error("Cannot stand in the election at {}: {}", nodes.path(), cause.getMessage());
            callbacks.report(cause);
        }
        changes.signal();
    }

    void recovered() {
        failure = null;
    }

    CandidateState state() {
        CandidateState shown = state;
        if (shown == CandidateState.CLOSED) {
            return shown;
        }
        if (failure != null) {
            return CandidateState.FAILED;
        }
        if (isMaster()) {
            return shown == CandidateState.IN_DOUBT ? shown : CandidateState.MASTER;
        }
        // A lease can lapse before the state machine hears of it.
        boolean justEnded = shown == CandidateState.MASTER || shown == CandidateState.IN_DOUBT;
        return justEnded || !callbacks.finished().isDone() ? CandidateState.STEPPING_DOWN : shown;
    }

    Optional<Grant> leadership() {
        return usersTerm.filter(Grant::isValid);
    }

    void releaseTerm() {
        LeasedGrant latest = term;
        if (latest != null) {
            latest.release();
        }
    }

    Optional<BatonException> failure() {
        return Optional.ofNullable(failure);
    }

    private boolean isMaster() {
        return leadership().isPresent();
    }

    private static boolean knowsMaster(CandidateState state) {
        return state == CandidateState.MASTER || state == CandidateState.IN_DOUBT || state == CandidateState.STANDBY;
    }
}
