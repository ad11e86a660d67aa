package dev.baton.session.internal.runtime;

import java.math.BigDecimal;
import java.time.Duration;
import java.util.Locale;
import java.util.concurrent.TimeUnit;

/** Puts values into messages. */
public final class Text {
    private static final int LONGEST_QUOTE = 200;

    private Text() {}

    /** Untrusted text in quotes, cut short, and unable to steer a terminal or forge a log line. */
    public static String quote(String text) {
        return '"'
                + (text.length() > LONGEST_QUOTE
                        ? printable(text.substring(0, LONGEST_QUOTE)) + "..."
                        : printable(text))
                + '"';
    }

    /** The text with control and direction characters written as escapes. */
    public static String printable(String text) {
        StringBuilder safe = new StringBuilder();
        text.codePoints().forEach(c -> {
            switch (Character.getType(c)) {
                case Character.CONTROL,
                        Character.FORMAT,
                        Character.SURROGATE,
                        Character.LINE_SEPARATOR,
                        Character.PARAGRAPH_SEPARATOR -> safe.append(String.format("\\u%04x", c));
                default -> safe.appendCodePoint(c);
            }
        });
        return safe.toString();
    }

    /** Such as "500 ms" or "1.5 s". */
    public static String of(Duration duration) {
        long millis = TimeUnit.MILLISECONDS.convert(duration);
        return millis < 1000
                ? millis + " ms"
                : BigDecimal.valueOf(millis, 3).stripTrailingZeros().toPlainString() + " s";
    }

    /** Such as "lease_lapsed", for a meter's tag. */
    public static String tag(Enum<?> constant) {
        return constant.name().toLowerCase(Locale.ROOT);
    }

    /** The bytes that the text takes in UTF-8, or a little more. */
    public static int utf8Length(String text) {
        int bytes = text.length();
        for (int i = 0; i < text.length(); i++) {
            char c = text.charAt(i);
            bytes += c < 0x80 ? 0 : c < 0x800 ? 1 : 2;
        }
        return bytes;
    }
}
