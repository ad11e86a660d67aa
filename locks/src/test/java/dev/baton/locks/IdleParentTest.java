package dev.baton.locks;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.session.SessionManager;
import dev.baton.testkit.Link;
import dev.baton.testkit.SeenRequest;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.curator.framework.recipes.locks.InterProcessMutex;
import org.junit.jupiter.api.Test;

/** The server's own sweep does not run here, so whatever goes was removed by a client. */
class IdleParentTest extends LockTestBase {
    @Test
    void pathsThatAreUsedOnceGoWithTheAncestorsMadeForThem() throws Exception {
        create(path);
        SessionManager session = session();
        for (int i = 0; i < 20; i++) {
            FairLock.of(session, path + "/" + i).acquire(LONG).close();
        }
        FairLock.of(session, path + "/orders/17/stock").acquire(LONG).close();
        FairReadWriteLock.of(session, path + "/read").readLock().acquire(LONG).close();
        eventually(() -> nodes().isEmpty());
    }

    @Test
    void aParentStaysWhileItsMakerKeepsUsingIt() throws Exception {
        create(path);
        SessionManager session = session();
        FairLock lock = FairLock.of(session, path + "/busy");
        lock.acquire(LONG).release(LONG);
        long made = zooKeeper.client().checkExists().forPath(lock.path()).getCzxid();

        FairLock once = useOnce(session);
        eventually(() -> {
            lock.acquire(LONG).release(LONG);
            return !exists(once.path());
        });

        assertThat(zooKeeper.client().checkExists().forPath(lock.path()).getCzxid())
                .isEqualTo(made);
        eventually(() -> nodes().isEmpty());
    }

    @Test
    void aParentStaysIfAnotherMadeUsedOrChangedItOrItIsToBeKept() throws Exception {
        create(path + "/made");
        SessionManager session = session();
        for (String name : List.of("made", "used", "remade", "written")) {
            FairLock.of(session, path + "/" + name).acquire(LONG).release(LONG);
        }
        InterProcessMutex curator = new InterProcessMutex(zooKeeper.client(), path + "/used");
        curator.acquire();
        curator.release();
        delete(path + "/remade");
        create(path + "/remade/child");
        delete(path + "/remade/child");
        zooKeeper.client().setData().forPath(path + "/written", bytes("mine"));
        FairLock.of(session, path + "/kept").keepParents().acquire(LONG).close();
        FairReadWriteLock.of(session, path + "/kept-read")
                .keepParents()
                .readLock()
                .acquire(LONG)
                .close();
        KeyedLocks.of(session, path)
                .keepParents()
                .withLabel("x")
                .forKey("kept-key")
                .acquire(LONG)
                .release(LONG);

        FairLock last = useOnce(session);
        eventually(() -> !exists(last.path()));

        assertThat(zooKeeper.client().getChildren().forPath(path))
                .containsExactlyInAnyOrder("made", "used", "remade", "written", "kept", "kept-read", "kept-key");
    }

    @Test
    void aLostRemovalIsRepeated(Link link) throws Exception {
        create(path);
        CompletableFuture<?> lost = link.loseRequest(request ->
                request.contains(SeenRequest.Kind.DELETE) && request.paths().contains(path + "/once"));
        useOnce(session(link));
        get(lost);
        eventually(() -> nodes().isEmpty());
    }

    /** Parents go in the order in which they fell idle, so this one's going shows that the earlier ones had their turn. */
    private FairLock useOnce(SessionManager session) throws InterruptedException {
        FairLock lock = FairLock.of(session, path + "/once");
        lock.acquire(LONG).release(LONG);
        return lock;
    }
}
