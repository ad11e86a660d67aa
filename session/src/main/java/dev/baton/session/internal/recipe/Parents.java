package dev.baton.session.internal.recipe;

import dev.baton.session.BatonException;
import dev.baton.session.internal.client.Session;
import dev.baton.session.internal.wire.Op;
import dev.baton.session.internal.wire.Paths;
import dev.baton.session.internal.wire.Request;
import dev.baton.session.internal.wire.Result;
import java.util.function.Consumer;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.KeeperException.Code;

/** Makes missing parents. */
public final class Parents {
    private Parents() {}

    /**
     * Makes a node and its missing ancestors as containers, from the bottom up, so that no right is needed above the
     * first that exists. A container can be reaped at any time, so whatever follows must still expect NONODE.
     */
    public static void ensure(Session session, String path, Runnable onExists, Consumer<BatonException> onError) {
        Request.Write create = create(path);
        session.retrying(create, result -> {
            if (result.isOk() || result.is(Code.NODEEXISTS)) {
                onExists.run();
            } else if (result.is(Code.NONODE) && !path.equals("/")) {
                ensure(session, Paths.parent(path), () -> ensure(session, path, onExists, onError), onError);
            } else {
                // An unused container harms nobody, so a doubt about it is not the caller's concern.
                onError.accept(session.core().error(create, Result.failed(result.code())));
            }
        });
    }

    static Request.Write create(String path) {
        return Request.write(Op.create(path, Op.NO_DATA, CreateMode.CONTAINER));
    }

    /** For a parent that was made for this child in vain: the server reaps a container only once it has had a child. */
    public static void abandon(Session session, String child) {
        session.retrying(
                Request.write(Op.create(child, Op.NO_DATA, CreateMode.PERSISTENT), Op.delete(child)), result -> {});
    }
}
