package dev.baton.registry;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.baton.session.DeadlineExceededException;
import dev.baton.session.OutcomeUnknownException;
import dev.baton.session.SessionManager;
import dev.baton.session.internal.client.Core;
import dev.baton.session.internal.wire.Request;
import dev.baton.testkit.Link;
import dev.baton.testkit.SeenRequest;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

@Execution(ExecutionMode.CONCURRENT)
class BusySessionTest extends RegistryFixture {
    @Test
    void callsThatOutrunTheLoopAreHeldBackButAFirstRemovalIsNot() throws Exception {
        SessionManager session = session();
        RouteRegistry registry = RouteRegistry.of(session, base);
        Registration registration = registry.register(ORDERS, A, WAIT);
        Endpoint large = A.withMetadata("text", "x".repeat(60_000));
        CompletableFuture<Void> stalled = new CompletableFuture<>();
        CompletableFuture<Void> mayRun = new CompletableFuture<>();
        Core.of(session).loop().schedule(0, () -> {
            stalled.complete(null);
            mayRun.join();
        });
        stalled.get();
        try {
            long admitted = Stream.generate(() -> catchThrowable(() -> registration.update(large, Duration.ZERO)))
                    .limit(2_000)
                    .takeWhile(OutcomeUnknownException.class::isInstance)
                    .count();
            assertThat(admitted).isBetween(900L, 1_100L);

            List<ThrowingCallable> calls = List.of(
                    () -> registry.register(ORDERS, B, Duration.ZERO),
                    () -> registry.setRoutes(List.of(), Duration.ZERO),
                    () -> registry.watchAll(Duration.ZERO),
                    () -> registry.watchSettings("orders", Duration.ZERO),
                    () -> registry.subscribe("orders", Duration.ZERO));
            assertThat(calls)
                    .allSatisfy(call -> assertThatThrownBy(call)
                            .isInstanceOf(DeadlineExceededException.class)
                            .hasMessageContaining("could not start"));
            assertThatThrownBy(() -> registration.deregister(Duration.ZERO))
                    .isInstanceOf(OutcomeUnknownException.class);
        } finally {
            mayRun.complete(null);
        }
        registration.deregister(WAIT);
        assertThat(registry.list(WAIT)).isEmpty();
    }

    @Test
    void aProviderReadsItsNodeAgainIfThatReadOvertookTheListing(Link link) throws Exception {
        SessionManager session = session(link);
        RouteRegistry registry = RouteRegistry.of(session, base);
        Core core = Core.of(session);
        link.holdReplies();
        core.loop().execute(() -> {
            for (int i = 0; i < 1_000; i++) {
                core.session().send(new Request.Exists(ownersOfA, false), result -> {});
            }
        });
        CompletableFuture<Void> stored = registry.start(registry.newProvider(ORDERS, A));
        CompletableFuture.runAsync(() -> {}, core.loop()).get();
        link.heal();
        stored.get();

        assertThat(link.requests().stream()
                        .takeWhile(request -> !request.isWrite())
                        .map(SeenRequest::kind)
                        .filter(kind -> kind == SeenRequest.Kind.GET_DATA || kind == SeenRequest.Kind.GET_CHILDREN))
                .containsExactly(SeenRequest.Kind.GET_DATA, SeenRequest.Kind.GET_CHILDREN, SeenRequest.Kind.GET_DATA);
    }
}
