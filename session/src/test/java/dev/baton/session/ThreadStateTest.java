package dev.baton.session;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.session.internal.recipe.LeasedGrant;
import dev.baton.testkit.LocalZooKeeper;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.Test;

/** Baton starts its threads on demand, from whichever of its users' threads happens to be calling. */
class ThreadStateTest extends SessionTestBase {
    private static final InheritableThreadLocal<String> USER = new InheritableThreadLocal<>();

    @Test
    void callbacksInheritNothingAndHaveTheLoaderOfTheBuild(LocalZooKeeper zooKeeper) throws Exception {
        ClassLoader ofTheBuild = new ClassLoader(getClass().getClassLoader()) {};
        ClassLoader ofAStranger = new ClassLoader(getClass().getClassLoader()) {};
        try (SessionManager session =
                as("builder", ofTheBuild, SessionManager.builder(zooKeeper.connectString())::build)) {
            LeasedGrant grant = grant(session, path);
            CompletableFuture<List<Object>> seen = grant.whenEnded()
                    .thenApply(reason -> Arrays.<Object>asList(
                            USER.get(), Thread.currentThread().getContextClassLoader()))
                    .toCompletableFuture();
            as("stranger", ofAStranger, () -> {
                grant.release();
                return null;
            });
            eventually(seen::isDone);
            assertThat(seen.join()).containsExactly(null, ofTheBuild);
        }
    }

    private static <T> T as(String user, ClassLoader loader, Callable<T> work) throws Exception {
        FutureTask<T> task = new FutureTask<>(() -> {
            USER.set(user);
            return work.call();
        });
        Thread thread = new Thread(task);
        thread.setContextClassLoader(loader);
        thread.start();
        return task.get();
    }
}
