package dev.baton.session.internal.recipe;

import static java.nio.charset.StandardCharsets.UTF_8;

/** Maps keys to Redis Cluster's slots, and slots to partitions, so that a key has the same partition on every engine. */
public final class KeySlots {
    public static final int SLOTS = 16_384;

    private static final int CRC16_POLYNOMIAL = 0x1021;

    private KeySlots() {}

    /** CRC-16/XMODEM of the key, or of the text between its first brace and the next closing one if there is any. */
    public static int slot(String key) {
        int open = key.indexOf('{');
        int close = open < 0 ? -1 : key.indexOf('}', open);
        String hashed = close > open + 1 ? key.substring(open + 1, close) : key;
        int crc = 0;
        for (byte next : hashed.getBytes(UTF_8)) {
            crc ^= (next & 0xff) << 8;
            for (int bit = 0; bit < 8; bit++) {
                crc = (crc << 1) ^ ((crc & 0x8000) == 0 ? 0 : CRC16_POLYNOMIAL);
            }
        }
        return crc & (SLOTS - 1);
    }

    /** Each partition owns one range of slots, and their sizes differ by one at most. */
    public static int partition(int slot, int partitions) {
        return slot * partitions / SLOTS;
    }
}
