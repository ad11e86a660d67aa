package dev.baton.cli.queues;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.baton.queues.WorkQueue;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.channels.Channels;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class ItemLinesTest {
    @Test
    void itemsAreTheSameHoweverTheInputIsCutUp() throws IOException {
        String longLine = "é".repeat(40_000);
        for (int padding = 0; padding < 3; padding++) {
            String text = "\uFEFF" + "\n".repeat(padding) + longLine + "\r\n \t\r\n\ta\tb \rlast";
            assertThat(items(text.getBytes(UTF_8))).containsExactly(longLine, "\ta\tb", "last");
        }
    }

    @Test
    void spacesAtEitherEndAreKeptOnlyOnRequest() throws IOException {
        byte[] input = "  a  b  \n".getBytes(UTF_8);
        assertThat(items(input)).containsExactly("a  b");
        assertThat(items(input, true)).containsExactly("  a  b  ");
    }

    @Test
    void refusesLinesThatAreTooLongOrNotText() throws IOException {
        String longest = "x".repeat(WorkQueue.MAX_ITEM_BYTES);
        assertThat(items((longest + "\r\n").getBytes(UTF_8))).containsExactly(longest);
        assertThatThrownBy(() -> items(("a\r\n" + longest + "x").getBytes(UTF_8)))
                .hasMessageContaining("Line 2 is longer");
        assertThatThrownBy(() -> items(new byte[] {'a', 0, '\n', 0})).hasMessageContaining("Line 1 holds a NUL byte");
        assertThatThrownBy(() -> items(new byte[] {'a', (byte) 0xE9})).hasMessageContaining("Line 1 is not UTF-8");
    }

    private static List<String> items(byte[] input) throws IOException {
        return items(input, false);
    }

    private static List<String> items(byte[] input, boolean keepSpaces) throws IOException {
        ItemLines lines = new ItemLines(Channels.newChannel(new ByteArrayInputStream(input)), keepSpaces);
        List<String> items = new ArrayList<>();
        for (List<byte[]> batch = lines.next(); !batch.isEmpty(); batch = lines.next()) {
            batch.forEach(item -> items.add(new String(item, UTF_8)));
        }
        return items;
    }
}
