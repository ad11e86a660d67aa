package dev.baton.shards.internal;

import dev.baton.session.IncompatibleException;
import dev.baton.session.internal.wire.Paths;
import dev.baton.session.internal.wire.Request;
import dev.baton.shards.MemberState;
import dev.baton.shards.internal.MemberRecord.Phase;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.apache.zookeeper.data.Stat;
import org.jspecify.annotations.Nullable;

/**
 * What follows from the members' records. Every member works it out alike, which is why a group needs no master. Two
 * lists can differ for a moment; that costs a needless move at worst, since only a shard's own node decides its owner.
 * Immutable.
 */
final class MemberList {
    /** One member's node. */
    record Entry(String name, MemberRecord record, Stat stat) {
        /** Null for a node that no member made or that cannot be read, so that one such node does not stop the group. */
        static @Nullable Entry parse(String path, Request.Node node) {
            try {
                return node.stat().getEphemeralOwner() == 0
                        ? null
                        : new Entry(Paths.name(path), MemberRecord.parse(path, node.data()), node.stat());
            } catch (IncompatibleException unreadable) {
                return null;
            }
        }

        long joinedAt() {
            return stat.getCzxid();
        }

        long writtenAt() {
            return stat.getMzxid();
        }
    }

    private static final Comparator<Entry> OLDEST_FIRST =
            Comparator.comparingLong(Entry::joinedAt).thenComparing(Entry::name);

    private final int count;
    private final List<Entry> all;

    /** Those whom owners yield to. */
    private final List<Entry> active = new ArrayList<>();

    /** Those who take shards only if no active member will. */
    private final List<Entry> newcomers = new ArrayList<>();

    private final BitSet declined = new BitSet();
    private long askedUpTo;
    private long latestCovering;

    MemberList(int count, Collection<Entry> members) {
        this.count = count;
        this.all = members.stream().sorted(OLDEST_FIRST).toList();
        long firstStillJoining = all.stream()
                .filter(member -> member.record().phase() == Phase.JOINING)
                .mapToLong(Entry::joinedAt)
                .findFirst()
                .orElse(Long.MAX_VALUE);
        for (Entry member : all) {
            Phase phase = member.record().phase();
            if (phase == Phase.DRAINING) {
                continue;
            }
            boolean waitIsOver = phase == Phase.READY && member.writtenAt() < firstStillJoining;
            (phase == Phase.ACTIVE || waitIsOver ? active : newcomers).add(member);
            declined.or(member.record().declined());
            askedUpTo = Math.max(askedUpTo, member.record().askedUpTo());
            if (member.record().covering()) {
                latestCovering = Math.max(latestCovering, member.writtenAt());
            }
        }
    }

    /** Oldest first. */
    List<Entry> members() {
        return all;
    }

    boolean isActive(Entry member) {
        return rankIn(active, member) >= 0;
    }

    MemberState stateOf(Entry member) {
        if (member.record().phase() == Phase.DRAINING) {
            return MemberState.DRAINING;
        }
        return isActive(member) ? MemberState.ACTIVE : MemberState.JOINING;
    }

    boolean hasOthersJoining(String name) {
        return newcomers.stream()
                .anyMatch(other ->
                        other.record().phase() == Phase.JOINING && !other.name().equals(name));
    }

    /** The most that a member keeps: its quota beside the active members alone, since it yields to no others. */
    int mostToKeep(Entry member) {
        int rank = rankIn(active, member);
        return rank >= 0 ? quota(rank, active.size()) : quota(-rank - 1, active.size() + 1);
    }

    /** How many a member should own before it leaves free shards to others. These add up to the count. */
    int mostToTake(Entry member) {
        int rank = rankIn(takers(), member);
        return rank >= 0 ? quota(rank, takers().size()) : 0;
    }

    /**
     * Where in the sorted free shards a member starts, so that members rarely try for the same one. Each has a stretch of
     * the indexes to itself, which holds even if their listings differ. If none of that is free, they spread out by rank.
     */
    int firstChoice(Entry member, int[] free, int wanted) {
        int rank = Math.max(0, rankIn(takers(), member));
        int members = Math.max(1, takers().size());
        int from = rank * (count / members) + Math.min(rank, count % members);
        int found = Arrays.binarySearch(free, from);
        int place = found < 0 ? -found - 1 : found;
        if (place < free.length && free[place] < from + quota(rank, members)) {
            return place;
        }
        // With few free shards, those who lack one have neighbouring ranks.
        return free.length >= members ? rank * free.length / members : rank * wanted % free.length;
    }

    /** The shards that any member declines. They count against no quota. The caller may change the set. */
    BitSet declined() {
        return (BitSet) declined.clone();
    }

    /** A declined shard is for one of those who do not decline it to take, or for anybody if all do. */
    boolean isTakerOf(int shard, Entry member) {
        return takerOf(shard).map(taker -> taker.name().equals(member.name())).orElse(true);
    }

    private Optional<Entry> takerOf(int shard) {
        return takerAmong(active, shard).or(() -> takerAmong(newcomers, shard));
    }

    long countDeclinedByAll() {
        return declined.stream().filter(shard -> takerOf(shard).isEmpty()).count();
    }

    /** Whether a member that lacks shards has asked this one to give back those that it holds above its quota. */
    boolean isAskedToGiveBack(Entry member) {
        return member.record().covering() && member.writtenAt() <= askedUpTo;
    }

    /** The zxid of the newest record of a member that holds shards above its quota, or 0 if all have been asked. */
    long unaskedCovering() {
        return latestCovering > askedUpTo ? latestCovering : 0;
    }

    private List<Entry> takers() {
        return active.isEmpty() ? newcomers : active;
    }

    /** Older members get the larger quotas, so a join raises nobody's and a leave lowers nobody's. */
    private int quota(int rank, int members) {
        return (count - rank + members - 1) / members;
    }

    private static int rankIn(List<Entry> members, Entry member) {
        return Collections.binarySearch(members, member, OLDEST_FIRST);
    }

    /** Starts at a different member for each shard, which spreads the shards of one that declines many. */
    private static Optional<Entry> takerAmong(List<Entry> members, int shard) {
        for (int i = 0; i < members.size(); i++) {
            Entry member = members.get((shard + i) % members.size());
            if (!member.record().declined().get(shard)) {
                return Optional.of(member);
            }
        }
        return Optional.empty();
    }
}
