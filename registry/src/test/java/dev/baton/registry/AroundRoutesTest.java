package dev.baton.registry;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.entry;

import dev.baton.session.IncompatibleException;
import dev.baton.session.InvalidInputException;
import dev.baton.session.SessionManager;
import dev.baton.session.Subscription;
import dev.baton.session.WriteConflictException;
import dev.baton.testkit.Link;
import dev.baton.testkit.internal.GhostSession;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

@Execution(ExecutionMode.CONCURRENT)
class AroundRoutesTest extends RegistryFixture {
    @Test
    void aSubscriberStaysListedUntilItCloses(Link link) throws Exception {
        SessionManager session =
                session(SessionManager.builder(link.connectString()).clientName("gateway-1"));
        RouteRegistry anyone = registry();
        Subscription subscription = RouteRegistry.of(session, base).subscribe("orders", WAIT);
        assertThat(anyone.subscribers("orders", WAIT)).containsExactly("gateway-1");
        assertThat(anyone.subscribers("billing", WAIT)).isEmpty();

        link.expireSession();
        eventually(() -> assertThat(anyone.subscribers("orders", WAIT)).containsExactly("gateway-1"));
        String folder = base + "-baton/subscribers/orders";
        outside()
                .delete()
                .forPath(folder + "/" + outside().getChildren().forPath(folder).get(0));
        eventually(() -> assertThat(anyone.subscribers("orders", WAIT)).containsExactly("gateway-1"));

        subscription.close();
        eventually(() -> assertThat(anyone.subscribers("orders", WAIT)).isEmpty());
    }

    @Test
    void aSubscriberTakesItsGhostSessionsEntryAway() throws Exception {
        SessionManager session =
                session(SessionManager.builder(zooKeeper.connectString()).clientName("gateway-1"));
        RouteRegistry anyone = registry();
        RouteRegistry.of(session, base).subscribe("orders", WAIT);
        String folder = base + "-baton/subscribers/orders";
        List<String> ghosts = outside().getChildren().forPath(folder);

        GhostSession.leaveBehind(session.curator());

        eventually(() -> assertThat(outside().getChildren().forPath(folder)).anyMatch(name -> !ghosts.contains(name)));
        assertThat(anyone.subscribers("orders", WAIT)).containsExactly("gateway-1");
    }

    @Test
    void settingsChangeOnlyFromTheRevisionThatWasRead() throws Exception {
        RouteRegistry registry = registry();
        ServiceSettings first =
                registry.compareAndSetSettings("orders", 0, Map.of("Timeout", " 500 MS", "retries", "3"), WAIT);
        assertThat(registry.settings("orders", WAIT).revision()).isEqualTo(first.revision());
        assertThat(first.getDuration("timeout")).contains(Duration.ofMillis(500));
        assertThat(first.getInt("RETRIES")).contains(3);
        assertThatThrownBy(() -> first.getDuration("retries")).isInstanceOf(InvalidInputException.class);
        assertThatThrownBy(() -> first.getInt("timeout")).isInstanceOf(InvalidInputException.class);
        assertThatThrownBy(() -> registry.compareAndSetSettings("orders", 0, Map.of(), WAIT))
                .isInstanceOf(WriteConflictException.class);

        outside().delete().forPath(base + "-baton/settings/orders");
        ServiceSettings again = registry.compareAndSetSettings("orders", 0, Map.of("retries", "4"), WAIT);
        assertThatThrownBy(() -> registry.compareAndSetSettings("orders", first.revision(), Map.of(), WAIT))
                .isInstanceOf(WriteConflictException.class);
        registry.compareAndSetSettings("orders", again.revision(), Map.of("retries", "5"), WAIT);
        assertThat(registry.settings("orders", WAIT).values()).containsOnly(entry("retries", "5"));
    }

    @Test
    void watchedSettingsSurviveAnExpiryAndABadRecord(Link link) throws Exception {
        RouteRegistry writer = registry();
        SettingsWatch watch = registry(link).watchSettings("orders", WAIT);
        List<Optional<String>> seen = new CopyOnWriteArrayList<>();
        watch.addListener(settings -> seen.add(settings.get("retries")));
        eventually(() -> assertThat(seen).hasSize(1));

        long revision = writer.compareAndSetSettings("orders", 0, Map.of("retries", "1"), WAIT)
                .revision();
        eventually(() -> assertThat(seen).hasSize(2));
        link.expireSession();
        writer.compareAndSetSettings("orders", revision, Map.of("retries", "2"), WAIT);
        eventually(() -> assertThat(seen).hasSize(3));

        put(base + "-baton/settings/orders", "{\"format\":2}");
        eventually(() -> assertThat(count("baton.registry.records.bad")).isPositive());
        assertThat(watch.current().get("retries")).contains("2");
        assertThatThrownBy(() -> writer.compareAndSetSettings("orders", revision, Map.of(), WAIT))
                .isInstanceOf(IncompatibleException.class)
                .hasMessageContaining("format 2");

        outside().delete().forPath(base + "-baton/settings/orders");
        eventually(() -> assertThat(seen)
                .containsExactly(Optional.empty(), Optional.of("1"), Optional.of("2"), Optional.empty()));
    }
}
