package dev.baton.session.internal.line;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Where a contender stands in a listing.
 *
 * @param blocker the nearest earlier contender that it must wait for
 */
record Standing(boolean present, int ahead, @Nullable ContenderName blocker) {
    /** Some of those listed: how many, the last of them, and the last that shares with nobody. */
    private static final class Stretch {
        int length;

        @Nullable
        ContenderName last;

        @Nullable
        ContenderName lastExclusive;

        void add(ContenderName contender) {
            length++;
            last = later(last, contender);
            if (!contender.role().isShared()) {
                lastExclusive = later(lastExclusive, contender);
            }
        }

        /** For the stretch before this one. */
        void extendBy(Stretch earlier) {
            length += earlier.length;
            last = last != null ? last : earlier.last;
            lastExclusive = lastExclusive != null ? lastExclusive : earlier.lastExclusive;
        }

        private static ContenderName later(@Nullable ContenderName one, ContenderName other) {
            return one == null || other.sequence() > one.sequence() ? other : one;
        }
    }

    /**
     * The standing of each of a session's contenders, which come sorted by number. One pass over the listing serves them
     * all, since thousands of readers may wait for the same one.
     */
    static List<Standing> ofEach(List<ContenderName> own, List<ContenderName> listed) {
        Stretch[] ahead = new Stretch[own.size()];
        Arrays.setAll(ahead, i -> new Stretch());
        boolean[] present = new boolean[own.size()];
        for (ContenderName other : listed) {
            int behind = firstBehind(other, own);
            if (behind < ahead.length) {
                ahead[behind].add(other);
            }
            for (int i = behind - 1; i >= 0 && own.get(i).sequence() == other.sequence(); i--) {
                present[i] |= own.get(i).equals(other);
            }
        }
        List<Standing> standings = new ArrayList<>(own.size());
        for (int i = 0; i < ahead.length; i++) {
            if (i > 0) {
                ahead[i].extendBy(ahead[i - 1]);
            }
            boolean shares = own.get(i).role().isShared();
            standings.add(new Standing(present[i], ahead[i].length, shares ? ahead[i].lastExclusive : ahead[i].last));
        }
        return standings;
    }

    private static int firstBehind(ContenderName other, List<ContenderName> own) {
        int low = 0;
        int high = own.size();
        while (low < high) {
            int middle = (low + high) >>> 1;
            if (own.get(middle).sequence() > other.sequence()) {
                high = middle;
            } else {
                low = middle + 1;
            }
        }
        return low;
    }
}
