package dev.baton.locks;

import dev.baton.session.internal.wire.Paths;
import java.util.Collection;
import java.util.HashSet;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The names of a semaphore's nodes. A waiter's and a holder's both say how many permits it is about. */
final class PermitNames {
    private static final Pattern NAME = Pattern.compile("(_c_[0-9a-f-]{36})-(\\d{1,5})-(?:permits|gate-\\d{10})");

    private PermitNames() {}

    static String directory(String semaphore) {
        return Paths.child(semaphore, "permits");
    }

    /** What a waiter adds to its name. */
    static String note(int count) {
        return "-" + count;
    }

    /** The name under which a waiter holds. */
    static String holderName(String waiterName) {
        return idOf(waiterName) + note(countOf(waiterName)) + "-permits";
    }

    /** Zero for a node that is none of ours. */
    static int countOf(String name) {
        Matcher parts = NAME.matcher(name);
        return parts.matches() ? Integer.parseInt(parts.group(2)) : 0;
    }

    /** The same for one caller's two nodes. */
    static String idOf(String name) {
        Matcher parts = NAME.matcher(name);
        return parts.matches() ? parts.group(1) : name;
    }

    /** The permits that these nodes hold or ask for, with each caller counted once. */
    static int total(Collection<String> names) {
        Set<String> counted = new HashSet<>();
        return names.stream()
                .filter(name -> counted.add(idOf(name)))
                .mapToInt(PermitNames::countOf)
                .sum();
    }
}
