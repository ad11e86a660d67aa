package dev.baton.election.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.baton.session.IncompatibleException;
import dev.baton.session.internal.wire.Request;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.UUID;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.Size;
import org.apache.zookeeper.data.Stat;

class ParserPropertiesTest {
    private static final ElectionNodes LAYOUT = new ElectionNodes("/e");
    private static final String ATTEMPT = new UUID(1, 2).toString();

    @Property(seed = "1", tries = 300)
    void aNominationSurvivesItsRecord(@ForAll String id, @ForAll @Size(max = 4) List<String> lines) {
        CandidateRecord record = new CandidateRecord(ATTEMPT, id.replace('\n', ' '), String.join("\n", lines));

        assertThat(CandidateRecord.parse(LAYOUT.master(), record.toBytes())).isEqualTo(record);
    }

    @Property(seed = "2", tries = 300)
    void randomBytesAreSkippedOrRefusedByPath(@ForAll byte[] data) {
        assertThat(CandidateRecord.isRecord(data)).isFalse();
        assertThatThrownBy(() -> CandidateRecord.parse(LAYOUT.master(), data))
                .isInstanceOf(IncompatibleException.class)
                .hasMessageContaining(LAYOUT.master());
        assertThatThrownBy(() -> isReleased(data))
                .isInstanceOf(IncompatibleException.class)
                .hasMessageContaining(LAYOUT.epoch());
    }

    @Property(seed = "3")
    void aDamagedNominationIsReadOrRefusedByPath(@ForAll long seed) {
        byte[] record = damage(new CandidateRecord(ATTEMPT, "a", "b\nc").toBytes(), new Random(seed));
        try {
            CandidateRecord read = CandidateRecord.parse(LAYOUT.master(), record);
            assertThat(new String(record, UTF_8)).endsWith(read.nonce() + "\n" + read.id() + "\n" + read.data());
        } catch (IncompatibleException refused) {
            assertThat(refused).hasMessageContaining(LAYOUT.master());
        }
    }

    @Property(seed = "4")
    void aDamagedClaimNeverPassesForACleanStepDown(@ForAll long seed) {
        try {
            assertThat(isReleased(damage(ElectionNodes.claimedEpoch(), new Random(seed))))
                    .isFalse();
        } catch (IncompatibleException refused) {
            assertThat(refused).hasMessageContaining(LAYOUT.epoch());
        }
    }

    @Property(seed = "5", tries = 100)
    void aNewerVersionIsRefusedByName(@ForAll @IntRange(min = 2, max = 999_999_999) int version, @ForAll String body) {
        String rest = "/" + version + "\n" + body;

        assertThatThrownBy(() -> CandidateRecord.parse(LAYOUT.master(), ("baton-candidate" + rest).getBytes(UTF_8)))
                .isInstanceOf(IncompatibleException.class)
                .hasMessageContaining("baton-candidate/" + version);
        assertThatThrownBy(() -> isReleased(("baton-election" + rest).getBytes(UTF_8)))
                .isInstanceOf(IncompatibleException.class)
                .hasMessageContaining("baton-election/" + version);
    }

    @Property(seed = "6", tries = 200)
    void candidatesComeInOrderOfArrivalAndOtherChildrenAreSkipped(
            @ForAll @Size(max = 8) List<String> others, @ForAll long seed) {
        Random random = new Random(seed);
        List<String> candidates = random.ints(8, 0, Integer.MAX_VALUE)
                .distinct()
                .sorted()
                .mapToObj(number ->
                        String.format(Locale.ROOT, "%s-%010d", new UUID(random.nextLong(), random.nextLong()), number))
                .toList();
        List<String> children = new ArrayList<>(candidates);
        children.addAll(others);
        children.addAll(List.of(ATTEMPT, ATTEMPT + "-", ATTEMPT + "-1", candidates.get(0) + ".bak"));
        Collections.shuffle(children, random);

        assertThat(ElectionNodes.inOrder(children)).isEqualTo(candidates);
    }

    private static boolean isReleased(byte[] epoch) {
        return LAYOUT.isReleased(new Request.Node(epoch, new Stat()));
    }

    private static byte[] damage(byte[] record, Random random) {
        int at = random.nextInt(record.length);
        if (random.nextBoolean()) {
            return Arrays.copyOf(record, at);
        }
        record[at] = (byte) random.nextInt();
        return record;
    }
}
