package dev.baton.shards.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.session.internal.wire.Request;
import dev.baton.shards.internal.MemberRecord.Phase;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.IntSummaryStatistics;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.apache.zookeeper.data.Stat;

class MemberListPropertiesTest {
    @Property(seed = "1", tries = 300)
    void quotasAreEvenAndAChangeMovesOnlyTheShardsOfTheOneWhoChanged(
            @ForAll @IntRange(min = 1, max = 4096) int count,
            @ForAll @IntRange(min = 2, max = 1000) int size,
            @ForAll @IntRange(max = 999) int changing) {
        List<MemberList.Entry> members = new ArrayList<>(active(size));
        MemberList with = new MemberList(count, members);
        IntSummaryStatistics quotas =
                members.stream().mapToInt(with::mostToTake).summaryStatistics();
        members.remove(changing % size);
        MemberList without = new MemberList(count, members);

        assertThat(quotas.getSum()).isEqualTo(count);
        assertThat(quotas.getMax() - quotas.getMin()).isLessThanOrEqualTo(1);
        assertThat(members).allMatch(member -> with.mostToKeep(member) <= without.mostToKeep(member));
    }

    @Property(seed = "1", tries = 100)
    void membersOfANewGroupStartAtShardsThatNoOtherWants(
            @ForAll @IntRange(min = 1, max = 4096) int count, @ForAll @IntRange(min = 1, max = 500) int size) {
        MemberList list = new MemberList(count, active(size));
        int[] free = IntStream.range(0, count).toArray();

        assertThat(list.members().stream()
                        .flatMapToInt(member -> {
                            int wanted = list.mostToTake(member);
                            int first = list.firstChoice(member, free, wanted);
                            return IntStream.range(first, first + wanted);
                        })
                        .toArray())
                .isEqualTo(free);
    }

    @Property(seed = "1", tries = 200)
    void recordIsReadBackWhole(
            @ForAll Phase phase,
            @ForAll Set<@IntRange(max = 4095) Integer> shards,
            @ForAll boolean covering,
            @ForAll long zxid) {
        BitSet declined = new BitSet();
        shards.forEach(declined::set);
        MemberRecord record = new MemberRecord(phase, declined, covering, zxid, "ü 1", "two\nlines\n");

        assertThat(MemberRecord.parse("/m", record.toBytes())).isEqualTo(record);
    }

    @Property(seed = "1", tries = 300)
    void damagedRecordIsReadOrLeftOutButNeverThrows(@ForAll @IntRange(max = 50) int at, @ForAll byte damage) {
        byte[] stored = "baton-shard-member/1\nactive\n3,4095\ncovering\n17\nid\ndata".getBytes(UTF_8);
        stored[at] = damage;

        MemberList.Entry entry = MemberList.Entry.parse("/m", new Request.Node(stored, stat(1)));

        assertThat(entry == null || entry.record().declined().length() <= GroupNodes.MOST_SHARDS)
                .isTrue();
    }

    private static List<MemberList.Entry> active(int size) {
        MemberRecord record = new MemberRecord(Phase.ACTIVE, new BitSet(), false, 0, "id", "");
        return IntStream.range(0, size)
                .mapToObj(i -> new MemberList.Entry("m" + i, record, stat(i)))
                .toList();
    }

    private static Stat stat(long zxid) {
        Stat stat = new Stat();
        stat.setCzxid(zxid);
        stat.setEphemeralOwner(1);
        return stat;
    }
}
