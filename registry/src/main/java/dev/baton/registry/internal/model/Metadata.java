package dev.baton.registry.internal.model;

import static java.util.Objects.requireNonNull;

import dev.baton.session.InvalidInputException;
import dev.baton.session.internal.recipe.Names;
import dev.baton.session.internal.runtime.Text;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.TreeMap;

/** Immutable maps of text whose keys keep their spelling but are looked up in any letter case. */
public final class Metadata {
    public static final Map<String, String> NONE = of(Map.of());

    private static final int BYTES_PER_ENTRY = 128;

    private Metadata() {}

    public static Map<String, String> of(Map<String, String> entries) {
        TreeMap<String, String> map = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        entries.forEach((key, value) -> {
            String earlier = map.put(Names.checked("key", key), Names.wellFormed("value of a key", value));
            if (earlier != null) {
                throw new InvalidInputException("The keys " + Text.quote(key) + " and "
                        + Text.quote(requireNonNull(map.floorKey(key))) + " differ only in letter case");
            }
        });
        return Collections.unmodifiableMap(map);
    }

    public static Map<String, String> with(Map<String, String> metadata, String key, String value) {
        Map<String, String> more = new LinkedHashMap<>(metadata);
        more.keySet().removeIf(key::equalsIgnoreCase);
        more.put(key, value);
        return of(more);
    }

    /** Unlike the maps' own equality, this tells spellings apart, as their hash codes and the digest do. */
    public static boolean same(Map<String, String> one, Map<String, String> other) {
        return Arrays.equals(one.entrySet().toArray(), other.entrySet().toArray());
    }

    /** About how much memory the entries take. */
    static long bytesOf(Map<String, String> metadata) {
        long bytes = 0;
        for (Map.Entry<String, String> entry : metadata.entrySet()) {
            bytes +=
                    BYTES_PER_ENTRY + entry.getKey().length() + entry.getValue().length();
        }
        return bytes;
    }
}
