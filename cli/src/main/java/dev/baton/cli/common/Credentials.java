package dev.baton.cli.common;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.baton.session.internal.runtime.Text;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The secrets of a connection, from the environment and from a file of {@code name=value} lines. No message repeats one. */
final class Credentials {
    /** Each is the variable {@code BATON_<NAME>}, or in a file the name in any letter case. */
    enum Key {
        USER,
        PASSWORD,
        TRUST_STORE_PASSWORD,
        KEY_STORE_PASSWORD,
        REDIS_USER,
        REDIS_PASSWORD
    }

    private static final int LARGEST_FILE = 64 << 10;
    private static final Pattern LINE = Pattern.compile("(?is)(?:export\\s+)?(?:baton_)?([a-z_-]+)\\s*=(.*)");
    private static final Pattern QUOTED = Pattern.compile("(?s)([\"'])(.*)\\1");

    /** A password may hold a {@code #}, so only one that is set off as a comment would be is in doubt. */
    private static final Pattern COMMENT = Pattern.compile("(?s).*(\\s#(\\s.*)?|(\\s\\s|\\t|[\"']\\s)#.*)");

    private static final Pattern UNCLEAR_USER = Pattern.compile("(?s)\\s.*|.*\\s|.*\\s#.*");

    private final Map<Key, String> values = new EnumMap<>(Key.class);

    /** A value in the file wins over the environment's. */
    Credentials(Map<String, String> environment, @Nullable Path file) {
        for (Key key : Key.values()) {
            // A variable that was set from a file saved on Windows ends in a carriage return, which is no part of it.
            String value = environment.getOrDefault("BATON_" + key, "").replaceFirst("[\\r\\n]+$", "");
            if (!value.isEmpty()) {
                values.put(key, value);
            }
        }
        if (file != null) {
            values.putAll(read(file));
        }
        if (UNCLEAR_USER.matcher(get(Key.USER)).matches()) {
            throw Failure.usage("The login's user has a comment after it, or spaces around it, and so would be another"
                    + " user than it seems. Leave them out");
        }
        if (get(Key.USER).isEmpty() != get(Key.PASSWORD).isEmpty()) {
            Key missing = get(Key.USER).isEmpty() ? Key.USER : Key.PASSWORD;
            throw Failure.usage("The login has no " + Text.tag(missing) + ". Set BATON_" + missing + ", or put "
                    + Text.tag(missing) + "=... in the credentials file");
        }
    }

    /** Empty if it is not set. */
    String get(Key key) {
        return values.getOrDefault(key, "");
    }

    private static Map<Key, String> read(Path file) {
        Map<Key, String> found = new EnumMap<>(Key.class);
        String text = text(file).replaceFirst("^\uFEFF", "");
        List<String> lines = text.lines().map(String::strip).toList();
        for (int i = 0; i < lines.size(); i++) {
            if (lines.get(i).isEmpty() || lines.get(i).startsWith("#")) {
                continue;
            }
            String where = "Line " + (i + 1) + " of " + file;
            Matcher line = LINE.matcher(lines.get(i));
            String name = line.matches() ? line.group(1).replace('-', '_') : "";
            Key key = Arrays.stream(Key.values())
                    .filter(each -> each.name().equalsIgnoreCase(name))
                    .findAny()
                    .orElseThrow(
                            () -> Failure.usage(
                                    where + " is not understood. Write user=..., password=...,"
                                            + " trust-store-password=..., key-store-password=..., redis-user=... or redis-password=..."));
            String value = line.group(2).strip();
            Matcher quoted = QUOTED.matcher(value);
            if (!quoted.matches() && COMMENT.matcher(line.group(2)).matches()) {
                throw Failure.usage(where + " seems to end in a comment. Give the comment a line of its own, or put the"
                        + " whole value in quotes if the # belongs to it");
            }
            if (found.put(key, quoted.matches() ? quoted.group(2) : value) != null) {
                throw Failure.usage(where + " sets " + Text.tag(key) + " a second time. Keep one of the two");
            }
        }
        if (found.isEmpty()) {
            throw Failure.usage(file + " holds no credentials. Write user=... and password=... on a line each");
        }
        return found;
    }

    private static String text(Path file) {
        try (InputStream input = Files.newInputStream(file)) {
            byte[] bytes = input.readNBytes(LARGEST_FILE + 1);
            if (bytes.length > LARGEST_FILE) {
                throw Failure.usage(file + " is over 64 KiB, so it is no credentials file. Check the path");
            }
            return UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes)).toString();
        } catch (CharacterCodingException e) {
            throw Failure.usage(file + " is not UTF-8 text. Save it as UTF-8");
        } catch (IOException e) {
            throw Failure.usage("Cannot read the credentials file " + file + ". Check its path and its permissions");
        }
    }
}
