package dev.baton.session.internal.line;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A child's name that marks it as a contender: anything, then a role's marker, then ten digits. */
public record ContenderName(String name, Role role, int sequence) {
    static final int SEQUENCE_DIGITS = 10;
    private static final Role[] ROLES = Role.values();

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
        for (Role role : ROLES) {
            if (sequence <= Integer.MAX_VALUE && name.startsWith(role.marker, digits - role.marker.length())) {
                return new ContenderName(name, role, (int) sequence);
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

    /** Where this contender stands among those listed. */
    Standing standingIn(List<ContenderName> listed) {
        boolean present = false;
        int ahead = 0;
        ContenderName blocker = null;
        for (ContenderName other : listed) {
            if (other.sequence == sequence) {
                present |= other.name.equals(name);
            } else if (other.sequence < sequence) {
                ahead++;
                if (role.waitsFor(other.role) && (blocker == null || other.sequence > blocker.sequence)) {
                    blocker = other;
                }
            }
        }
        return new Standing(present, ahead, blocker);
    }

    /** The blocker is the nearest earlier contender that this one must wait for. */
    record Standing(boolean present, int ahead, @Nullable ContenderName blocker) {}
}
