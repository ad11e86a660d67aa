package dev.baton.queues;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * Neighbouring items of one segment, as the name of a claim or of a returned node describes them. The name is the whole
 * state, so listings need no further reads.
 *
 * @param to the offset after the last item
 * @param crashes how many consumers died with these items since their attempts were last written
 * @param notBefore when an ordered partition's backoff ends, in milliseconds since the epoch
 */
record Run(int partition, long segment, int from, int to, int crashes, long notBefore) {
    /** Small enough that one request can name every item, however long the paths. */
    static final int MAX_ITEMS = 600;

    private static final Pattern NAME =
            Pattern.compile("(\\d{1,3})-(\\d{1,18})-(\\d{1,9})-(\\d{1,9})-(\\d{1,9})-(\\d{1,18})(_.+)?");

    /** Empty for a name that Baton did not write. */
    static Optional<Run> parse(String name, int partitions) {
        Matcher parts = NAME.matcher(name);
        if (!parts.matches()) {
            return Optional.empty();
        }
        Run run = new Run(
                Integer.parseInt(parts.group(1)),
                Long.parseLong(parts.group(2)),
                Integer.parseInt(parts.group(3)),
                Integer.parseInt(parts.group(4)),
                Integer.parseInt(parts.group(5)),
                Long.parseLong(parts.group(6)));
        boolean sound = run.partition < partitions && run.size() > 0 && run.size() <= MAX_ITEMS;
        return sound && (name + "_").startsWith(run.name() + "_") ? Optional.of(run) : Optional.empty();
    }

    /** The runs among a listing, oldest first within each partition. */
    static List<Run> parseAll(List<String> names, int partitions) {
        return names.stream()
                .flatMap(name -> parse(name, partitions).stream())
                .sorted(Comparator.comparingLong(Run::segment)
                        .thenComparingInt(Run::from)
                        .thenComparingInt(Run::partition))
                .toList();
    }

    static String ownerOf(String claimName) {
        return claimName.substring(claimName.indexOf('_') + 1);
    }

    String name() {
        return partition + "-" + segment + "-" + from + "-" + to + "-" + crashes + "-" + notBefore;
    }

    int size() {
        return to - from;
    }

    /** Whether one of its items may be what killed a consumer. */
    boolean isSuspect() {
        return crashes > 0;
    }

    Run part(int first, int end) {
        return part(first, end, crashes, 0);
    }

    Run part(int first, int end, int crashCount, long due) {
        return new Run(partition, segment, first, end, crashCount, due);
    }

    /** The fewest parts that hold just these offsets, which must be in order. */
    List<Run> holding(List<Integer> offsets) {
        List<Run> parts = new ArrayList<>();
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

    List<String> paths(Layout layout) {
        return IntStream.range(from, to)
                .mapToObj(offset -> layout.item(this, offset))
                .toList();
    }
}
