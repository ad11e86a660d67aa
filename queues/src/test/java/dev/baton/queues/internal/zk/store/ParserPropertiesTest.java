package dev.baton.queues.internal.zk.store;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.queues.internal.Item;
import dev.baton.queues.internal.Settings;
import dev.baton.queues.internal.StoredDeadLetter;
import dev.baton.session.IncompatibleException;
import dev.baton.session.internal.recipe.StoredFormat;
import dev.baton.session.internal.wire.Request;
import java.time.Instant;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.Tuple;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.LongRange;
import org.apache.zookeeper.data.Stat;

class ParserPropertiesTest {
    private static final long EIGHTEEN_DIGITS = 999_999_999_999_999_999L;
    private static final int NINE_DIGITS = 999_999_999;
    private static final String ID = "0123456789abcdef01234567";
    private static final TimeIndex.Folder BUCKET = new TimeIndex.Folder("/bucket", 0);

    @Property(seed = "1", tries = 100)
    void rangeNamesRoundTrip(
            @ForAll @IntRange(max = 127) int partition,
            @ForAll @LongRange(max = EIGHTEEN_DIGITS) long large,
            @ForAll @IntRange(max = NINE_DIGITS - ItemRange.MAX_ITEMS) int from,
            @ForAll @IntRange(min = 1, max = ItemRange.MAX_ITEMS) int size) {
        ItemRange range = new ItemRange(partition, large, from, from + size, from / 2, large / 2);

        assertThat(ItemRange.parse(range.name(), 128)).contains(range);
        assertThat(ItemRange.parse(range.name() + "_owner", 128)).contains(range);
        assertThat(ItemRange.parse(range.name(), partition)).isEmpty();
    }

    @Property(seed = "2", tries = 300)
    void nameThatPassesForARangeOrANumberIsItsOwnSpelling(@ForAll("nearNumbers") List<String> parts) {
        String name = String.join("-", parts);

        ItemRange.parse(name, 128).ifPresent(range -> assertThat(range.name()).isEqualTo(name));
        assertThat(Layout.numbers(parts)).isSorted().map(String::valueOf).isSubsetOf(parts);
    }

    @Property(seed = "3", tries = 200)
    void indexEntryNeedsATimeAnIdAndASize(@ForAll("nearNumber") String time, @ForAll("nearNumber") String bytes) {
        String name = time + "-" + ID + "-" + bytes;
        Optional<TimeIndex.Entry> expected = time.matches("[0-9]{1,18}") && bytes.matches("[0-9]{1,7}")
                ? Optional.of(new TimeIndex.Entry("/bucket/" + name, Long.parseLong(time), ID, Integer.parseInt(bytes)))
                : Optional.empty();

        assertThat(TimeIndex.parse(BUCKET, name)).isEqualTo(expected);
    }

    @Property(seed = "4", tries = 100)
    void itemsAndLettersRoundTrip(@ForAll("items") Item item, @ForAll("text") String error) {
        StoredDeadLetter letter =
                Records.letter("/x", new Request.Node(Records.letter(item, error), new Stat()), Instant.EPOCH);

        assertThat(Records.item(Records.item("/x", Records.item(item)))).isEqualTo(Records.item(item));
        assertThat(letter.item()).usingRecursiveComparison().isEqualTo(item.withLastError(letter.lastError()));
        assertThat(letter.lastError()).isEqualTo(error);
    }

    @Property(seed = "5", tries = 300)
    void damagedLetterIsReadOrKeptWhole(
            @ForAll("items") Item item, @ForAll @IntRange(max = 60) int place, @ForAll byte damage) {
        byte[] record = Records.letter(item, "error");
        int header = new StoredFormat("dead-letter", 1).wrap("").length;
        record[header + place % (record.length - header)] = damage;

        StoredDeadLetter letter = Records.letter("/x", new Request.Node(record, new Stat()), Instant.EPOCH);
        assertThat(letter.id()).matches("[0-9a-f]{24}");
        assertThat(letter.attempts()).isNotNegative();
        if (letter.lastError().equals(Records.NOT_AN_ITEM)) {
            assertThat(letter.bytes()).isEqualTo(record);
        }
    }

    @Property(seed = "6", tries = 200)
    void numbersInRecordsAreReadExactlyOrRefused(
            @ForAll("nearNumber") String first, @ForAll("nearNumber") String second) {
        byte[] cursor = new StoredFormat("cursor", 1).wrap(first + " " + second);

        readOrRefused(first, () -> Records.cursor("/x", cursor).segment());
        readOrRefused(second, () -> Records.cursor("/x", cursor).offset());
        readOrRefused(first, () -> Records.segment("/x", new StoredFormat("segment", 1).wrap(first)));
        readOrRefused(first, () -> Records.admitted("/x", new StoredFormat("admitted", 1).wrap(first)));
        readOrRefused(
                first,
                () -> Settings.parse("/x", Settings.FORMAT.wrap("maxAttempts=" + first))
                        .maxAttempts());
    }

    private static void readOrRefused(String written, Supplier<Number> read) {
        try {
            assertThat(read.get().longValue()).isEqualTo(Long.parseLong(written));
        } catch (IncompatibleException refused) {
            assertThat(refused).hasMessageContaining("/x");
        }
    }

    @Provide
    Arbitrary<String> nearNumber() {
        return Arbitraries.frequencyOf(
                Tuple.of(6, Arbitraries.integers().between(0, 20).map(String::valueOf)),
                Tuple.of(1, Arbitraries.strings().numeric().ofMaxLength(20)),
                Tuple.of(1, Arbitraries.of("", "-1", "+1", "01", "٣", "1e3", "4294967297", "9".repeat(19))));
    }

    @Provide
    Arbitrary<List<String>> nearNumbers() {
        return nearNumber().list().ofSize(6);
    }

    @Provide
    Arbitrary<String> text() {
        return Arbitraries.of("a", "\n", "\0", "ключ", "🚀")
                .list()
                .ofMaxSize(20)
                .map(parts -> String.join("", parts));
    }

    @Provide
    Arbitrary<Item> items() {
        Arbitrary<byte[]> bytes = Arbitraries.bytes().array(byte[].class).ofMaxSize(40);
        return Combinators.combine(
                        Arbitraries.bytes().array(byte[].class).ofSize(12).map(HexFormat.of()::formatHex),
                        text(),
                        Arbitraries.longs(),
                        Arbitraries.integers().greaterOrEqual(0),
                        bytes)
                .as((id, key, time, attempts, body) -> new Item(id, key.isEmpty() ? null : key, time, attempts, body));
    }
}
