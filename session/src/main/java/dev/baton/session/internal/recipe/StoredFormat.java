package dev.baton.session.internal.recipe;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.baton.session.IncompatibleException;
import java.util.Arrays;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The header that every stored record but the registry's JSON starts with: {@code baton-<kind>/<version>} and a newline. */
public record StoredFormat(String kind, int version) {
    private static final int LONGEST_HEADER = 64;
    private static final Pattern HEADER = Pattern.compile("baton-([a-z-]+)/(\\d{1,9})\n");

    public byte[] wrap(byte[] body) {
        byte[] header = ("baton-" + kind + "/" + version + "\n").getBytes(UTF_8);
        byte[] record = Arrays.copyOf(header, header.length + body.length);
        System.arraycopy(body, 0, record, header.length, body.length);
        return record;
    }

    public byte[] wrap(String body) {
        return wrap(body.getBytes(UTF_8));
    }

    /** Whether the data is a record of this kind, in any version. */
    public boolean matches(byte[] data) {
        Matcher header = header(data);
        return header.lookingAt() && header.group(1).equals(kind);
    }

    /**
     * The record's body.
     *
     * @throws IncompatibleException if the data is of another kind or a newer version
     */
    public byte[] unwrap(String path, byte[] data) {
        Body body = bodyOf(path, data);
        if (body == null) {
            throw new IncompatibleException(
                    path + " does not hold a baton-" + kind + " record; is the path used for something else?");
        }
        return Arrays.copyOfRange(data, body.start(), data.length);
    }

    /** A record's version, and the index at which its body starts. */
    public record Body(int version, int start) {}

    /**
     * Null if the data is of another kind.
     *
     * @throws IncompatibleException if it is of a newer version
     */
    public @Nullable Body bodyOf(String path, byte[] data) {
        Matcher header = header(data);
        if (!header.lookingAt() || !header.group(1).equals(kind)) {
            return null;
        }
        int stored = Integer.parseInt(header.group(2));
        if (stored > version) {
            throw new IncompatibleException(path + " holds " + header.group().strip()
                    + ", and this Baton reads up to version " + version + "; upgrade it");
        }
        return new Body(stored, header.end());
    }

    public String unwrapText(String path, byte[] data) {
        return new String(unwrap(path, data), UTF_8);
    }

    private static Matcher header(byte[] data) {
        return HEADER.matcher(new String(data, 0, Math.min(data.length, LONGEST_HEADER), UTF_8));
    }
}
