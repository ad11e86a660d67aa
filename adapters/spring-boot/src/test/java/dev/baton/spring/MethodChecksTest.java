package dev.baton.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import dev.baton.session.InvalidInputException;
import dev.baton.shards.Shard;
import dev.baton.spring.internal.methods.AnnotatedMethods;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.http.ResponseEntity;
import org.springframework.scheduling.annotation.Async;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.web.servlet.mvc.method.annotation.StreamingResponseBody;
import reactor.core.publisher.Mono;

/** What is refused from a method's declaration alone. */
class MethodChecksTest {
    public record Order(long id) {}

    static class UnknownParameter {
        @Locked(name = "a", key = "#ordre.id")
        void run(Order order) {}
    }

    static class UnknownPosition {
        @Locked(name = "a", key = "'a' + #p1")
        void run(Order order) {}
    }

    static class UnknownProperty {
        @Locked(name = "a", key = "#order.idd")
        void run(Order order) {}
    }

    static class NoHash {
        @Locked(name = "a", key = "id")
        void run(long id) {}
    }

    static class Unparsable {
        @Locked(name = "a", key = "#{id}")
        void run(long id) {}
    }

    static class WholeObject {
        @Locked(name = "a", key = "#order")
        void run(Order order) {}
    }

    static class TwoKeys {
        @Locked(name = "a", key = "{#from, #to}")
        void run(long from, long to) {}
    }

    static class ReturnsMono {
        @Locked(name = "a")
        Mono<String> run() {
            return Mono.empty();
        }
    }

    static class ReturnsFuture {
        @Locked(name = "a")
        Future<String> run() {
            return new CompletableFuture<>();
        }
    }

    static class ReturnsStream {
        @Locked(name = "a")
        Stream<String> run() {
            return Stream.empty();
        }
    }

    static class ReturnsLaterBody {
        @Locked(name = "a")
        ResponseEntity<StreamingResponseBody> run() {
            return ResponseEntity.ok(body -> {});
        }
    }

    static class AsyncListener {
        @Async
        @QueueListener(name = "a")
        void run(String item) {}
    }

    static class ListenerWithResult {
        @QueueListener(name = "a")
        CompletableFuture<?> run(String item) {
            return new CompletableFuture<>();
        }
    }

    static class ListenerOnMaster {
        @LeaderOnly("a")
        @QueueListener(name = "a")
        void run(String item) {}
    }

    static class ScheduledTwice {
        @Scheduled(fixedRate = 1)
        @ClusterScheduled(name = "a", every = "1s")
        void run() {}
    }

    static class StaticWorker {
        @ShardWorker(name = "a", count = "1")
        static void run(Shard shard) {}
    }

    static Stream<Arguments> refused() {
        return Stream.of(
                arguments(UnknownParameter.class, "names #ordre, but the parameters are [order]"),
                arguments(UnknownPosition.class, "names #p1"),
                arguments(UnknownProperty.class, "Order has no such public property"),
                arguments(NoHash.class, "Write #id for a parameter"),
                arguments(Unparsable.class, "is no expression"),
                arguments(WholeObject.class, "is a Order"),
                arguments(TwoKeys.class, "KeyedLocks.forKeys"),
                arguments(ReturnsMono.class, "it returns a Mono"),
                arguments(ReturnsFuture.class, "it returns a Future"),
                arguments(ReturnsStream.class, "it returns a Stream"),
                arguments(ReturnsLaterBody.class, "it returns a StreamingResponseBody"),
                arguments(AsyncListener.class, "it is @Async"),
                arguments(ListenerWithResult.class, "it must return void"),
                arguments(ListenerOnMaster.class, "it is also @LeaderOnly"),
                arguments(ScheduledTwice.class, "it is also @Scheduled"),
                arguments(StaticWorker.class, "it is static"));
    }

    @ParameterizedTest
    @MethodSource("refused")
    void theRefusalNamesTheMethodAndTheCause(Class<?> type, String cause) {
        assertThatThrownBy(() -> AnnotatedMethods.of(type))
                .isInstanceOf(InvalidInputException.class)
                .hasMessageContainingAll(type.getName() + ".run", cause);
    }

    static class GoodKeys<T> {
        @Locked(name = "a", key = "#order.id.toString().toLowerCase() + @tenants.current()")
        void chain(Order order) {}

        @Locked(name = "a", key = "#orders.![id].toString() + #orders[0].id + #row['id'] + #item.id")
        void collections(List<Order> orders, Map<String, Object> row, T item) {}

        @Locked(name = "a", key = "#order?.id ?: T(java.lang.Long).MAX_VALUE")
        void fallback(Order order) {}
    }

    @Test
    void keysThatOnlyACallCanJudgeAreAllowed() {
        assertThat(AnnotatedMethods.of(GoodKeys.class).all()).hasSize(3);
    }
}
