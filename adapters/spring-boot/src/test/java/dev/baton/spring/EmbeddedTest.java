package dev.baton.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.baton.testkit.LocalZooKeeper;
import io.micrometer.core.instrument.MeterRegistry;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.Socket;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.test.annotation.DirtiesContext;
import org.springframework.test.context.NestedTestConfiguration;

/** The properties name a server and TLS files that do not exist, as a production file would on a developer's machine. */
@SpringBootTest(
        classes = EmbeddedTest.Shop.class,
        webEnvironment = SpringBootTest.WebEnvironment.NONE,
        properties = {"baton.connect-string=127.0.0.1:1", "baton.tls.trust-store=missing.p12"})
@EmbeddedZooKeeper
@DirtiesContext
class EmbeddedTest {
    static class Shop {
        @Locked(name = "orders", key = "#id", timeout = "30s")
        long ship(int id) {
            return CurrentGrant.get().token();
        }
    }

    @Test
    void theAnnotationGivesATestItsOwnServer(@Autowired Shop shop) {
        assertThat(shop.ship(7)).isLessThan(shop.ship(7));
    }

    @EnableAutoConfiguration
    static class WholeShop extends Shop {}

    @Nested
    @NestedTestConfiguration(NestedTestConfiguration.EnclosingConfiguration.OVERRIDE)
    @SpringBootTest(classes = WholeShop.class, webEnvironment = SpringBootTest.WebEnvironment.NONE)
    @EmbeddedZooKeeper
    @DirtiesContext
    class WithAllOfBoot {
        @Test
        void theAnnotationWorksTheSame(@Autowired Shop shop, @Autowired MeterRegistry meters) {
            assertThat(shop.ship(7)).isPositive();
            assertThat(meters.get("baton.spring.lock.wait")
                            .tag("lock", "orders")
                            .timer()
                            .count())
                    .isOne();
        }
    }

    @Test
    void aPropertyDoesTooAndNothingElseDoes() {
        try (Apps apps = new Apps()) {
            assertThat(apps.without("baton.connect-string").refusalOf()).contains("baton.embedded.enabled=true");

            int port = LocalZooKeeper.freePort();
            ConfigurableApplicationContext app = apps.with("baton.embedded.enabled", true)
                    .with("baton.embedded.port", port)
                    .start(Shop.class);
            long token = app.getBean(Shop.class).ship(7);
            apps.with("baton.embedded.enabled", false).with("baton.connect-string", "127.0.0.1:" + port);
            try (ConfigurableApplicationContext second = apps.start(Shop.class)) {
                assertThat(second.getBean(Shop.class).ship(7)).isGreaterThan(token);
            }

            app.close();
            assertThatThrownBy(() -> new Socket(InetAddress.getLoopbackAddress(), port).close())
                    .isInstanceOf(ConnectException.class);
        }
    }
}
