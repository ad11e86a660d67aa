package dev.baton.registry;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.session.SessionManager;
import dev.baton.session.internal.recipe.UserListener;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

@Execution(ExecutionMode.CONCURRENT)
class ListenersTest extends RegistryFixture {
    private static final int CHANGES = UserListener.BACKLOG + 50;

    private final CompletableFuture<Void> unblocked = new CompletableFuture<>();

    @AfterEach
    void unblock() {
        unblocked.complete(null);
    }

    @Test
    void aBlockedListenerIsOwedFewEventsAndTheyStillJoinUp() throws Exception {
        RouteRegistry registry = registry();
        Registration orders = registry.register(ORDERS, A, WAIT);
        Registration leaving = registry.register(ServiceDescriptor.of("leaving"), B, WAIT);
        RouteTable table = registry.watchAll(WAIT);
        List<RouteEvent> events = new CopyOnWriteArrayList<>();
        table.addListener(event -> {
            events.add(event);
            unblocked.join();
        });
        eventually(() -> assertThat(events).hasSize(1));

        leaving.deregister(WAIT);
        registry.register(ServiceDescriptor.of("brief"), C, WAIT).deregister(WAIT);
        for (int weight = 2; weight <= CHANGES; weight++) {
            CompletableFuture<RouteDelta> seen =
                    table.nextChangesSince(table.snapshot().cursor());
            orders.update(A.withWeight(weight), WAIT);
            seen.get();
        }
        awaitEndpoints(table, A.withWeight(CHANGES));
        unblock();

        eventually(() -> assertThat(events.get(events.size() - 1).newRoute()).isEqualTo(table.route("orders")));
        Map<String, ServiceRoute> replayed = new HashMap<>();
        for (RouteEvent event : events) {
            assertThat(event.oldRoute()).isEqualTo(Optional.ofNullable(replayed.remove(event.serviceId())));
            event.newRoute().ifPresent(route -> replayed.put(event.serviceId(), route));
        }
        assertThat(replayed.values()).containsExactlyElementsOf(table.routes());
        assertThat(events).hasSizeLessThan(UserListener.BACKLOG);
    }

    @Test
    void aBlockedListenerOfSettingsSkipsToTheLatest() throws Exception {
        RouteRegistry registry = registry();
        List<Long> revisions = new CopyOnWriteArrayList<>();
        registry.watchSettings("orders", WAIT).addListener(settings -> {
            unblocked.join();
            revisions.add(settings.revision());
        });
        long revision = 0;
        for (int i = 0; i < CHANGES; i++) {
            revision = registry.compareAndSetSettings("orders", revision, Map.of("n", "" + i), WAIT)
                    .revision();
        }
        unblock();

        long last = revision;
        eventually(() -> assertThat(revisions).endsWith(last));
        assertThat(revisions).isSorted().hasSizeLessThan(UserListener.BACKLOG);
    }

    @Test
    void anErrorOrAnInterruptFromOneCallDoesNotReachTheNext() throws Exception {
        RouteRegistry registry = registry();
        registry.register(ORDERS, A, WAIT);
        registry.register(ServiceDescriptor.of("stock"), B, WAIT);
        SessionManager session = session();
        List<Boolean> interruptedOnEntry = new CopyOnWriteArrayList<>();
        RouteRegistry.of(session, base).watchAll(WAIT).addListener(event -> {
            interruptedOnEntry.add(Thread.currentThread().isInterrupted());
            unblocked.join();
            Thread.currentThread().interrupt();
            throw new OutOfMemoryError("On purpose");
        });
        settle(session);
        unblock();

        eventually(() -> assertThat(interruptedOnEntry).containsExactly(false, false));
    }
}
