package dev.baton.benchmarks;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

class SpreadTest {
    @Test
    void medianIgnoresOrderAndOutliers() {
        assertThat(Spread.of(List.of(1000.0, 1.0, 2.0))).isEqualTo(new Spread(1, 2, 1000));
    }

    @Test
    void medianOfAnEvenNumberLiesBetweenTheMiddleTwo() {
        assertThat(Spread.of(List.of(4.0, 1.0, 9.0, 2.0)).median()).isEqualTo(3);
    }

    @Test
    void ratiosAreTakenWithinEachRound() {
        // The ratio of the two medians would be 3.
        Spread ratio = Spread.ofRatios(List.of(20.0, 30.0, 80.0), List.of(10.0, 5.0, 80.0));
        assertThat(ratio).isEqualTo(new Spread(1, 2, 6));
    }
}
