package dev.baton.integration.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.session.internal.wire.Op;
import org.junit.jupiter.api.Test;

/** Bad histories of a work queue. */
class ItemCheckerTest {
    private final History history = new History();
    private final ItemChecker items = new ItemChecker(history.world, "/q", 2);
    private final ItemChecker.Item first = items.newItem("producer", "key", 0);
    private final ItemChecker.Item second = items.newItem("producer", "key", 0);

    ItemCheckerTest() {
        history.watchedBy(items::committed, "/q", "/q/dead");
    }

    private static Op node(String name, ItemChecker.Item item) {
        return History.persistent("/q/" + name, "baton-item/1\n" + item.text(0));
    }

    private ItemChecker.Handling deliver(ItemChecker.Item item) {
        ItemChecker.Handling handling = new ItemChecker.Handling(item, 1, () -> true);
        items.delivered(handling, "id" + item.number);
        return handling;
    }

    @Test
    void storedTwice() {
        history.commit(1, node("a", first));
        history.commit(1, node("b", first), Op.delete("/q/a"));
        history.isCaughtBy("stored once", () -> history.commit(1, node("c", first)));
    }

    @Test
    void storedAgainAfterItsAcknowledgement() {
        history.commit(1, node("a", first));
        items.finished(deliver(first), true);
        history.commit(1, Op.delete("/q/a"));
        history.isCaughtBy("stored once", () -> history.commit(1, node("b", first)));
    }

    @Test
    void removedAfterAFailure() {
        history.commit(1, node("a", first));
        items.finished(deliver(first), false);
        history.isCaughtBy("item lost", () -> history.commit(1, Op.delete("/q/a")));
    }

    @Test
    void pendingUntilItIsADeadLetter() {
        history.commit(1, node("a", first));
        assertThat(items.pending()).contains(first);
        history.commit(1, node("dead/a", first), Op.delete("/q/a"));
        assertThat(items.pending()).isEmpty();
    }

    @Test
    void confirmedButNotStored() {
        history.isCaughtBy("outcome", () -> items.confirmed(first, "id"));
    }

    @Test
    void refusedButStored() {
        items.refused(first);
        history.isCaughtBy("outcome", () -> history.commit(1, node("a", first)));
    }

    @Test
    void putOvertaken() {
        history.commit(1, node("b", second));
        history.isCaughtBy("item order", () -> history.commit(1, node("a", first)));
    }

    @Test
    void keyDeliveredOutOfOrder() {
        history.commit(1, node("a", first), node("b", second));
        history.isCaughtBy("item order", () -> deliver(second));
    }

    @Test
    void inTwoHandsAtOnce() {
        history.commit(1, node("a", first));
        deliver(first);
        history.isCaughtBy("delivery", () -> deliver(first));
    }

    @Test
    void deliveredUnderAnotherId() {
        history.commit(1, node("a", first));
        items.confirmed(first, "other");
        history.isCaughtBy("delivery", () -> deliver(first));
    }

    @Test
    void deliveredEarly() {
        history.isCaughtBy("delivery", () -> deliver(items.newItem("producer", "", World.SECOND)));
    }

    @Test
    void overCapacity() {
        history.commit(1, node("a", first), node("b", second));
        history.isCaughtBy("capacity", () -> history.commit(1, node("c", items.newItem("producer", "", 0))));
    }
}
