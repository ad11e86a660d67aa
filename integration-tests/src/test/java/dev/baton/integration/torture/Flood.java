package dev.baton.integration.torture;

import dev.baton.integration.torture.Event.Problem;
import dev.baton.locks.FairLock;
import dev.baton.locks.Hold;
import dev.baton.session.GrantLostException;
import dev.baton.session.Writes;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

/** A neighbour without manners: more acquires than a line takes, and then the largest writes, beside a held lock. */
final class Flood {
    static final String RECIPE = "flood";

    private static final Duration WAIT = Duration.ofSeconds(30);
    private static final int ACQUIRES = 100_000;
    private static final int WRITES = 5;

    private Flood() {}

    /** Returns the loss of the held lock, which is a problem unless another fault explains it. */
    static List<Problem> run(Context context) throws InterruptedException {
        String own = context.path(RECIPE) + "/" + context.process();
        FairLock lock = FairLock.of(context.session(), own);
        try (Hold hold = lock.acquire(WAIT)) {
            List<CompletableFuture<Hold>> waiting = Stream.generate(lock::acquireAsync)
                    .limit(ACQUIRES)
                    .filter(call -> !call.isCompletedExceptionally())
                    .toList();
            Thread.sleep(1_000);
            for (CompletableFuture<Hold> call : waiting) {
                if (!call.cancel(false) && !call.isCompletedExceptionally()) {
                    call.join().close();
                }
            }
            Writes largest = Writes.transaction()
                    .create(own + "-data", new byte[990_000])
                    .delete(own + "-data");
            for (int i = 0; i < WRITES; i++) {
                hold.write(largest, WAIT);
            }
            return List.of();
        } catch (GrantLostException lost) {
            return List.of(new Problem(context.process(), "In a flood: " + lost.getMessage()));
        }
    }
}
