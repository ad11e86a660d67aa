package dev.baton.election.internal;

import dev.baton.election.Candidate;
import dev.baton.election.CandidateState;
import dev.baton.election.Election;
import dev.baton.session.BatonException;
import dev.baton.session.ClosedException;
import dev.baton.session.DeadlineExceededException;
import dev.baton.session.Grant;
import dev.baton.session.internal.client.BlockingClient;
import dev.baton.session.internal.client.Core;
import dev.baton.session.internal.recipe.UsersStage;
import dev.baton.session.internal.runtime.Deadline;
import dev.baton.session.internal.runtime.Futures;
import dev.baton.session.internal.runtime.Text;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.atomic.AtomicBoolean;

/** The face of a {@link Candidacy} for callers' threads. */
final class JoinedElection implements Election {
    private final Core core;
    private final ElectionNodes nodes;
    private final ElectionBuilder.Settings settings;
    private final TermCallbacks callbacks;
    private final CandidateStatus status;
    private final Candidacy candidacy;
    private final AtomicBoolean closed = new AtomicBoolean();
    private final CompletableFuture<Void> workStopped = new CompletableFuture<>();
    private final CompletableFuture<Void> nodesGone = new CompletableFuture<>();
    private final UsersStage<Void> whenGone;

    JoinedElection(Core core, ElectionBuilder.Settings settings, TermCallbacks callbacks) {
        this.core = core;
        this.nodes = settings.nodes();
        this.settings = settings;
        this.callbacks = callbacks;
        this.whenGone = new UsersStage<>(core, nodesGone);
        this.status = new CandidateStatus(core, nodes, callbacks);
        this.candidacy = new Candidacy(core, settings, callbacks, status);
        status.openGauges(core.meters());
        core.loop().execute(candidacy::start);
    }

    @Override
    public String candidateId() {
        return settings.id();
    }

    @Override
    public Optional<Grant> leadership() {
        return closed.get() ? Optional.empty() : status.leadership();
    }

    @Override
    public Grant awaitLeadership(Duration timeout) throws InterruptedException {
        Deadline deadline = Deadline.after(timeout);
        return status.changes
                .awaitAnswer(deadline, () -> {
                    checkOpen();
                    status.failure().ifPresent(cause -> {
                        throw cause;
                    });
                    return leadership();
                })
                .orElseThrow(() -> new DeadlineExceededException("Not master of " + nodes.path() + " within " + deadline
                        + "; the candidate's state is " + Text.tag(state())));
    }

    @Override
    public void resign() {
        status.releaseTerm();
    }

    @Override
    public CandidateState state() {
        return closed.get() ? CandidateState.CLOSED : status.state();
    }

    @Override
    public Optional<BatonException> failure() {
        return status.failure();
    }

    @Override
    public List<Candidate> candidates(Duration timeout) throws InterruptedException {
        checkOpen();
        return nodes.listCandidates(new BlockingClient(core, Deadline.after(timeout)));
    }

    @Override
    public void close() {
        leave();
        if (!callbacks.isCaller()) {
            Deadline.after(Duration.ofNanos(settings.stepDownTimeout()))
                    .awaitUnlessStuck(workStopped, callbacks::isExiting);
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
                Futures.onDone(candidacy.leave(), () -> nodesGone.complete(null));
                Futures.onDone(callbacks.finished(), () -> workStopped.complete(null));
            });
            status.changes.signal();
        }
        status.releaseTerm();
    }

    private void checkOpen() {
        if (closed.get()) {
            throw new ClosedException("The election at " + nodes.path() + " is closed");
        }
        core.checkOpen();
    }

    @Override
    public String toString() {
        return "Election[" + nodes.path() + ", " + Text.quote(settings.id()) + ", " + state() + "]";
    }
}
