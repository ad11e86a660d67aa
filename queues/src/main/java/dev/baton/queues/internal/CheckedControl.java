package dev.baton.queues.internal;

import static java.util.Objects.requireNonNull;

import dev.baton.queues.ConsumerInfo;
import dev.baton.queues.ItemState;
import dev.baton.queues.QueueControl;
import dev.baton.queues.QueueSettings;
import dev.baton.queues.QueuedItem;
import dev.baton.queues.SettingsUpdate;
import dev.baton.session.InvalidInputException;
import dev.baton.session.OutcomeUnknownException;
import dev.baton.session.internal.runtime.Deadline;
import dev.baton.session.internal.runtime.Text;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The {@link QueueControl} of every engine. It checks the arguments, waits for the engine, and logs each change. */
final class CheckedControl implements QueueControl {
    private static final Logger LOG = LoggerFactory.getLogger(CheckedControl.class);
    private static final int LARGEST_PEEK = 10_000;

    private final EngineQueue<?> queue;
    private final QueueRuntime runtime;
    private final Engine engine;
    private final String path;

    CheckedControl(EngineQueue<?> queue, QueueRuntime runtime, Engine engine, String path) {
        this.queue = queue;
        this.runtime = runtime;
        this.engine = engine;
        this.path = path;
    }

    boolean cancel(String id, Duration timeout) throws InterruptedException {
        queue.checkOpen();
        String stored = ItemIds.asStored(id);
        return stored != null && change("cancel", () -> engine.control().cancel(stored), timeout);
    }

    @Override
    public void pause(Duration timeout) throws InterruptedException {
        change("pause", () -> engine.control().setPaused(true), timeout);
        LOG.info("Paused the queue at {}", path);
    }

    @Override
    public void resume(Duration timeout) throws InterruptedException {
        change("resume", () -> engine.control().setPaused(false), timeout);
        LOG.info("Resumed the queue at {}", path);
    }

    @Override
    public boolean isPaused(Duration timeout) throws InterruptedException {
        return queue.stats(timeout).isPaused();
    }

    @Override
    public List<QueuedItem> peek(ItemState state, int limit, Duration timeout) throws InterruptedException {
        requireNonNull(state, "state");
        if (limit < 1 || limit > LARGEST_PEEK) {
            throw new InvalidInputException("The limit must be from 1 to " + LARGEST_PEEK + ", not " + limit);
        }
        return List.copyOf(read(() -> engine.control().peek(state, limit), timeout));
    }

    @Override
    public List<ConsumerInfo> consumers(Duration timeout) throws InterruptedException {
        return List.copyOf(read(() -> engine.control().consumers(), timeout));
    }

    @Override
    public boolean remove(String id, Duration timeout) throws InterruptedException {
        queue.checkOpen();
        String stored = ItemIds.asStored(id);
        boolean removed =
                stored != null && change("removal", () -> engine.control().remove(stored), timeout);
        if (removed) {
            LOG.info("Removed item {} from the queue at {}", stored, path);
        }
        return removed;
    }

    @Override
    public long purge(Duration timeout) throws InterruptedException {
        long purged = change("purge", () -> engine.control().purge(), timeout);
        LOG.info("Purged {} items from the queue at {}", purged, path);
        return purged;
    }

    @Override
    public void delete(Duration timeout) throws InterruptedException {
        change("deletion", () -> engine.control().delete(), timeout);
        LOG.info("Deleted the queue at {}", path);
    }

    @Override
    public QueueSettings updateSettings(SettingsUpdate update, Duration timeout) throws InterruptedException {
        SettingValues values = SettingValues.of(requireNonNull(update, "update"));
        return change(
                "change of settings",
                () -> engine.control().updateSettings(stored -> stored.updated(path, values)),
                timeout);
    }

    private <R> R read(Supplier<CompletableFuture<R>> call, Duration timeout) throws InterruptedException {
        BlockingRead read = begin(timeout);
        return read.runAlone(call, read::late);
    }

    private <R> R change(String what, Supplier<CompletableFuture<R>> call, Duration timeout)
            throws InterruptedException {
        return begin(timeout)
                .runAlone(
                        call,
                        () -> new OutcomeUnknownException("The " + what + " at " + path + " did not finish within "
                                + Text.of(timeout) + "; it is safe to repeat"));
    }

    private BlockingRead begin(Duration timeout) throws InterruptedException {
        queue.checkOpen();
        Deadline.checkInterrupt();
        BlockingRead read = new BlockingRead(runtime, path, Deadline.after(timeout));
        read.await(engine.whenReachable());
        return read;
    }
}
