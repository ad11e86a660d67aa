package dev.baton.registry;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.baton.session.InvalidInputException;
import dev.baton.session.LimitExceededException;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ModelTest {
    @Test
    void metadataKeysKeepTheirSpellingAndAreFoundInAnyCase() {
        ServiceDescriptor descriptor =
                ServiceDescriptor.of("orders").withMetadata("zone", "us").withMetadata("Zone", "eu");

        assertThat(descriptor.metadata().get("ZONE")).isEqualTo("eu");
        assertThat(descriptor.metadata().keySet().toString()).isEqualTo("[Zone]");
        assertThatThrownBy(() -> descriptor.withMetadata(Map.of("a", "1", "A", "2")))
                .isInstanceOf(InvalidInputException.class)
                .hasMessageContaining("letter case");
    }

    @ParameterizedTest
    @ValueSource(strings = {"", " ", "orders ", "\norders", "half\uD83D"})
    void anAmbiguousOrBrokenIdIsRefused(String id) {
        assertThatThrownBy(() -> ServiceDescriptor.of(id)).isInstanceOf(InvalidInputException.class);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "http://a", "a:80", "10.0.0.1:80", "a b", "a/b", "user@a"})
    void aHostWithAnythingElseInItIsRefused(String host) {
        assertThatThrownBy(() -> Endpoint.of(host, 80)).isInstanceOf(InvalidInputException.class);
    }

    @Test
    void numbersOutOfRangeAreRefused() {
        assertThatThrownBy(() -> Endpoint.of("a", 0)).isInstanceOf(InvalidInputException.class);
        assertThatThrownBy(() -> Endpoint.of("a", 1).withWeight(-1)).isInstanceOf(InvalidInputException.class);
        assertThatThrownBy(() -> Lifetime.ttl(Duration.ZERO)).isInstanceOf(InvalidInputException.class);
        assertThatThrownBy(() -> ServiceDescriptor.of("x".repeat(256))).isInstanceOf(LimitExceededException.class);
    }

    @ParameterizedTest
    @CsvSource({
        "500ms,PT0.5S",
        "' 30 S ',PT30S",
        "2m,PT2M",
        "007  h,PT7H",
        "0s,PT0S",
        "999999999h,PT999999999H",
        "1h30m,PT90M"
    })
    void aDurationInSettingsIsReadAsPeopleTypeIt(String typed, Duration meant) {
        assertThat(new ServiceSettings("orders", Map.of("timeout", typed), 1).getDuration("timeout"))
                .contains(meant);
    }

    @Test
    void anAddressIsTheSameHoweverItIsTyped() {
        assertThat(Endpoint.of(" [::1] ", 80)).isEqualTo(Endpoint.of("::1", 80));
        assertThat(Endpoint.of("::1", 80).id()).isEqualTo("[::1]:80");
    }

    @Test
    void textFromNodesCannotSteerATerminal() {
        assertThat(Endpoint.of("a", 1).withMetadata("k", "\033[2J").toString()).doesNotContain("\033");
    }
}
