package dev.baton.session.internal.client;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LeaseEvidenceTest {
    private static final long T = 10_000;

    @ParameterizedTest
    @ValueSource(longs = {0, -50_000, Long.MAX_VALUE - 2_000})
    void aSyncCountsOnlyOnceALaterOneFollowsItByThePingGap(long origin) {
        LeaseEvidence evidence = new LeaseEvidence();
        evidence.start(origin);
        evidence.syncAnswered(origin + 1_000, origin + 1_400, T);
        evidence.syncAnswered(origin + 2_000, origin + 2_100, T);
        evidence.syncAnswered(origin + 4_149, origin + 9_000, T);
        assertThat(evidence.newestTouch()).isEqualTo(origin);
        evidence.syncAnswered(origin + 4_150, origin + 9_001, T);
        assertThat(evidence.newestTouch()).isEqualTo(origin + 1_000);
        evidence.syncAnswered(origin + 9_100, origin + 9_200, T);
        assertThat(evidence.newestTouch()).isEqualTo(origin + 2_000);
    }

    @Test
    void aLostRequestDatesTheNextHandshakeAndNeverMovesItBack() {
        LeaseEvidence evidence = new LeaseEvidence();
        evidence.start(0);
        evidence.connectionLost(5_000);
        evidence.connectionLost(4_000);
        assertThat(evidence.newestTouch()).isEqualTo(5_000);
    }
}
