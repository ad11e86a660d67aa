package dev.baton.integration.simulation;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.session.internal.wire.Op;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.KeeperException.Code;

/** A made-up run for a checker's test: transactions and grants, with no Baton behind them. */
final class History {
    final World world = new World(1, null);

    private final Map<String, Znode> tree = Txn.emptyTree();
    private Consumer<Txn> checker = txn -> {};
    private long zxid;

    /** Makes the folders, parents first, and then shows the checker every commit. */
    void watchedBy(Consumer<Txn> witness, String... folders) {
        Stream.of(folders).forEach(folder -> commit(1, Op.create(folder, Op.NO_DATA, CreateMode.PERSISTENT)));
        checker = witness;
    }

    static Op ephemeral(String path) {
        return Op.create(path, Op.NO_DATA, CreateMode.EPHEMERAL);
    }

    static Op persistent(String path, String text) {
        return Op.create(path, text.getBytes(UTF_8), CreateMode.PERSISTENT);
    }

    /** Returns the zxid. */
    long commit(long author, Op... ops) {
        return apply(new Txn(++zxid, 0, author, tree).write(List.of(ops)));
    }

    void expire(long session) {
        apply(new Txn(++zxid, 0, Txn.SERVER, tree).closeSession(session));
    }

    private long apply(Txn txn) {
        assertThat(txn.result.code()).isEqualTo(Code.OK);
        txn.applyTo(tree);
        checker.accept(txn);
        return txn.zxid;
    }

    /** All was well so far, and the step breaks this check. */
    void isCaughtBy(String check, Runnable badStep) {
        assertThat(world.violation()).isEmpty();
        badStep.run();
        assertThat(world.violation().map(World.Violation::check)).contains(check);
    }
}
