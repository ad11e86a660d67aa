package dev.baton.spring;

import static dev.baton.spring.Apps.PATIENCE;
import static dev.baton.spring.Apps.ZOOKEEPER;
import static dev.baton.spring.Apps.until;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.baton.queues.Codec;
import dev.baton.queues.Delivery;
import dev.baton.queues.DoNotRetryException;
import dev.baton.queues.QueueSettings;
import dev.baton.queues.WorkQueue;
import dev.baton.session.InvalidInputException;
import dev.baton.testkit.LocalZooKeeper;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.core.ParameterizedTypeReference;
import org.springframework.core.env.SystemEnvironmentPropertySource;

@Execution(ExecutionMode.CONCURRENT)
class QueuesTest {
    @AutoClose
    final Apps apps = new Apps();

    record Mail(String to, Instant sent, Optional<String> subject) {}

    record Code(String text) {}

    private static final Mail MAIL = new Mail("müller@example.org", Instant.ofEpochSecond(1), Optional.of("hi"));

    abstract static class Collector<T> {
        final BlockingQueue<Object> got = new LinkedBlockingQueue<>();

        @QueueListener(name = "batches")
        void batch(List<T> items) {
            got.add(items);
        }

        Object next() throws InterruptedException {
            return got.poll(30, TimeUnit.SECONDS);
        }
    }

    static class Listeners extends Collector<Mail> {
        @QueueListener(name = "mail")
        void send(Delivery<Mail> delivery) throws IOException {
            if (delivery.item().to().isEmpty()) {
                throw new DoNotRetryException("no address");
            }
            if (delivery.attempt() == 1) {
                throw new IOException("try again");
            }
            got.add(delivery.item());
        }

        @Bean
        static Codec<Code> codes() {
            return Codec.of(code -> code.text().getBytes(UTF_8), bytes -> new Code(new String(bytes, UTF_8)));
        }
    }

    private ConfigurableApplicationContext start() {
        return apps.with("baton.queues.mail.first-backoff", "1ms")
                .with("baton.queues.mail.longest-backoff", "1ms")
                .start(Listeners.class);
    }

    @Test
    void itemsOfAnyTypeArriveAndFailuresCount() throws Exception {
        ConfigurableApplicationContext app = start();
        Queues queues = app.getBean(Queues.class);
        Listeners listeners = app.getBean(Listeners.class);

        try (WorkQueue<Mail> mail = queues.get("mail", Mail.class)) {
            mail.put(new Mail("", Instant.EPOCH, Optional.empty()), PATIENCE);
        }
        queues.get(" mail ", Mail.class).put(MAIL, PATIENCE);
        assertThat(listeners.next()).isEqualTo(MAIL);
        until(() -> queues.get("mail", Mail.class).stats(PATIENCE).dead() == 1);

        queues.get("batches", new ParameterizedTypeReference<List<Mail>>() {}).put(List.of(MAIL), PATIENCE);
        assertThat(listeners.next()).isEqualTo(List.of(MAIL));

        queues.get("codes", Code.class).put(new Code("plain"), PATIENCE);
        assertThat(queues.get("codes", String.class)
                        .poll(PATIENCE)
                        .orElseThrow()
                        .item())
                .isEqualTo("plain");
        assertThatThrownBy(() -> queues.get("a/b", Mail.class)).isInstanceOf(InvalidInputException.class);
    }

    @Test
    void settingsComeFromPropertiesHoweverTheNameIsSpelt() throws Exception {
        SpringApplicationBuilder builder = apps.with("baton.queues[orders.paid].capacity", 7)
                .with("baton.queues[orders.paid].path", "/elsewhere")
                .with("baton.queues.order-events.max-attempts", 2)
                .builder(Apps.BatonAlone.class)
                .initializers((ConfigurableApplicationContext context) -> context.getEnvironment()
                        .getPropertySources()
                        .addFirst(new SystemEnvironmentPropertySource(
                                "systemEnvironment", Map.of("BATON_QUEUES_ORDEREVENTS_CAPACITY", "9"))));
        Queues queues = apps.run(builder).getBean(Queues.class);

        assertThat(queues.get("orders.paid", String.class).settings(PATIENCE).capacity())
                .hasValue(7);
        assertThat(ZOOKEEPER.client().checkExists().forPath(apps.root + "/elsewhere"))
                .isNotNull();
        QueueSettings events = queues.get("order-events", String.class).settings(PATIENCE);
        assertThat(events.capacity()).hasValue(9);
        assertThat(events.maxAttempts()).isEqualTo(2);
    }

    @ParameterizedTest
    @CsvSource({
        "baton.queues.mail.max-attemps, 3, baton.queues.mail.max-attemps",
        "baton.queues.orders.paid.capacity, 3, baton.queues.orders.paid.capacity",
        "baton.queues.mail.store, redis, baton.redis.uri is not set"
    })
    void aMistakeInTheSettingsFailsTheStartUp(String property, String value, String message) {
        assertThat(apps.with(property, value).refusalOf()).contains(message);
    }

    @Test
    void aPropertyMovesAQueueToRedis(@TempDir Path directory) throws Exception {
        int port = LocalZooKeeper.freePort();
        Process redis = startRedis(directory, port);
        try {
            apps.with("baton.queues.mail.store", "Redis")
                    .with("baton.redis.uri", "redis://127.0.0.1:" + port)
                    .with("baton.redis.password", "s3cret");
            ConfigurableApplicationContext app = start();

            app.getBean(Queues.class).get("mail", Mail.class).put(MAIL, PATIENCE);

            assertThat(app.getBean(Listeners.class).next()).isEqualTo(MAIL);
            assertThat(ZOOKEEPER.client().checkExists().forPath(apps.root + "/queues/mail"))
                    .isNull();
            app.close();
        } finally {
            redis.destroyForcibly().waitFor();
        }
    }

    private static Process startRedis(Path directory, int port) throws IOException {
        try {
            return new ProcessBuilder(
                            "redis-server", "--bind", "127.0.0.1", "--port", "" + port, "--requirepass", "s3cret")
                    .directory(directory.toFile())
                    .redirectOutput(ProcessBuilder.Redirect.DISCARD)
                    .start();
        } catch (IOException missing) {
            Assumptions.assumeTrue(System.getenv("BATON_REQUIRE_TOOLS") != null, "redis-server is not on the PATH");
            throw missing;
        }
    }
}
