package dev.baton.queues;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.core.type.TypeReference;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.baton.session.InvalidInputException;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;

/** The queue's options, results and JSON codec, which need no server. */
class ValueTypesTest {
    record Mail(String to, int tries) {}

    @Test
    void optionsThatSayTheSameAreEqual() {
        Supplier<List<Object>> distinct = () -> List.of(
                PutOptions.NONE,
                PutOptions.ofKey("a"),
                PutOptions.ofDelay(Duration.ofSeconds(1)),
                PutOptions.NONE.withPriority(1),
                PutOptions.NONE.withDeduplicationId("a"),
                PutOptions.NONE.withHeader("a", "1"),
                PutOptions.NONE.withHeader("a", "2"),
                SettingsUpdate.NONE,
                SettingsUpdate.NONE.withMaxAttempts(2),
                SettingsUpdate.NONE.withoutDeadLetterRetention(),
                new PutResult("a", true),
                new PutResult("a", false));

        assertThat(distinct.get())
                .doesNotHaveDuplicates()
                .isEqualTo(distinct.get())
                .hasSameHashCodeAs(distinct.get());
        assertThat(PutOptions.NONE.withHeader("a", "0").withHeader("b", "2").withHeader("a", "1"))
                .isEqualTo(PutOptions.NONE.withHeaders(Map.of("b", "2", "a", "1")));
        assertThat(PutOptions.NONE.withHeader("token", "secret").toString())
                .contains("token")
                .doesNotContain("secret");
    }

    @Test
    void badValuesAreRefusedAtOnce() {
        for (Runnable bad : List.<Runnable>of(
                () -> PutOptions.NONE.withPriority(-1),
                () -> PutOptions.NONE.withPriority(10),
                () -> PutOptions.NONE.withDeduplicationId(""),
                () -> PutOptions.NONE.withDeduplicationId("é".repeat(513)),
                () -> PutOptions.NONE.withHeader("", "x"),
                () -> PutOptions.NONE.withHeader("a", "\ud800"),
                () -> PutOptions.NONE.withHeader("a", "x".repeat(5_000)).withHeader("b", "x".repeat(5_000)),
                () -> SettingsUpdate.NONE.withMaxAttempts(0),
                () -> SettingsUpdate.NONE.withBackoff(Duration.ofSeconds(2), Duration.ofSeconds(1)),
                () -> SettingsUpdate.NONE.withDeadLetterRetention(Duration.ZERO))) {
            assertThatThrownBy(bad::run).isInstanceOf(InvalidInputException.class);
        }
    }

    @Test
    void jsonIgnoresANewPropertyAndRefusesWhatIsNotOneValue() throws Exception {
        Codec<Mail> codec = JsonCodec.of(Mail.class);

        assertThat(codec.encode(new Mail("åda", 1))).asString(UTF_8).isEqualTo("{\"to\":\"åda\",\"tries\":1}");
        assertThat(codec.decode("{\"to\":\"ben\",\"added\":true}\r\n".getBytes(UTF_8)))
                .isEqualTo(new Mail("ben", 0));
        for (String bad : List.of("", "ben", "{\"to\":\"a\"}{\"to\":\"b\"}")) {
            assertThatThrownBy(() -> codec.decode(bad.getBytes(UTF_8)), bad).isInstanceOf(IOException.class);
        }
        Codec<List<Mail>> list = JsonCodec.of(new ObjectMapper(), new TypeReference<>() {});
        assertThat(list.decode(list.encode(List.of(new Mail("a", 2))))).containsExactly(new Mail("a", 2));
    }
}
