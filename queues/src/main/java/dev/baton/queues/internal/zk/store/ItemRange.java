package dev.baton.queues.internal.zk.store;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * Neighbouring items of one segment, which are claimed or returned together. The name of the claim's or the return's
 * node holds all these fields, so a listing needs no further reads.
 *
 * @param to the offset after the last item
 * @param crashes how many consumers died with these items since their attempts were last written
 * @param notBefore when an ordered partition's backoff ends, in milliseconds since the epoch
 */
public record ItemRange(int partition, long segment, int from, int to, int crashes, long notBefore) {
    /** Small enough that one request can name every item, however long the paths. */
    public static final int MAX_ITEMS = 600;

    /** A consumer holds all the items of a range in memory. */
    public static final int MAX_BYTES = 8 << 20;

    /** Within each partition. */
    public static final Comparator<ItemRange> OLDEST_FIRST = Comparator.comparingLong(ItemRange::segment)
            .thenComparingInt(ItemRange::from)
            .thenComparingInt(ItemRange::partition);

    private static final Pattern NAME =
            Pattern.compile("(\\d{1,3})-(\\d{1,18})-(\\d{1,9})-(\\d{1,9})-(\\d{1,9})-(\\d{1,18})(_.+)?");

    /** Empty for a name that Baton did not write. */
    public static Optional<ItemRange> parse(String name, int partitions) {
        Matcher parts = NAME.matcher(name);
        if (!parts.matches()) {
            return Optional.empty();
        }
        ItemRange range = new ItemRange(
                Integer.parseInt(parts.group(1)),
                Long.parseLong(parts.group(2)),
                Integer.parseInt(parts.group(3)),
                Integer.parseInt(parts.group(4)),
                Integer.parseInt(parts.group(5)),
                Long.parseLong(parts.group(6)));
        boolean sound = range.partition < partitions && range.size() > 0 && range.size() <= MAX_ITEMS;
        return sound && (name + "_").startsWith(range.name() + "_") ? Optional.of(range) : Optional.empty();
    }

    /** The ranges among a listing, oldest first within each partition. */
    public static List<ItemRange> parseAll(List<String> names, int partitions) {
        return names.stream()
                .flatMap(name -> parse(name, partitions).stream())
                .sorted(OLDEST_FIRST)
                .toList();
    }

    /** How many items of that size a range may have. */
    public static int mostItems(int itemBytes) {
        return Math.max(1, Math.min(MAX_ITEMS, MAX_BYTES / itemBytes));
    }

    public static String ownerOf(String claimName) {
        return claimName.substring(claimName.indexOf('_') + 1);
    }

    public String name() {
        return partition + "-" + segment + "-" + from + "-" + to + "-" + crashes + "-" + notBefore;
    }

    public int size() {
        return to - from;
    }

    public boolean contains(ItemRange other) {
        return partition == other.partition && segment == other.segment && from <= other.from && other.to <= to;
    }

    /** Whether one of its items may be what killed a consumer. */
    public boolean isSuspect() {
        return crashes > 0;
    }

    public ItemRange part(int first, int end) {
        return part(first, end, crashes, 0);
    }

    public ItemRange part(int first, int end, int crashCount, long due) {
        return new ItemRange(partition, segment, first, end, crashCount, due);
    }

    /** The fewest parts that hold just these offsets, which must be in order. */
    public List<ItemRange> holding(List<Integer> offsets) {
        List<ItemRange> parts = new ArrayList<>();
        int first = 0;
        for (int i = 1; i <= offsets.size(); i++) {
            int end = offsets.get(i - 1) + 1;
            if (i == offsets.size() || offsets.get(i) != end) {
                parts.add(part(offsets.get(first), end, crashes, notBefore));
                first = i;
            }
        }
        return parts;
    }

    /** The range in parts of at most that many items. Only the first keeps the backoff. */
    public List<ItemRange> inParts(int most) {
        List<ItemRange> parts = new ArrayList<>();
        for (int first = from; first < to; first += most) {
            parts.add(part(first, Math.min(to, first + most), crashes, first == from ? notBefore : 0));
        }
        return parts;
    }

    public List<String> paths(Layout layout) {
        return IntStream.range(from, to)
                .mapToObj(offset -> layout.item(this, offset))
                .toList();
    }
}
