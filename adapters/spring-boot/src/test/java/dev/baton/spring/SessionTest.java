package dev.baton.spring;

import static dev.baton.spring.Apps.PATIENCE;
import static dev.baton.spring.Apps.ZOOKEEPER;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.election.Candidate;
import dev.baton.election.Election;
import dev.baton.session.SessionManager;
import dev.baton.session.SessionState;
import dev.baton.spring.internal.config.BatonProperties;
import dev.baton.testkit.Link;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.lang.reflect.RecordComponent;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.beans.factory.DisposableBean;
import org.springframework.boot.SpringBootVersion;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.core.io.ClassPathResource;
import org.springframework.core.io.UrlResource;
import org.springframework.util.ClassUtils;

@Execution(ExecutionMode.CONCURRENT)
class SessionTest {
    @AutoClose
    final Apps apps = new Apps();

    @Test
    void theTestsRunOnTheBootThatTheBuildNamesAndNoOther() {
        String version = SpringBootVersion.getVersion();
        assertThat(version).isEqualTo(System.getProperty("expected.boot"));
        assertThat(ClassUtils.isPresent("org.springframework.boot.actuate.health.HealthIndicator", null))
                .isEqualTo(version.startsWith("3."));
        assertThat(ClassUtils.isPresent("org.springframework.boot.health.contributor.HealthIndicator", null))
                .isEqualTo(version.startsWith("4."));
    }

    static class Neighbours {
        final List<String> closings = new ArrayList<>();

        @Bean
        MeterRegistry meters() {
            return new SimpleMeterRegistry() {
                @Override
                public void close() {
                    closings.add("registry with " + getMeters().size() + " meters");
                    super.close();
                }
            };
        }

        @Bean
        DisposableBean user(SessionManager session) {
            return () -> closings.add("user with session " + session.state());
        }
    }

    @Test
    void theSessionFeedsTheMeterRegistryAndClosesBetweenItAndItsUsers() {
        apps.with("baton.name", "main").with("baton.connect-timeout", "30s");
        ConfigurableApplicationContext app = apps.start(Neighbours.class);
        SessionManager session = app.getBean(SessionManager.class);
        List<String> closings = app.getBean(Neighbours.class).closings;
        assertThat(app.getBean(MeterRegistry.class).getMeters())
                .isNotEmpty()
                .allMatch(meter -> "main".equals(meter.getId().getTag("session")));

        app.close();

        assertThat(session.state()).isEqualTo(SessionState.CLOSED);
        assertThat(closings).containsExactly("user with session CONNECTED", "registry with 0 meters");
    }

    static class OwnSession {
        @Bean
        SessionManager mine() {
            return SessionManager.builder(ZOOKEEPER.connectString()).build();
        }
    }

    @Test
    void anApplicationsOwnSessionIsUsedInstead() {
        apps.without("baton.connect-string").with("baton.election.base-path", apps.root);
        ConfigurableApplicationContext app =
                apps.with("baton.election.names", "billing").start(OwnSession.class);
        assertThat(app.getBeanNamesForType(SessionManager.class)).containsExactly("mine");
        Apps.awaitMaster(app, "billing");
        assertThat(apps.with("baton.embedded.enabled", true).refusalOf(OwnSession.class))
                .contains("would still connect elsewhere");
    }

    static class Renames {
        @Bean
        SessionCustomizer rename() {
            return session -> session.clientName("from-code");
        }
    }

    @Test
    void serversMayBeAListAndACustomizerHasTheLastWord() throws Exception {
        apps.without("baton.connect-string")
                .with("baton.connect-string[0]", ZOOKEEPER.connectString())
                .with("baton.connect-string[1]", " " + ZOOKEEPER.connectString() + apps.root)
                .with("baton.client-name", "from-properties")
                .with("baton.user", "")
                .with("baton.tls.trust-store", "")
                .with("baton.election.names", "billing");
        ConfigurableApplicationContext app = apps.start(Renames.class);
        Apps.awaitMaster(app, "billing");
        assertThat(Election.observe(app.getBean(SessionManager.class), "/elections/billing")
                        .candidates(PATIENCE))
                .extracting(Candidate::id)
                .containsExactly("from-code");
    }

    @Test
    void startUpWaitsForZooKeeperOnlyWhenAskedTo() {
        try (Link link = ZOOKEEPER.newLink()) {
            link.cut();
            ConfigurableApplicationContext app =
                    apps.with("baton.connect-string", link.connectString()).start();
            assertThat(Apps.health(app)).hasToString("DOWN {session=connecting}");
            assertThat(apps.with("baton.connect-timeout", "100ms").refusalOf()).contains("Not connected to ZooKeeper");
            app.close();
        }
    }

    @ParameterizedTest
    @CsvSource({
        "baton.connect-string, ''",
        "baton.session-timeout, 20",
        "baton.user, shop",
        "baton.tls.trust-store, missing.p12",
        "baton.tls.key-store-password, orphan",
        "baton.election.base-path, elections",
        "baton.election.takeover-delay, -1s",
        "baton.election.shutdown-grace, -1s",
        "baton.election.names, a/b",
        "baton.paths.locks, locks",
        "baton.paths.shards, /a//b",
        "baton.background.shutdown-grace, -1s",
        "baton.queues.mail.capacity, 0",
        "baton.queues.mail.first-backoff, 1s",
        "baton.queues.mail.path, mail"
    })
    void aBadValueIsRefusedByTheNameOfItsProperty(String property, String value) {
        apps.with("baton.election.names", "billing").with(property, value);
        assertThat(apps.refusalOf()).contains("InvalidInputException", property);
    }

    @Test
    void everyPropertyIsDescribedForTheIde() throws Exception {
        String metadata = new ClassPathResource("BatonProperties.class", BatonProperties.class)
                .getURL()
                .toString()
                .replace(
                        "dev/baton/spring/internal/config/BatonProperties.class",
                        "META-INF/spring-configuration-metadata.json");
        List<String> described = Pattern.compile(
                        "\"name\": \"(baton[^\"]+)\",\\s+\"type\": \"[^\"]+\",\\s+\"description\"")
                .matcher(new UrlResource(metadata).getContentAsString(UTF_8))
                .results()
                .map(match -> match.group(1))
                .toList();
        assertThat(described).containsAll(propertiesOf("baton", BatonProperties.class));
    }

    private static List<String> propertiesOf(String prefix, Class<?> group) {
        List<String> names = new ArrayList<>();
        for (RecordComponent part : group.getRecordComponents()) {
            String name =
                    prefix + "." + part.getName().replaceAll("[A-Z]", "-$0").toLowerCase(Locale.ROOT);
            names.addAll(part.getType().isRecord() ? propertiesOf(name, part.getType()) : List.of(name));
        }
        return names;
    }
}
