package dev.baton.registry.internal.provider;

import static java.util.Objects.requireNonNull;

import dev.baton.session.BatonException;
import dev.baton.session.LimitExceededException;
import dev.baton.session.internal.client.Call;
import dev.baton.session.internal.client.Core;
import dev.baton.session.internal.client.Session;
import dev.baton.session.internal.recipe.Parents;
import dev.baton.session.internal.runtime.Backoff;
import dev.baton.session.internal.runtime.Scope;
import dev.baton.session.internal.wire.Op;
import dev.baton.session.internal.wire.Paths;
import dev.baton.session.internal.wire.Request;
import dev.baton.session.internal.wire.Result;
import dev.baton.session.internal.wire.WatchKind;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.apache.zookeeper.KeeperException.Code;
import org.jspecify.annotations.Nullable;

/**
 * Looks at one instance node and writes to it, for a {@link Provider} that decides what follows from each look. On the
 * loop.
 *
 * <pre>
 * LOOKING -- differs --> WRITING -- any answer, or none --> LOOKING
 * LOOKING -- matches --> SETTLED -- node changed, new intent, renewal due --> LOOKING or WRITING
 * LOOKING or WRITING -- refused, or conflicts in a row --> BACKING_OFF --> LOOKING
 * any -- new session --> LOOKING;  any -- removed, superseded, manager closed --> ENDED
 * </pre>
 *
 * One step is in flight at a time, and no write is ever repeated: whatever became of it, the next look tells.
 */
final class Reconciler {
    private static final int PROMPT_RETRIES = 4;
    private static final Backoff CONTENDED = new Backoff(Duration.ofMillis(20), Duration.ofSeconds(5));

    /** Each call must lead to the next step. */
    interface Listener {
        void saw(ObservedNodes seen);

        void refused(BatonException error);

        void managerStopped(BatonException why);
    }

    private enum Step {
        LOOKING,
        WRITING,
        SETTLED,
        BACKING_OFF,
        ENDED
    }

    private final Core core;
    private final Ownership ownership;
    private final Listener listener;
    private final Scope inSession = new Scope();
    private final Scope inStep = new Scope();
    /** Nodes whose parents were made for a write that has not succeeded yet. */
    private final Set<String> notYetCreated = new LinkedHashSet<>();

    private Step step = Step.BACKING_OFF;
    private @Nullable ObservedNodes settledOn;
    /** Conflicts and refusals count together, although they have different delays. */
    private int failures;

    Reconciler(Core core, Ownership ownership, Listener listener) {
        this.core = core;
        this.ownership = ownership;
        this.listener = listener;
    }

    boolean isSettled() {
        return step == Step.SETTLED;
    }

    boolean isBackingOff() {
        return step == Step.BACKING_OFF;
    }

    boolean hasEnded() {
        return step == Step.ENDED;
    }

    void joinSession() {
        inSession.reset();
        if (!core.isOpen()) {
            listener.managerStopped(core.whyNotOpen());
            return;
        }
        Session session = core.session();
        try {
            ownership.ephemeralPaths().forEach(each -> inSession.hold(session.reserveEphemeral(each)));
        } catch (LimitExceededException e) {
            inSession.reset();
            listener.refused(e);
            return;
        }
        // In any other step a look follows anyway, or is in flight and will show the change.
        inSession.hold(session.watch(ownership.path, WatchKind.DATA, event -> {
            if (isSettled()) {
                look();
            }
        }));
        look();
    }

    /** Has the listener decide again, as soon as no step is in flight. */
    void decideAgain() {
        if (isSettled()) {
            // An event of its own, so that a change to thousands of instances lets heartbeats through.
            core.loop().execute(() -> {
                if (isSettled()) {
                    listener.saw(requireNonNull(settledOn));
                }
            });
        } else if (isBackingOff()) {
            resume();
        }
    }

    /**
     * Companions first: if a takeover falls between the two reads, the list is stale and any write fails on it. They lie
     * under different roots, so a busy session may send the node's read first. It is then repeated.
     */
    void look() {
        enter(Step.LOOKING);
        Request.GetChildren list = new Request.GetChildren(ownership.folder, false);
        CompletableFuture<Result<Request.Children>> listed = new CompletableFuture<>();
        inStep.hold(send(list, listed::complete)::cancel);
        readNode(list, listed);
    }

