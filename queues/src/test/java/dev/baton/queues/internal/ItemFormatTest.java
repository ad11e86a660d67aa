package dev.baton.queues.internal;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.ByteBuffer;
import java.util.HexFormat;
import java.util.Map;
import org.junit.jupiter.api.Test;

class ItemFormatTest {
    private static final Item PLAIN = new Item("0123456789abcdef01234567", "ключ", 17, 3, new byte[] {1, 2});
    private static final Item FULL =
            new Item(PLAIN.id(), null, 17, 3, new byte[] {1, 2}, 9, "id", Map.of("a", "é"), "no");

    @Test
    void onlyAnItemThatNeedsVersion2GetsIt() {
        assertThat(ItemFormat.version(PLAIN.withLastError("no"))).isOne();
        assertThat(ItemFormat.version(FULL)).isEqualTo(2);
    }

    @Test
    void version2KeepsItsLayout() {
        byte[] stored = HexFormat.of()
                .parseHex("0123456789abcdef01234567" + "0000000000000011" + "00000003" + "0000" + "00026e6f" + "09"
                        + "00026964" + "0001" + "000161" + "0002c3a9" + "0102");

        assertThat(ItemFormat.write(new byte[0], FULL)).isEqualTo(stored);
        assertThat(ItemFormat.read(ByteBuffer.wrap(stored), 2))
                .usingRecursiveComparison()
                .isEqualTo(FULL);
        for (int length = 0; length < stored.length - FULL.bytes().length; length++) {
            assertThat(ItemFormat.read(ByteBuffer.wrap(stored, 0, length), 2)).isNull();
        }
    }
}
