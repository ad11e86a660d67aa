package dev.baton.benchmarks;

import java.util.List;
import java.util.stream.IntStream;

/** The median and range of one figure over several rounds. */
record Spread(double min, double median, double max) {
    static Spread of(List<Double> samples) {
        List<Double> sorted = samples.stream().sorted().toList();
        int last = sorted.size() - 1;
        return new Spread(sorted.get(0), (sorted.get(last / 2) + sorted.get((last + 1) / 2)) / 2, sorted.get(last));
    }

    /** Divides round by round, so that a slow spell of the machine weighs on both sides. */
    static Spread ofRatios(List<Double> samples, List<Double> peer) {
        return of(IntStream.range(0, samples.size())
                .mapToObj(round -> samples.get(round) / peer.get(round))
                .toList());
    }
}
