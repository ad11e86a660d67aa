package dev.baton.session;

import static org.awaitility.Awaitility.await;

import dev.baton.session.internal.client.Core;
import dev.baton.session.internal.line.Contender;
import dev.baton.session.internal.line.Role;
import dev.baton.session.internal.recipe.LeasedGrant;
import dev.baton.session.internal.runtime.Futures;
import dev.baton.testkit.ZooKeeperExtension;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

@ExtendWith(ZooKeeperExtension.class)
@Execution(ExecutionMode.CONCURRENT)
abstract class SessionTestBase {
    static final Duration LONG = Duration.ofSeconds(30);

    final String path = "/" + UUID.randomUUID();

    /** Stands in for any recipe. */
    static LeasedGrant grant(SessionManager session, String path) {
        CompletableFuture<LeasedGrant> granted =
                Contender.join(Core.of(session), path, Role.MUTEX, "test", true).granted();
        eventually(granted::isDone);
        return Futures.valueOf(granted);
    }

    /** The events from now on, once the first connection's own have passed. */
    static List<SessionEvent> eventsOf(SessionManager session) throws InterruptedException {
        session.awaitConnected(LONG);
        List<SessionEvent> events = new CopyOnWriteArrayList<>();
        session.addListener(events::add);
        return events;
    }

    static void eventually(Callable<Boolean> condition) {
        await().pollInterval(Duration.ofMillis(10))
                .pollInSameThread()
                .atMost(LONG)
                .until(condition);
    }
}
