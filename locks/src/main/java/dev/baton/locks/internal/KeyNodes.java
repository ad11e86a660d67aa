package dev.baton.locks.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.baton.session.InvalidInputException;
import dev.baton.session.LimitExceededException;
import dev.baton.session.internal.client.BlockingClient;
import dev.baton.session.internal.line.LinePath;
import dev.baton.session.internal.recipe.Names;
import dev.baton.session.internal.recipe.StoredFormat;
import dev.baton.session.internal.runtime.Text;
import dev.baton.session.internal.wire.Limits;
import dev.baton.session.internal.wire.Op;
import dev.baton.session.internal.wire.Paths;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Maps a key to the node of its lock, and back. A short key is the node's name, escaped; a long one is its data. */
public final class KeyNodes {
    public static final int LONGEST_KEY_BYTES = 16 << 10;

    private static final StoredFormat FORMAT = new StoredFormat("lock-key", 1);

    /** The escape of {@code #}, which needs none, so no short key's name starts with it. */
    private static final String HASHED = "%23";

    private static final int LARGEST_NODE = FORMAT.wrap("").length + LONGEST_KEY_BYTES;

    /** A key that is held or waited for. */
    public record InUse(String key, String path, int contenders) {}

    private KeyNodes() {}

    /** The line of a user's key. */
    public static LinePath line(String base, @Nullable String key) {
        String text = checked(key);
        String name = Names.encode(text);
        // Any name that FairLock.of takes stays as it is, or the two would not exclude each other.
        if (Text.utf8Length(name) <= Limits.PATH_BYTES) {
            return new LinePath(Paths.child(base, name), true, true, Op.NO_DATA);
        }
        return new LinePath(Paths.child(base, HASHED + sha256(text)), true, true, FORMAT.wrap(text));
    }

    private static String checked(@Nullable String key) {
        if (key == null || key.isEmpty()) {
            throw new InvalidInputException("The lock's key is " + (key == null ? "null" : "empty"));
        }
        if (key.length() > LONGEST_KEY_BYTES
                || Names.wellFormed("lock's key", key).getBytes(UTF_8).length > LONGEST_KEY_BYTES) {
            throw new LimitExceededException(
                    "The lock's key " + Text.quote(key) + " is longer than " + LONGEST_KEY_BYTES + " bytes in UTF-8");
        }
        return key;
    }

    private static String sha256(String key) {
        try {
            return HexFormat.of().formatHex(MessageDigest.getInstance("SHA-256").digest(key.getBytes(UTF_8)));
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("Every JDK has SHA-256", e);
        }
    }

    /** The key that a lock's node stands for. Empty if no key leads there, or a long key's text was not stored. */
    public static Optional<String> keyOf(String path, byte[] data) {
        String name = Paths.name(path);
        if (name.startsWith(HASHED)) {
            return FORMAT.matches(data) ? Optional.of(FORMAT.unwrapText(path, data)) : Optional.empty();
        }
        try {
            return Optional.of(Names.decode(name));
        } catch (InvalidInputException notEscapedByBaton) {
            return Optional.empty();
        }
    }

    /** The keys under the base whose nodes have children, sorted. */
    public static List<InUse> inUse(BlockingClient client, String base) throws InterruptedException {
        List<String> paths = client.children(base).stream()
                .map(name -> Paths.child(base, name))
                .toList();
        List<InUse> keys = new ArrayList<>();
        client.nodes(paths, LARGEST_NODE).forEach((path, node) -> {
            int contenders = node.stat().getNumChildren();
            if (contenders > 0) {
                keyOf(path, node.data()).ifPresent(key -> keys.add(new InUse(key, path, contenders)));
            }
        });
        keys.sort(Comparator.comparing(InUse::key));
        return keys;
    }
}
