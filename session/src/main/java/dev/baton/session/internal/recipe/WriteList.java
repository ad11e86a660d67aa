package dev.baton.session.internal.recipe;

import dev.baton.session.Writes;
import dev.baton.session.internal.wire.Op;
import dev.baton.session.internal.wire.Paths;
import java.util.ArrayList;
import java.util.List;
import org.apache.zookeeper.CreateMode;

/** The implementation of {@link Writes}. */
public record WriteList(List<Op> ops) implements Writes {
    public static final WriteList EMPTY = new WriteList(List.of());

    @Override
    public Writes create(String path, byte[] data) {
        return plus(Op.create(path, data.clone(), CreateMode.PERSISTENT));
    }

    @Override
    public Writes setData(String path, byte[] data) {
        return setData(path, data, Op.ANY_VERSION);
    }

    @Override
    public Writes setData(String path, byte[] data, int version) {
        return plus(Op.setData(path, data.clone(), version));
    }

    @Override
    public Writes delete(String path) {
        return plus(Op.delete(path));
    }

    @Override
    public Writes delete(String path, int version) {
        return plus(Op.delete(path, version));
    }

    @Override
    public Writes check(String path, int version) {
        return plus(Op.check(path, version));
    }

    private Writes plus(Op op) {
        Paths.checked(op.path());
        List<Op> more = new ArrayList<>(ops);
        more.add(op);
        return new WriteList(more);
    }

    @Override
    public String toString() {
        return "Writes" + ops.stream().map(Op::path).toList();
    }
}
