package dev.baton.session.internal.recipe;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class KeySlotsTest {
    @Test
    void slotIsRedisClusters() {
        assertThat(KeySlots.slot("123456789")).isEqualTo(12739);
        assertThat(KeySlots.slot("foo")).isEqualTo(12182);
    }

    @Test
    void firstHashTagAloneCountsUnlessItIsEmpty() {
        assertThat(KeySlots.slot("a}{foo}{bar}")).isEqualTo(KeySlots.slot("foo"));
        assertThat(KeySlots.slot("a{{foo}}")).isEqualTo(KeySlots.slot("{foo"));
        assertThat(KeySlots.slot("a{}{foo}")).isNotIn(KeySlots.slot("foo"), KeySlots.slot(""));
    }

    @Test
    void partitionsOwnRangesOfSlots() {
        assertThat(IntStream.range(0, KeySlots.SLOTS)
                        .map(slot -> KeySlots.partition(slot, 3))
                        .toArray())
                .isSorted()
                .containsOnly(0, 1, 2);
    }
}
