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
    /** Hears of a container that this session has made, and of its creation zxid. */
    interface Made {
        void accept(String path, long czxid);
    }

    private Parents() {}

    /**
     * Makes a node and its missing ancestors as containers, from the bottom up, so that no right is needed above the
     * first that exists. A container can be reaped at any time, so whatever follows must still expect NONODE.
     */
    public static void ensure(Session session, String path, Runnable onExists, Consumer<BatonException> onError) {
        ensure(session, container(path, Op.NO_DATA), (made, czxid) -> {}, onExists, onError);
    }

    static void ensure(
            Session session, Op.Create container, Made onMade, Runnable onExists, Consumer<BatonException> onError) {
        String path = container.path();
        Request.Write create = Request.write(container);
        session.retrying(create, result -> {
            if (result.isOk()) {
                onMade.accept(path, result.value().get(0).czxid());
                onExists.run();
            } else if (result.is(Code.NODEEXISTS)) {
                onExists.run();
            } else if (result.is(Code.NONODE) && !path.equals("/")) {
                Runnable again = () -> ensure(session, container, onMade, onExists, onError);
                ensure(session, container(Paths.parent(path), Op.NO_DATA), onMade, again, onError);
            } else {
                // An unused container harms nobody, so a doubt about it is not the caller's concern.
                onError.accept(session.core().error(create, Result.failed(result.code())));
            }
        });
    }

    static Op.Create container(String path, byte[] data) {
        return Op.create(path, data, CreateMode.CONTAINER);
    }

    /** For a parent that was made for this child in vain: the server reaps a container only once it has had a child. */
    public static void abandon(Session session, String child) {
        session.cleanUp(Request.write(Op.create(child, Op.NO_DATA, CreateMode.PERSISTENT), Op.delete(child)));
    }
}