    private void readNode(Request.GetChildren list, CompletableFuture<Result<Request.Children>> listed) {
        Request.GetData read = new Request.GetData(ownership.path, true);
        Call<?> call = send(read, node -> {
            if (!listed.isDone()) {
                inStep.after(listed, () -> readNode(list, listed));
            } else if (listed.join().is(Code.CONNECTIONLOSS) || node.is(Code.CONNECTIONLOSS)) {
                look();
            } else {
                try {
                    listener.saw(ObservedNodes.of(
                            ownership.folder, core.found(list, listed.join()), core.found(read, node)));
                } catch (BatonException refusal) {
                    listener.refused(refusal);
                }
            }
        });
        inStep.hold(call::cancel);
    }

    void settle(ObservedNodes seen) {
        enter(Step.SETTLED);
        settledOn = seen;
        failures = 0;
    }

    /** Runs {@code onAnswered} for any answer that tells the write's fate, and then {@code onApplied} for a success. */
    void write(List<Op> ops, Runnable onAnswered, Runnable onApplied) {
        enter(Step.WRITING);
        Request.Write write = new Request.Write(ops);
        send(write, result -> {
            if (result.is(Code.CONNECTIONLOSS)) {
                look();
                return;
            }
            onAnswered.run();
            Op failed = ops.get(result.failedOp());
            if (result.isOk()) {
                ops.forEach(op -> notYetCreated.remove(op.path()));
                onApplied.run();
            } else if (result.is(Code.NONODE) && failed instanceof Op.Create) {
                makeParent(failed.path());
            } else if (isRace(result.code(), failed)) {
                conflicted();
            } else {
                listener.refused(core.error(write, result));
            }
        });
    }

    void backOff() {
        lookAfter(Backoff.REPAIR.nanosAfter(++failures, core.random()));
    }

    void end() {
        enter(Step.ENDED);
        inSession.reset();
        // The server reaps only containers that have had a child. A unique name keeps that child out of others' way.
        notYetCreated.forEach(
                child -> Parents.abandon(core.session(), Paths.child(Paths.parent(child), core.uniqueId())));
    }

    /** Children of anything but the companions' folder were put there by hand, and no retry gets past them. */
    private boolean isRace(Code code, Op failed) {
        return switch (code) {
            case NONODE, NODEEXISTS, BADVERSION -> true;
            case NOTEMPTY -> failed.path().equals(ownership.folder);
            default -> false;
        };
    }

    private void makeParent(String child) {
        Consumer<Runnable> inThisStep = inThisStep(Runnable::run);
        Parents.ensure(
                core.session(),
                Paths.parent(child),
                () -> {
                    notYetCreated.add(child);
                    inThisStep.accept(this::conflicted);
                },
                error -> inThisStep.accept(() -> listener.refused(error)));
    }

    private void conflicted() {
        if (++failures <= PROMPT_RETRIES) {
            look();
        } else {
            lookAfter(CONTENDED.nanosAfter(failures - PROMPT_RETRIES, core.random()));
        }
    }

    private void lookAfter(long nanos) {
        enter(Step.BACKING_OFF);
        inStep.hold(core.loop().schedule(nanos, this::resume));
    }

    private void resume() {
        if (inSession.isEmpty()) {
            joinSession();
        } else {
            look();
        }
    }

    private void enter(Step next) {
        inStep.reset();
        step = next;
    }

    private <T> Call<T> send(Request<T> request, Consumer<Result<T>> onResult) {
        return core.session().send(request, inThisStep(onResult));
    }

    /** Drops an answer that comes after the step or its session is over; {@link #joinSession} follows the latter. */
    private <T> Consumer<T> inThisStep(Consumer<T> action) {
        Session session = core.session();
        return inStep.untilReset(answer -> {
            if (!session.hasEnded()) {
                action.accept(answer);
            }
        });
    }
}
