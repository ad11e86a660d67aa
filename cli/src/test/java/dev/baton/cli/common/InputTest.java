package dev.baton.cli.common;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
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
        "user=ops  # checked|password=hunter2,Line 1",
        "user=ops #checked|password=hunter2,user has a comment",
        "user=ops|password=hunter2 # rotated in May,seems to end in a comment",
        "user=ops|password=\"hunter2\" #rotated,seems to end in a comment",
        "|,no credentials"
    })
    void refusesUnclearCredentialsWithoutRepeatingThem(String lines, String reason) {
        assertThatThrownBy(() -> credentials(lines.replace('|', '\n').getBytes(UTF_8)))
                .hasMessageContaining(reason)
                .hasMessageNotContaining("hunter2");
    }

    @Test
    void quotesKeepWhatLooksLikeAComment() throws IOException {
        assertThat(credentials("user=ops\npassword='a  # b'".getBytes(UTF_8)).get(Credentials.Key.PASSWORD))
                .isEqualTo("a  # b");
    }

    @ParameterizedTest
    @ValueSource(strings = {"ops ", " ops", "ops  # checked"})
    void refusesAUserInTheEnvironmentThatIsNotWhoItSeems(String user) {
        assertThatThrownBy(() -> new Credentials(Map.of("BATON_USER", user, "BATON_PASSWORD", "hunter2"), null))
                .hasMessageContaining("another user than it seems");
    }

    private Credentials credentials(byte[] content) throws IOException {
        return new Credentials(Map.of(), Files.write(directory.resolve("login"), content));
    }
}
