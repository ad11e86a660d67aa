package dev.baton.cli.queues;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.baton.cli.common.Exit;
import dev.baton.cli.common.Failure;
import dev.baton.queues.WorkQueue;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.ReadableByteChannel;
import java.nio.charset.CharacterCodingException;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Items from a stream of UTF-8 text, one a line. Line endings, blank lines and a byte order mark are dropped, and so are
 * spaces at either end unless they are to be kept. Lines are handed on as they arrive, so the stream may be endless.
 */
final class ItemLines {
    /** Not tabs, which may mark empty fields. */
    private static final Pattern OUTER_SPACES = Pattern.compile("^ +|(?<! ) ++$");

    private static final String NOT_TEXT = "is not UTF-8 text. Convert the input, for example with iconv";

    private final ReadableByteChannel input;
    private final boolean keepSpaces;
    private final ByteBuffer chunk = ByteBuffer.allocate(32 << 10).limit(0);
    private final ByteArrayOutputStream line = new ByteArrayOutputStream();
    private long lineNumber = 1;
    private boolean afterCarriageReturn;
    private boolean ended;
    private @Nullable Failure refusal;

    ItemLines(ReadableByteChannel input, boolean keepSpaces) {
        this.keepSpaces = keepSpaces;
        this.input = input;
    }

    /** Waits for at least one item, and returns none only at the end. A bad line is refused after those before it. */
    List<byte[]> next() throws IOException {
        List<byte[]> items = new ArrayList<>();
        while (items.isEmpty() && !ended) {
            ended = input.read(chunk.clear()) < 0;
            chunk.flip();
            while (chunk.hasRemaining() && refusal == null) {
                take(chunk.get(), items);
            }
            if (ended && refusal == null) {
                endLine(items);
            }
        }
        if (items.isEmpty() && refusal != null) {
            throw refusal;
        }
        return items;
    }

    private void take(byte next, List<byte[]> items) {
        if (next == '\r' || (next == '\n' && !afterCarriageReturn)) {
            endLine(items);
        } else if (next == 0) {
            refuse("holds a NUL byte, so it is not a line of text. Convert UTF-16 with iconv, and the output of"
                    + " find -print0 with tr '\\0' '\\n'");
        } else if (next != '\n' && line.size() == WorkQueue.MAX_ITEM_BYTES) {
            refuse("is longer than the " + WorkQueue.MAX_ITEM_BYTES
                    + " bytes that an item may take. Put a reference to the data instead");
        } else if (next != '\n') {
            line.write(next);
        }
        afterCarriageReturn = next == '\r';
    }

    private void endLine(List<byte[]> items) {
        try {
            String text = UTF_8.newDecoder()
                    .decode(ByteBuffer.wrap(line.toByteArray()))
                    .toString();
            // On any line, since files get concatenated.
            String item = text.startsWith("\uFEFF") ? text.substring(1) : text;
            if (!item.isBlank()) {
                items.add((keepSpaces ? item : OUTER_SPACES.matcher(item).replaceAll("")).getBytes(UTF_8));
            }
        } catch (CharacterCodingException e) {
            refuse(NOT_TEXT);
        }
        line.reset();
        lineNumber++;
    }

    private void refuse(String why) {
        refusal = new Failure(Exit.BAD_DATA, "Line " + lineNumber + " " + why);
        ended = true;
    }
}
