package dev.baton.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.baton.queues.WorkQueue;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class InputTest {
    @TempDir
    Path directory;

    @ParameterizedTest
    @CsvSource({
        "0,0",
        "500ms,500",
        "30s,30000",
        "2m,120000",
        "' 2 MIN ',120000",
        "1.5s,1500",
        ".5s,500",
        "1h 30m,5400000",
        "1d,86400000"
    })
    void readsDurationsAsTyped(String typed, long millis) {
        assertThat(Durations.parse(typed)).hasMillis(millis);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "30", "-1s", "1m30", "1,5s", "s", "3 weeks", "99999999999d"})
    void refusesDurationsThatCouldMeanSeveralThings(String typed) {
        assertThatThrownBy(() -> Durations.parse(typed)).hasMessageContaining("a number and a unit");
    }

    @ParameterizedTest
    @CsvSource({"999,0s", "59000,59s", "185000,3m 05s", "3660000,1h 01m", "187200000,2d 4h"})
    void writesAgesInTwoUnits(long millis, String text) {
        assertThat(Durations.age(millis)).isEqualTo(text);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "user=ops\npassword=a=b #c\\",
                "\uFEFF# ours\r\n\r\n  USER = ops \r\nPassword\t=\ta=b #c\\\r\n",
                "export BATON_PASSWORD='a=b #c\\'\nexport BATON_USER=\"ops\"\n"
            })
    void readsCredentialsAsSaved(String text) throws IOException {
        Credentials credentials = credentials(text.getBytes(UTF_8));
        assertThat(credentials.get(Credentials.Key.USER)).isEqualTo("ops");
        assertThat(credentials.get(Credentials.Key.PASSWORD)).isEqualTo("a=b #c\\");
    }

    @ParameterizedTest
    @CsvSource({
        "ops:hunter2,Line 1",
        "user=ops|pasword=hunter2,Line 2",
        "password=hunter2,no user",
        "user=a|password=hunter2|user=b,second time",
        "|,no credentials"
    })
    void refusesUnclearCredentialsWithoutRepeatingThem(String lines, String reason) {
        assertThatThrownBy(() -> credentials(lines.replace('|', '\n').getBytes(UTF_8)))
                .hasMessageContaining(reason)
                .hasMessageNotContaining("hunter2");
    }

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
        assertThatThrownBy(() -> items(new byte[] {'a', 0, '\n', 0})).hasMessageContaining("Line 1 is not UTF-8");
    }

    private Credentials credentials(byte[] content) throws IOException {
        return new Credentials(Map.of(), Files.write(directory.resolve("login"), content));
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
