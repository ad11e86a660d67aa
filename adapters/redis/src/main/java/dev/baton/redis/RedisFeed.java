package dev.baton.redis;

import dev.baton.queues.internal.Feed;
import dev.baton.queues.internal.Intake;
import dev.baton.queues.internal.Job;
import dev.baton.session.BatonException;
import dev.baton.session.ClosedException;
import dev.baton.session.internal.runtime.Futures;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Shares one consumer's demand among its {@link Seat}s, in turn, and ends them. Used on the loop. */
final class RedisFeed implements Feed {
    private enum Stage {
        NEW,
        CLAIMING,
        /** Claims no more, and leaves once the running items are settled. */
        WINDING_DOWN,
        /** Leaves once the outcomes that it has are stored. */
        CLOSING,
        LEFT
    }

    final Intake intake;
    final CompletableFuture<Void> ended = new CompletableFuture<>();

    private final Backend backend;
    private final Setup setup;
    private Stage stage = Stage.NEW;
    private List<Seat> seats = List.of();
    private boolean ordered;
    private int nextInTurn;
    private boolean stepQueued;
    private @Nullable BatonException failure;

    RedisFeed(Backend backend, Setup setup, Intake intake) {
        this.backend = backend;
        this.setup = setup;
        this.intake = intake;
    }

    /** The step waits for the events that are queued, so that one visit carries all their outcomes. */
    @Override
    public void demandChanged() {
        if (!stepQueued) {
            stepQueued = true;
            backend.host().loop().execute(this::step);
        }
    }

    private void step() {
        stepQueued = false;
        seats.forEach(Seat::checkTenure);
        switch (stage) {
            case NEW -> start();
            case CLAIMING -> claim();
            case WINDING_DOWN, CLOSING -> finish();
            case LEFT -> {}
        }
    }

    private void start() {
        stage = Stage.CLAIMING;
        Futures.onDone(
                setup.open(),
                layout -> {
                    if (stage == Stage.CLAIMING) {
                        ordered = layout.settings().isOrdered();
                        seats = layout.partitions().stream()
                                .map(partition -> new Seat(backend, this, partition, layout.settings()))
                                .toList();
                        nextInTurn = backend.host().random().nextInt(seats.size());
                        demandChanged();
                    }
                },
                error -> abort(Errors.fatal(error)));
    }

    private void claim() {
        int expected = 0;
        int open = 0;
        int present = 0;
        // Nobody knows which orphan killed its worker, so a consumer risks one at a time.
        boolean orphanHeld = false;
        for (Seat seat : seats) {
            expected += seat.expected();
            open += seat.open();
            present += seat.isAway() ? 0 : 1;
            orphanHeld |= seat.mayHoldOrphan();
        }
        if (present == 0) {
            return;
        }
        // An ordered partition's item that waited here would keep that partition from a consumer with a free slot.
        int budget = Math.min(intake.wanted(), ordered ? intake.slots() - open : Seat.LARGEST_CLAIM) - expected;
        int first = nextInTurn;
        for (int i = 0; i < seats.size() && stage == Stage.CLAIMING; i++) {
            Seat seat = seats.get((first + i) % seats.size());
            if (seat.isAway()) {
                continue;
            }
            boolean mayAdopt = !orphanHeld && (seat.hasOrphans() || seats.size() == 1);
            if (budget > 0 && seat.isPromising(mayAdopt)) {
                int want = ordered ? 1 : budget;
                budget -= want;
                orphanHeld |= mayAdopt;
                nextInTurn = (first + i + 1) % seats.size();
                seat.visit(want, mayAdopt);
            } else if (seat.hasErrand()) {
                seat.visit(0, false);
            }
        }
    }

    void offer(List<Job> jobs, boolean first) {
        if (stage != Stage.CLAIMING) {
            release(jobs);
        } else if (first) {
            jobs.forEach(intake::offerFirst);
        } else if (!jobs.isEmpty()) {
            intake.offer(jobs);
        }
    }

    @Override
    public void release(List<Job> jobs) {
        jobs.forEach(job -> ((Claim) job).release());
    }

    @Override
    public void close() {
        advance(Stage.CLOSING, null);
    }

    /** Stops with this error, but lets running items finish. */
    void windDown(BatonException error) {
        advance(Stage.WINDING_DOWN, error);
    }

    /** Stops without waiting for running items. */
    void abort(BatonException error) {
        advance(Stage.CLOSING, error);
    }

    private void advance(Stage next, @Nullable BatonException error) {
        if (stage.compareTo(next) < 0) {
            stage = next;
            failure = failure == null && !(error instanceof ClosedException) ? error : failure;
            intake.releaseWaiting();
            demandChanged();
        }
    }

    private void finish() {
        if (seats.stream().allMatch(seat -> seat.isSquare() && (stage == Stage.CLOSING || seat.open() == 0))) {
            stage = Stage.LEFT;
            Futures.onDone(
                    CompletableFuture.allOf(seats.stream().map(Seat::leave).toArray(CompletableFuture<?>[]::new)),
                    () -> {
                        intake.stopped(failure);
                        ended.complete(null);
                    });
            return;
        }
        for (Seat seat : seats) {
            if (!seat.isAway() && (seat.owes() || (seat.hasErrand() && seat.open() > 0))) {
                seat.visit(0, false);
            }
        }
    }
}
