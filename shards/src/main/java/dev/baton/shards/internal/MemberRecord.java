package dev.baton.shards.internal;

import dev.baton.session.IncompatibleException;
import dev.baton.session.internal.recipe.StoredFormat;
import dev.baton.session.internal.runtime.Text;
import java.util.BitSet;
import java.util.Locale;
import java.util.stream.Collectors;

/**
 * What a member tells the others, in its own node.
 *
 * @param declined the shards that it will not take; never changed once it is in a record
 * @param covering whether it holds more than its quota because nobody else took those shards
 * @param askedUpTo members whose covering record was written at or before this zxid are to give the excess back
 */
record MemberRecord(Phase phase, BitSet declined, boolean covering, long askedUpTo, String id, String data) {
    /** With the longest id and data, and every shard declined. */
    static final int MOST_BYTES = 25 << 10;

    private static final StoredFormat FORMAT = new StoredFormat("shard-member", 1);

    enum Phase {
        /** Within its rebalance delay. Only the member ends that, so nobody yields to one that died meanwhile. */
        JOINING,
        /** Past its delay, and waiting for those who joined during it, so that a burst moves each shard once. */
        READY,
        ACTIVE,
        DRAINING
    }

    byte[] toBytes() {
        String shards = declined.stream().mapToObj(Integer::toString).collect(Collectors.joining(","));
        return FORMAT.wrap(String.join(
                "\n", Text.tag(phase), shards, covering ? "covering" : "", Long.toString(askedUpTo), id, data));
    }

    /** Throws {@link IncompatibleException} for anything but a whole record of a known version. */
    static MemberRecord parse(String path, byte[] stored) {
        String[] fields = FORMAT.unwrapText(path, stored).split("\n", 6);
        if (fields.length < 6) {
            throw new IncompatibleException(path + " holds a member's record that is cut short");
        }
        try {
            BitSet declined = new BitSet();
            for (String shard : fields[1].isEmpty() ? new String[0] : fields[1].split(",", -1)) {
                declined.set(GroupNodes.parseIndex(shard));
            }
            Phase phase = Phase.valueOf(fields[0].toUpperCase(Locale.ROOT));
            return new MemberRecord(
                    phase, declined, !fields[2].isEmpty(), Long.parseLong(fields[3]), fields[4], fields[5]);
        } catch (IllegalArgumentException | IndexOutOfBoundsException e) {
            throw new IncompatibleException(path + " holds a member's record that is damaged", e);
        }
    }
}
