package dev.baton.integration.simulation;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.queues.internal.Item;
import dev.baton.queues.internal.zk.store.Layout;
import dev.baton.queues.internal.zk.store.Records;
import dev.baton.session.internal.wire.Op;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.zookeeper.CreateMode;
import org.junit.jupiter.api.Test;

/** Bad histories of a work queue's de-duplication, priorities and controls. */
class ControlCheckerTest {
    private static final long WINDOW = 1_000;

    private final History history = new History();
    private final ItemChecker items = new ItemChecker(history.world, "/q", 9);
    private final ControlChecker controls = new ControlChecker(history.world, "/q", WINDOW, true, items);
    private final ItemChecker.Item first = items.newItem("producer", "", 0);
    private final ItemChecker.Item second = items.newItem("producer", "", 0);

    ControlCheckerTest() {
        Consumer<Txn> controlsFirst = controls::committed;
        history.watchedBy(
                controlsFirst.andThen(items::committed),
                "/q",
                "/q/p0",
                "/q/p0/0",
                "/q/claims",
                "/q/markers",
                "/q/producers",
                "/q/producers/operator");
        history.commit(1, store(first));
    }

    private static String id(ItemChecker.Item item) {
        return "0".repeat(23) + item.number;
    }

    private static Op store(ItemChecker.Item item) {
        Item record = new Item(id(item), null, 0, 0, item.text(0).getBytes(UTF_8), 0, "same", Map.of(), "");
        return Op.create("/q/p0/0/" + item.number, Records.item(record), CreateMode.PERSISTENT);
    }

    private void removeFirst() {
        history.commit(1, Layout.touch("/q/producers/operator"), Op.delete("/q/p0/0/0"));
    }

    @Test
    void storedInsideTheWindow() {
        history.isCaughtBy("de-duplication", () -> history.commit(1, store(second)));
    }

    @Test
    void repeatAfterTheWindow() {
        assertThat(controls.isRepeat(second, "same", WINDOW, id(first))).isTrue();
        history.isCaughtBy("de-duplication", () -> controls.isRepeat(second, "same", WINDOW + 1, id(first)));
    }

    @Test
    void markerWithoutItsItem() {
        Op marker = Op.create("/q/markers/a", Records.marker(id(second)), CreateMode.PERSISTENT);
        history.isCaughtBy("de-duplication", () -> history.commit(1, marker));
    }

    @Test
    void storedAtAnotherLevel() {
        second.priority = 1;
        history.isCaughtBy("priority", () -> history.commit(1, store(second)));
    }

    @Test
    void claimedWhilePaused() {
        history.commit(1, History.persistent("/q/claims/a", ""));
        history.commit(1, History.persistent("/q/paused", ""));
        history.isCaughtBy("pause", () -> history.commit(1, History.persistent("/q/claims/b", "")));
    }

    @Test
    void removedUnasked() {
        history.isCaughtBy("item lost", this::removeFirst);
    }

    @Test
    void removedButAnsweredFalse() {
        controls.removalAsked(id(first));
        removeFirst();
        history.isCaughtBy("removal", () -> controls.removalAnswered(id(first), false));
    }

    @Test
    void removedFromAHandler() {
        items.delivered(new ItemChecker.Handling(first, 1, () -> true), id(first));
        controls.removalAsked(id(first));
        history.isCaughtBy("removal", this::removeFirst);
    }

    @Test
    void deliveredAfterAPurge() {
        controls.purgeAsked();
        history.commit(1, Op.delete("/q/p0/0/0"));
        history.isCaughtBy("removal", () -> items.delivered(new ItemChecker.Handling(first, 1, () -> true), id(first)));
    }
}
