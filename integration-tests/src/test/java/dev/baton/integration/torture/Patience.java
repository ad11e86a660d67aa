package dev.baton.integration.torture;

import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeoutException;

/** A limit on waiting that counts naps and not the clock, so that a starved machine gets the longer. */
final class Patience {
    private static final long NAP_MILLIS = 200;

    private long naps;

    Patience() {
        this(Duration.ofMinutes(2));
    }

    Patience(Duration limit) {
        naps = limit.toMillis() / NAP_MILLIS;
    }

    static void await(String what, Callable<Boolean> condition) throws Exception {
        Patience patience = new Patience();
        while (!condition.call()) {
            if (!patience.waitAMoment()) {
                throw new TimeoutException("Gave up waiting for " + what);
            }
        }
    }

    /** Returns false once the patience is used up. */
    boolean waitAMoment() throws InterruptedException {
        Thread.sleep(NAP_MILLIS);
        return naps-- > 0;
    }
}
