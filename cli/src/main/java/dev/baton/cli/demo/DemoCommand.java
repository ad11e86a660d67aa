package dev.baton.cli.demo;

import static java.util.Objects.requireNonNullElse;

import dev.baton.cli.common.Connection;
import dev.baton.cli.common.Exit;
import dev.baton.cli.common.Failure;
import dev.baton.cli.common.Terminal;
import dev.baton.session.SessionManager;
import dev.baton.session.internal.client.BlockingClient;
import dev.baton.session.internal.client.Core;
import dev.baton.session.internal.runtime.Deadline;
import dev.baton.session.internal.wire.Op;
import dev.baton.session.internal.wire.Request;
import dev.baton.testkit.LocalZooKeeper;
import java.time.Duration;
import java.util.UUID;
import java.util.concurrent.Callable;
import org.apache.zookeeper.CreateMode;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
        name = "demo",
        description = {
            "Show the recipes at work, and check each result.",
            "Starts three servers and three worker processes, and kills the master. With --connect it uses your"
                    + " servers instead, under a scratch path that it removes. It ignores BATON_CONNECT."
        },
        footer = {"%nExamples:", "  baton demo", "  baton demo --connect zk1:2181,zk2:2181"})
public final class DemoCommand implements Callable<Integer> {
    /** Short, because the demo waits for a killed worker's session to expire. */
    private static final Duration SESSION_TIMEOUT = Duration.ofSeconds(8);

    @Mixin
    Connection connection = new Connection();

    @Override
    public Integer call() throws Exception {
        long start = System.nanoTime();
        if (connection.hosts != null) {
            Terminal.say("Connecting to your servers");
            run(connection, false);
        } else {
            Terminal.say("Starting a three-node ZooKeeper ensemble on loopback");
            try (LocalZooKeeper ensemble = LocalZooKeeper.ensemble(3)) {
                Connection own = Connection.plain(ensemble.connectString());
                own.connectTimeout = Demo.PATIENCE;
                run(own, true);
            }
        }
        Terminal.say("");
        Terminal.say("All checks passed in "
                + Duration.ofNanos(System.nanoTime() - start).toSeconds() + " s. Nothing is left running.");
        return Exit.OK;
    }

    private static void run(Connection connection, boolean embedded) throws Exception {
        connection.sessionTimeout = requireNonNullElse(connection.sessionTimeout, SESSION_TIMEOUT);
        String root = "/baton-demo-" + UUID.randomUUID().toString().substring(0, 8);
        try (SessionManager session = connection.open();
                Scratch scratch = Scratch.create(session, root);
                WorkerProcesses workers = new WorkerProcesses()) {
            Terminal.say("Starting three worker processes, under " + root);
            workers.start(root, connection, embedded);
            new Demo(session, root, workers).run();
        }
    }

    /** The demo's own subtree. It is closed after the workers are gone, so nobody can fill it again. */
    private record Scratch(SessionManager session, String root) implements AutoCloseable {
        static Scratch create(SessionManager session, String root) throws InterruptedException {
            new BlockingClient(Core.of(session), Deadline.after(Demo.PATIENCE))
                    .write(Request.write(Op.create(root, new byte[0], CreateMode.PERSISTENT)));
            return new Scratch(session, root);
        }

        @Override
        public void close() {
            try {
                session.curator().delete().deletingChildrenIfNeeded().forPath(root);
            } catch (Exception e) {
                Terminal.warn("Could not remove " + root + " (" + e.getMessage() + "). Delete it by hand");
                throw new Failure(Exit.FAILED, "");
            }
        }
    }
}
