package dev.baton.testkit.recipes;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.baton.queues.Delivery;
import dev.baton.queues.PutOptions;
import dev.baton.schedules.ScheduledTask;
import dev.baton.session.EndReason;
import dev.baton.session.GrantLostException;
import dev.baton.session.InvalidInputException;
import dev.baton.session.Writes;
import dev.baton.spring.CurrentGrant;
import dev.baton.spring.CurrentTerm;
import dev.baton.spring.Locked;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;

/** Holds the examples of docs/testing.md. */
class FakesTest {
    private static final Duration TIMEOUT = Duration.ofSeconds(1);

    static class Orders {
        final List<Long> tokens = new ArrayList<>();

        @Locked(name = "orders", key = "#id")
        void ship(String id) {
            tokens.add(CurrentGrant.get().token());
        }
    }

    @Test
    void anAnnotatedMethodIsCalledDirectlyUnderAGrant() throws Exception {
        Orders orders = new Orders();
        FakeGrant.of(7).run(() -> orders.ship("order-17"));
        assertThat(orders.tokens).containsExactly(7L);

        FakeGrant term = FakeGrant.of(8);
        assertThat(term.call(CurrentTerm::get)).isSameAs(term);
        assertThatThrownBy(() -> orders.ship("order-17")).isInstanceOf(InvalidInputException.class);
    }

    @Test
    void aGrantEndsOnceAndThenTakesNoWrite() {
        FakeGrant grant = FakeGrant.of(7);
        Writes writes = Writes.transaction().delete("/order");
        grant.write(writes, TIMEOUT);
        assertThat(grant.whenEnded()).isNotDone();
        assertThat(grant.timeLeft()).isPositive();

        grant.end(EndReason.NODE_DELETED);
        grant.end();

        assertThat(grant.isValid()).isFalse();
        assertThat(grant.timeLeft()).isZero();
        assertThat(grant.whenEnded()).isCompletedWithValue(EndReason.NODE_DELETED);
        assertThatThrownBy(() -> grant.write(writes, TIMEOUT)).isInstanceOf(GrantLostException.class);
        assertThat(grant.writes()).containsExactly(writes);
    }

    @Test
    void aTaskIsTestedWithARun() throws Exception {
        List<String> sent = new ArrayList<>();
        ScheduledTask sendInvoices = each -> {
            if (each.isValid()) {
                sent.add(each.slot() + " " + each.attempt());
            }
        };

        FakeRun run = FakeRun.at(Instant.parse("2030-01-01T02:30:00Z")).withAttempt(2);
        sendInvoices.run(run);
        run.end();
        sendInvoices.run(run);
        assertThat(sent).hasSize(1);

        assertThat(sent).containsExactly("2030-01-01T02:30:00Z 2");
        assertThat(run.withToken(5).token()).isEqualTo(5);
        assertThatThrownBy(() -> run.withAttempt(0)).isInstanceOf(InvalidInputException.class);
    }

    @Test
    void aShardTakesACheckpointWhileItIsHandedOverAndNoneAfter() {
        FakeShard shard = FakeShard.at(3).withCheckpoint("10").withToken(5);
        assertThat(shard.checkpoint()).contains("10");
        assertThat(shard.isOwned()).isTrue();

        shard.giveUp();
        assertThat(shard.isOwned()).isFalse();
        shard.saveCheckpoint("11", TIMEOUT);
        shard.end();

        assertThatThrownBy(() -> shard.saveCheckpoint("12", TIMEOUT)).isInstanceOf(GrantLostException.class);
        assertThat(shard.checkpoint()).contains("11");
    }

    @Test
    void aRepeatedDeliveryKeepsItsIdAndWhatItWasPutWith() {
        FakeDelivery<String> first = FakeDelivery.of("hi")
                .withOptions(PutOptions.ofKey("k").withHeader("tenant", "7").withPriority(2));
        first.end();
        Delivery<String> second = first.withAttempt(2);

        assertThat(first.isValid()).isFalse();
        assertThat(second.isValid()).isTrue();
        assertThat(second.id())
                .isEqualTo(first.id())
                .isNotEqualTo(FakeDelivery.of("hi").id());
        assertThat(List.<Object>of(second.item(), second.attempt(), second.key(), second.priority(), second.headers()))
                .containsExactly("hi", 2, Optional.of("k"), 2, Map.of("tenant", "7"));
    }
}
