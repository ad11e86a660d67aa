package dev.baton.session.internal.recipe;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.baton.session.InvalidInputException;
import dev.baton.session.LimitExceededException;
import dev.baton.session.internal.runtime.Text;
import java.io.ByteArrayOutputStream;
import java.util.HexFormat;

/** Checks users' names, and turns them into node names and back. Only what ZooKeeper cannot hold is escaped. */
public final class Names {
    public static final int LONGEST_BYTES = 255;

    private static final HexFormat ESCAPES = HexFormat.of().withPrefix("%").withUpperCase();

    private Names() {}

    public static String checked(String what, String name) {
        if (wellFormed(what, name).isBlank()) {
            throw new InvalidInputException("The " + what + " is blank");
        }
        if (!name.equals(name.strip())) {
            throw new InvalidInputException("The " + what + " " + Text.quote(name)
                    + " starts or ends with white space, which would make it differ from the name without");
        }
        if (name.getBytes(UTF_8).length > LONGEST_BYTES) {
            throw new LimitExceededException(
                    "The " + what + " " + Text.quote(name) + " is longer than " + LONGEST_BYTES + " bytes");
        }
        return name;
    }

    /** Text that UTF-8 can carry. The message leaves the text out, since it may be a secret. */
    public static String wellFormed(String what, String text) {
        int at = 0;
        while (at < requireNonNull(text, what).length()) {
            int c = text.codePointAt(at);
            if (c >= Character.MIN_SURROGATE && c <= Character.MAX_SURROGATE) {
                throw new InvalidInputException("The " + what + " holds half of a surrogate pair");
            }
            at += Character.charCount(c);
        }
        return text;
    }

    public static String encode(String name) {
        boolean dots = name.equals(".") || name.equals("..");
        StringBuilder node = new StringBuilder(name.length());
        int at = 0;
        while (at < name.length()) {
            int c = name.codePointAt(at);
            if (dots || isForbidden(c) || isEscape(name, at)) {
                node.append(ESCAPES.formatHex(Character.toString(c).getBytes(UTF_8)));
            } else {
                node.appendCodePoint(c);
            }
            at += Character.charCount(c);
        }
        return node.toString();
    }

    /** Refuses what {@link #encode} would not have written, so that no two nodes stand for one name. */
    public static String decode(String node) {
        if (node.indexOf('%') < 0) {
            return node;
        }
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        int at = 0;
        while (at < node.length()) {
            if (isEscape(node, at)) {
                bytes.write(HexFormat.fromHexDigits(node, at + 1, at + 3));
                at += 3;
            } else {
                bytes.writeBytes(node.substring(at, ++at).getBytes(UTF_8));
            }
        }
        String name = bytes.toString(UTF_8);
        if (!encode(name).equals(node)) {
            throw new InvalidInputException("The node name " + Text.quote(node) + " has a needless or broken escape");
        }
        return name;
    }

    private static boolean isForbidden(int c) {
        return c == '/' || Character.isISOControl(c) || (c >= 0xD800 && c <= 0xF8FF) || c >= 0xFFF0;
    }

    private static boolean isEscape(String text, int at) {
        return text.charAt(at) == '%'
                && at + 2 < text.length()
                && isUpperHex(text.charAt(at + 1))
                && isUpperHex(text.charAt(at + 2));
    }

    private static boolean isUpperHex(char c) {
        return (c >= '0' && c <= '9') || (c >= 'A' && c <= 'F');
    }
}
