package dev.baton.cli.queues;

import dev.baton.cli.common.Connection;
import dev.baton.cli.common.Exit;
import dev.baton.cli.common.Failure;
import dev.baton.cli.common.NodePath;
import dev.baton.cli.common.OutputFormat;
import dev.baton.queues.Codec;
import dev.baton.queues.WorkQueue;
import dev.baton.session.InvalidInputException;
import dev.baton.session.SessionManager;
import java.time.Duration;
import java.util.concurrent.Callable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** A command that looks at or tidies a queue. A mistyped path is an error, and creates nothing. */
abstract class ExistingQueueCommand implements Callable<Integer> {
    @Parameters(index = "0", paramLabel = "PATH", converter = NodePath.class, description = "The queue's path.")
    String path = "";

    @Mixin
    OutputFormat format = new OutputFormat();

    @Mixin
    Connection connection = new Connection();

    /** Refuses bad arguments before anything is connected. */
    void check() {}

    abstract void run(WorkQueue<byte[]> queue, Duration timeout) throws InterruptedException;

    @Override
    public final Integer call() throws InterruptedException {
        check();
        try (SessionManager session = connection.open();
                WorkQueue<byte[]> queue = WorkQueue.builder(session, path, Codec.bytes())
                        .mustExist()
                        .build()) {
            run(queue, connection.requestTimeout);
            return Exit.OK;
        } catch (InvalidInputException e) {
            throw Failure.of(e).then("'baton status' lists what there is");
        }
    }
}
