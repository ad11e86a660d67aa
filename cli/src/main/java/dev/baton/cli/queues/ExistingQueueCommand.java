package dev.baton.cli.queues;

import dev.baton.cli.common.Exit;
import dev.baton.cli.common.Failure;
import dev.baton.cli.common.OutputFormat;
import dev.baton.queues.WorkQueue;
import dev.baton.session.InvalidInputException;
import java.time.Duration;
import java.util.concurrent.Callable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** A command that looks at or tidies a queue. A mistyped path is an error, and creates nothing. */
abstract class ExistingQueueCommand implements Callable<Integer> {
    @Parameters(
            index = "0",
            paramLabel = "PATH",
            converter = StoreOptions.TypedPath.class,
            description = "The queue's path.")
    String path = "";

    @Mixin
    OutputFormat format = new OutputFormat();

    @Mixin
    StoreOptions where = new StoreOptions();

    /** Refuses bad arguments before anything is connected. */
    void check() {}

    abstract void run(WorkQueue<byte[]> queue, Duration timeout) throws InterruptedException;

    @Override
    public final Integer call() throws InterruptedException {
        check();
        try (QueueStore store = where.open(path);
                WorkQueue<byte[]> queue = store.builder(path).mustExist().build()) {
            run(queue, where.connection.requestTimeout);
            return Exit.OK;
        } catch (InvalidInputException e) {
            boolean listed =
                    where.redis == null && String.valueOf(e.getMessage()).startsWith("There is no work queue");
            throw listed ? Failure.of(e).then("'baton status' lists what there is") : e;
        }
    }
}
