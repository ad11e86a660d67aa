package dev.baton.benchmarks;

import java.time.Duration;
import java.util.List;

/** What a scenario works with: the servers, the command line's settings and the report. */
record Bench(
        Servers servers, List<Network> networks, int rounds, Duration roundLength, Duration warmUp, Report report) {
    Round newRound(Network network) {
        return new Round(servers, network, roundLength, /* counted= */ false);
    }
}
