package dev.baton.queues.internal.zk.store;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.queues.internal.Item;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;

class RecordsTest {
    @Test
    void itemSurvivesItsRecordAndOneCutShortIsNoItem() {
        Item item = new Item("0123456789abcdef01234567", "ключ", 1_700_000_000_000L, 3, new byte[] {1, 2});
        byte[] record = Records.item(item);

        assertThat(Records.item("/x", record)).usingRecursiveComparison().isEqualTo(item);
        for (int length = 0; length < record.length - item.bytes().length; length++) {
            assertThat(Records.item("/x", Arrays.copyOf(record, length))).isNull();
        }
    }

    @Test
    void onlyNamesThatBatonWritesAreRanges() {
        List<String> names =
                List.of("0-1-2-5-0-0_owner", "0-1-5-5-0-0", "1-1-2-5-0-0", "0-01-2-5-0-0", "0-1-0-999999-0-0", "notes");

        assertThat(ItemRange.parseAll(names, 1)).containsExactly(new ItemRange(0, 1, 2, 5, 0, 0));
    }

    @Test
    void runSplitsAroundItsGaps() {
        assertThat(new ItemRange(0, 1, 0, 9, 1, 0).holding(List.of(1, 2, 5)))
                .containsExactly(new ItemRange(0, 1, 1, 3, 1, 0), new ItemRange(0, 1, 5, 6, 1, 0));
    }
}
