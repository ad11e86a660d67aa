package dev.baton.queues.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.baton.queues.Codec;
import dev.baton.queues.PutOptions;
import dev.baton.session.IncompatibleException;
import dev.baton.session.InvalidInputException;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SettingsTest {
    @Test
    void recordMayBeEditedByHand() {
        Settings settings = Settings.parse("/q", Settings.FORMAT.wrap(" MaxAttempts = 3 \r\n\r\ncapacity=0\r\n"));

        assertThat(settings.maxAttempts()).isEqualTo(3);
        assertThat(settings.capacity()).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "maxAttempts=0",
                "partitions=129",
                "colour=1",
                "capacity",
                "capacity=-1",
                "capacity=1\ncapacity=2"
            })
    void unusableSettingIsRefused(String body) {
        assertThatThrownBy(() -> Settings.parse("/q", Settings.FORMAT.wrap(body)))
                .isInstanceOf(IncompatibleException.class);
    }

    @Test
    void badOptionsAreRefusedAtOnce() {
        QueueBuilder<byte[]> builder = new QueueBuilder<>("/q", Codec.bytes(), null);

        assertThatThrownBy(() -> builder.partitions(0)).isInstanceOf(InvalidInputException.class);
        assertThatThrownBy(() -> builder.backoff(Duration.ofSeconds(2), Duration.ofSeconds(1)))
                .isInstanceOf(InvalidInputException.class);
        assertThatThrownBy(() -> builder.handlingLimit(Duration.ZERO)).isInstanceOf(InvalidInputException.class);
        assertThatThrownBy(() -> PutOptions.ofKey("")).isInstanceOf(InvalidInputException.class);
        assertThatThrownBy(() -> PutOptions.ofDelay(Duration.ofDays(400))).isInstanceOf(InvalidInputException.class);
    }
}
