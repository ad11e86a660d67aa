package dev.baton.integration.simulation;

import dev.baton.session.internal.wire.Op;
import org.apache.zookeeper.CreateMode;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class LineCheckerTest {
    private final History history = new History();

    @BeforeEach
    void watch() {
        history.watchedBy(new LineChecker(history.world)::committed, "/a", "/b");
    }

    private static Op join(String line) {
        return Op.create(line + "/lock-", Op.NO_DATA, CreateMode.EPHEMERAL_SEQUENTIAL);
    }

    @Test
    void twoContendersOfOnePathInATransaction() {
        history.commit(1, join("/a"), join("/b"));
        history.isCaughtBy("one token", () -> history.commit(1, join("/a"), join("/b"), join("/a")));
    }

    @Test
    void aParentThatGoesWithAContenderThatDidNotMakeIt() {
        history.commit(1, Op.create("/c", Op.NO_DATA, CreateMode.CONTAINER), join("/c"), join("/a"));
        history.commit(1, Op.delete("/c/lock-0000000000"), Op.delete("/c"));
        history.isCaughtBy("parent", () -> history.commit(1, Op.delete("/a/lock-0000000000"), Op.delete("/a")));
    }
}
