package dev.baton.spring;

import static dev.baton.spring.Apps.ZOOKEEPER;
import static org.assertj.core.api.Assertions.assertThat;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.classic.spi.ThrowableProxyUtil;
import ch.qos.logback.core.AppenderBase;
import dev.baton.spring.internal.config.BatonProperties;
import dev.baton.testkit.LocalZooKeeper;
import dev.baton.testkit.SelfSignedStore;
import java.nio.file.Path;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Isolated;
import org.slf4j.LoggerFactory;
import org.springframework.context.ConfigurableApplicationContext;

/** Reads everything that is logged at debug level, Boot's reports of failed start-ups included. */
@Isolated
class SecretsTest {
    private static final String SECRET = "s3cret-value";

    @AutoClose
    final Apps apps = new Apps();

    private final Logger root = (Logger) LoggerFactory.getLogger(Logger.ROOT_LOGGER_NAME);
    private final Queue<String> log = new ConcurrentLinkedQueue<>();
    private final AppenderBase<ILoggingEvent> appender = new AppenderBase<>() {
        @Override
        protected void append(ILoggingEvent event) {
            log.add(event.getFormattedMessage());
            if (event.getThrowableProxy() != null) {
                log.add(ThrowableProxyUtil.asString(event.getThrowableProxy()));
            }
        }
    };

    @BeforeEach
    void listen() {
        appender.start();
        root.addAppender(appender);
        root.setLevel(Level.DEBUG);
        apps.with("baton.user", "shop").with("baton.password", SECRET).with("baton.route.access-token", SECRET);
    }

    @AfterEach
    void nothingSecretWasLogged() {
        root.setLevel(Level.OFF);
        root.detachAppender(appender);
        assertThat(log.stream().filter(line -> line.contains(SECRET))).isEmpty();
    }

    @Test
    void aWholeLifeOverTlsWithALoginShowsNoSecret(@TempDir Path directory) throws Exception {
        Path store = SelfSignedStore.create(directory.resolve("store.p12"), SECRET);
        try (LocalZooKeeper secure =
                LocalZooKeeper.builder().tls(store, store, SECRET).start()) {
            apps.with("baton.connect-string", secure.secureConnectString())
                    .with("baton.tls.trust-store", store.toString())
                    .with("baton.tls.trust-store-password", SECRET)
                    .with("baton.tls.key-store", store.toString())
                    .with("baton.tls.key-store-password", SECRET)
                    .with("baton.election.names", "billing")
                    .with("baton.route.enabled", true)
                    .with("baton.route.service", "orders")
                    .with("baton.route.port", 8080)
                    .with("baton.route.drain-time", "0s");
            ConfigurableApplicationContext app = apps.start();
            Apps.awaitMaster(app, "billing");
            BatonProperties properties = app.getBean(BatonProperties.class);
            assertThat("" + properties + properties.tls() + properties.route() + properties.redis() + Apps.health(app))
                    .doesNotContain(SECRET);
            app.close();
            assertThat(log.toString()).contains("Master of billing", "Registered 127.0.0.1:8080");

            apps.with("baton.tls.key-store-password", SECRET + "-mistyped").refusalOf();
            assertThat(log.toString()).contains("Cannot open the TLS stores");
        }
    }

    @Test
    void aWrongPasswordIsDownAndNotShown() {
        apps.with("baton.election.names", "billing");
        Apps.awaitMaster(apps.start(), "billing");

        ConfigurableApplicationContext intruder =
                apps.with("baton.password", SECRET + "-mistyped").start();

        Apps.awaitState(intruder, "billing", "failed");
        assertThat(Apps.health(intruder).status()).isEqualTo("DOWN");
        assertThat(log.toString()).contains("Cannot stand in the election");
    }

    @Test
    void failedStartUpsShowNoSecret() {
        apps.with("baton.route.weight", "heavy").refusalOf();
        assertThat(log.toString()).contains("baton.route.weight");

        apps.without("baton.route.weight").with("baton.password", SECRET + " ");
        assertThat(apps.refusalOf()).contains("white space");

        apps.without("baton.password").with("baton.pasword", SECRET);
        assertThat(apps.refusalOf()).contains("only one is set");

        apps.without("baton.user")
                .with("baton.queues.mail.store", "redis")
                .with("baton.redis.uri", "reddis://shop:" + SECRET + "@127.0.0.1");
        assertThat(apps.refusalOf()).contains("baton.redis.uri");

        apps.with("baton.connect-string", "shop:" + SECRET + "@" + ZOOKEEPER.connectString());
        assertThat(apps.refusalOf()).contains("takes no credentials");
    }

    static class Base {
        private final String name = new String("ledger");

        final String name() {
            return name;
        }
    }

    static class InheritsAFinalMethod extends Base {
        @Locked(name = "ledger")
        void post() {}
    }

    @Test
    void aFinalMethodThatWouldFindNoFieldsIsNamed() {
        assertThat(apps.start(InheritsAFinalMethod.class).getBean(Base.class).name())
                .isNull();
        assertThat(log).anyMatch(line -> line.contains("Base.name") && line.contains("final methods"));
    }
}
