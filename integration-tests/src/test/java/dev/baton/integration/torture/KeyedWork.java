package dev.baton.integration.torture;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.baton.integration.torture.Event.Held;
import dev.baton.locks.FairLock;
import dev.baton.locks.Hold;
import dev.baton.locks.KeyedLocks;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** Bursts of keyed and plain contenders, on keys that are new all the time and that clients sometimes pick together. */
record KeyedWork(Context context) implements Work {
    static final String RECIPE = "keyed";

    private static final long KEY_LIFE = MILLISECONDS.toNanos(200);
    private static final int KEYS_AT_A_TIME = 6;
    private static final int LARGEST_BURST = 8;

    private record Attempt(String key, long asked, CompletableFuture<Hold> hold) {}

    @Override
    public boolean step() throws Exception {
        List<Attempt> attempts = new ArrayList<>();
        for (int i = context.random().nextInt(LARGEST_BURST); i >= 0; i--) {
            attempts.add(start());
        }
        boolean held = false;
        try {
            // In the order of their grants, or two clients could each hold what the other waits for.
            while (!attempts.isEmpty()) {
                CompletableFuture.anyOf(attempts.stream().map(Attempt::hold).toArray(CompletableFuture<?>[]::new))
                        .get();
                for (Attempt done :
                        attempts.stream().filter(each -> each.hold().isDone()).toList()) {
                    attempts.remove(done);
                    held |= use(done);
                }
            }
            return held;
        } finally {
            for (Attempt left : attempts) {
                if (!left.hold().cancel(false) && !left.hold().isCompletedExceptionally()) {
                    left.hold().join().close();
                }
            }
        }
    }

    private Attempt start() {
        long asked = System.nanoTime();
        String key = asked / KEY_LIFE + "-" + context.random().nextInt(KEYS_AT_A_TIME);
        FairLock lock = context.oneIn(4)
                ? FairLock.of(context.session(), context.path(RECIPE) + "/" + key)
                : KeyedLocks.of(context.session(), context.path(RECIPE)).forKey(key);
        return new Attempt(
                key, asked, lock.acquireAsync().orTimeout(context.timeout().toMillis(), MILLISECONDS));
    }

    private boolean use(Attempt attempt) throws Exception {
        try (Hold hold = attempt.hold().get()) {
            long from = System.nanoTime();
            context.rest(20);
            long until = System.nanoTime();
            if (!hold.isValid()) {
                return false;
            }
            String line = RECIPE + "/" + attempt.key();
            context.journal()
                    .add(new Held(context.process(), line, 1, 1, hold.token(), attempt.asked(), from, from, until));
            return true;
        }
    }
}
