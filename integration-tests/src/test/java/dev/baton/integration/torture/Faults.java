package dev.baton.integration.torture;

import dev.baton.integration.torture.Event.Fault;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.Set;

/** One thread's faults. They come from a shuffled deck, so that every kind has its turn. Each is over when it returns. */
abstract class Faults {
    final Random random;

    private final List<String> kinds;
    private final Journal journal;

    Faults(List<String> kinds, Random random, Journal journal) {
        this.kinds = kinds;
        this.random = random;
        this.journal = journal;
    }

    /** Injects one fault and returns its target, or nothing if it found none. */
    abstract Optional<String> inject(String kind) throws Exception;

    /** Goes on until the time is up and every kind has been injected. */
    Void runUntil(long end) throws Exception {
        Set<String> missing = new HashSet<>(kinds);
        for (int deal = 0; System.nanoTime() < end || (!missing.isEmpty() && deal < 5); deal++) {
            List<String> deck = new ArrayList<>(kinds);
            Collections.shuffle(deck, random);
            for (String kind : deck) {
                if (System.nanoTime() < end || missing.contains(kind)) {
                    sleep(500, 3500);
                    if (strike(kind)) {
                        missing.remove(kind);
                    }
                }
            }
        }
        return null;
    }

    /** Injects and records one fault. Returns whether it found a target. */
    boolean strike(String kind) throws Exception {
        long start = System.nanoTime();
        Optional<String> target = inject(kind);
        target.ifPresent(found -> journal.add(new Fault(start, kind, found)));
        return target.isPresent();
    }

    /** Mostly long enough to end the shorter sessions, since only that tries the lease; otherwise a blip. */
    void outage() throws InterruptedException {
        if (random.nextInt(3) == 0) {
            sleep(300, 5000);
        } else {
            sleep(6000, 11_000);
        }
    }

    void sleep(int leastMillis, int mostMillis) throws InterruptedException {
        Thread.sleep(random.nextInt(leastMillis, mostMillis));
    }
}
