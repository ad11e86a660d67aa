package dev.baton.session.internal.line;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A child's name that marks it as a contender: anything, then a role's marker, then ten digits. */
public record ContenderName(String name, Role role, int sequence) {
    static final int SEQUENCE_DIGITS = 10;

    private record Marker(String text, Role role) {}

    /** Each role's own, and those of kazoo's locks. */
    private static final Marker[] MARKERS = Stream.concat(
                    Stream.of(Role.values()).map(role -> new Marker(role.marker, role)),
                    Stream.of(new Marker("__lock__", Role.MUTEX), new Marker("__rlock__", Role.READER)))
            .toArray(Marker[]::new);

    /** The part before the sequence number. */
    public static String prefix(String uniqueId, Role role) {
        return "_c_" + uniqueId + "-" + role.marker;
    }

    /** Null for any other child. */
    public static @Nullable ContenderName parse(String name) {
        int digits = name.length() - SEQUENCE_DIGITS;
        if (digits < 0) {
            return null;
        }
        long sequence = 0;
        for (int i = digits; i < name.length(); i++) {
            char digit = name.charAt(i);
            if (digit < '0' || digit > '9') {
                return null;
            }
            sequence = sequence * 10 + (digit - '0');
        }
        for (Marker marker : MARKERS) {
            if (sequence <= Integer.MAX_VALUE && name.startsWith(marker.text, digits - marker.text.length())) {
                return new ContenderName(name, marker.role, (int) sequence);
            }
        }
        return null;
    }

    /** The contenders among a node's children, in the same order. */
    public static List<ContenderName> parseAll(List<String> names) {
        List<ContenderName> contenders = new ArrayList<>(names.size());
        for (String name : names) {
            ContenderName contender = parse(name);
            if (contender != null) {
                contenders.add(contender);
            }
        }
        return contenders;
    }
}
