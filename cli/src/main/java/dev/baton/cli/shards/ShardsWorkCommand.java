package dev.baton.cli.shards;

import dev.baton.cli.common.Connection;
import dev.baton.cli.common.Exit;
import dev.baton.cli.common.Failure;
import dev.baton.cli.common.NodePath;
import dev.baton.cli.common.Terminal;
import dev.baton.cli.process.FailedAttempt;
import dev.baton.cli.process.LeaseSupervisor;
import dev.baton.cli.process.ProcessTree;
import dev.baton.cli.process.UserCommand;
import dev.baton.session.BatonException;
import dev.baton.session.SessionManager;
import dev.baton.shards.Shard;
import dev.baton.shards.ShardGroup;
import dev.baton.shards.ShardListener;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "work",
        customSynopsis = "baton shards work PATH --count N [OPTIONS] -- COMMAND...",
        description = {
            "Join a group, and keep a command running for each shard that this member owns.",
            "A command that ends is started again. After three failures in a row its shard is offered to another member."
                    + " It is stopped before its shard's next owner starts."
        },
        footer = {"%nExample:", "  baton shards work /shards/feeds --count 32 -- sh -c 'exec ./poll \"$BATON_SHARD\"'"})
final class ShardsWorkCommand implements Callable<Integer>, ShardListener {
    private static final Duration LEASE_CHECK = Duration.ofMillis(20);

    /** How much longer than its command's grace a shard is kept, so that the kill comes first. */
    private static final Duration TIME_TO_KILL = Duration.ofSeconds(5);

    @Parameters(index = "0", paramLabel = "PATH", converter = NodePath.class, description = "The group's path.")
    String path = "";

    @Parameters(
            index = "1..*",
            arity = "1..*",
            paramLabel = "COMMAND",
            description = "What to run, with BATON_SHARD (from 0), BATON_SHARD_COUNT and BATON_TOKEN set.")
    List<String> words = new ArrayList<>();

    @Option(names = "--count", required = true, paramLabel = "N", description = "How many shards the group has.")
    int count;

    @Option(names = "--label", paramLabel = "TEXT", description = "What others see. Default: pid@host.")
    @Nullable
    String label;

    @Option(names = "--data", paramLabel = "TEXT", description = "Text for observers, such as this member's address.")
    String data = "";

    @Option(
            names = "--rebalance-delay",
            paramLabel = "TIME",
            description = "How long after joining others give up shards for this member. Default: 3s.")
    @Nullable
    Duration rebalanceDelay;

    @Option(
            names = "--step-down-timeout",
            paramLabel = "TIME",
            description = "How long a command has from SIGTERM to SIGKILL in a hand-over. Default: 10s.")
    Duration grace = Duration.ofSeconds(10);

    @Mixin
    Connection connection = new Connection();

    private final CompletableFuture<Void> cannotGoOn = new CompletableFuture<>();
    private volatile boolean joined;

    @Override
    public Integer call() throws InterruptedException, ExecutionException {
        UserCommand command = UserCommand.checked(words);
        try (SessionManager session = connection.open()) {
            ShardGroup.Builder builder = ShardGroup.builder(session, path, count)
                    .data(data)
                    .stepDownTimeout(grace.plus(TIME_TO_KILL))
                    .listener(this)
                    .runWhileOwner(shard -> run(command, shard, new LeaseSupervisor(session, shard::timeLeft)));
            Optional.ofNullable(label).ifPresent(builder::memberId);
            Optional.ofNullable(rebalanceDelay).ifPresent(builder::rebalanceDelay);
            try (ShardGroup group = builder.join()) {
                group.awaitJoined(connection.requestTimeout);
                joined = true;
                cannotGoOn.get();
            }
        }
        return Exit.OK;
    }

    private void run(UserCommand command, Shard shard, LeaseSupervisor supervisor) throws InterruptedException {
        while (!supervisor.mayRun()) {
            Thread.sleep(LEASE_CHECK.toMillis());
        }
        Map<String, String> variables = Map.of(
                "BATON_SHARD", Integer.toString(shard.index()),
                "BATON_SHARD_COUNT", Integer.toString(count),
                "BATON_TOKEN", Long.toString(shard.token()));
        try (ProcessTree tree = command.start(variables, new byte[0])) {
            try {
                report(shard, tree, supervisor.supervise(tree));
            } finally {
                // Also what a command that has ended left in the background, since that would outlast the shard.
                supervisor.stop(tree, grace);
            }
        } catch (Failure notTheShardsFault) {
            cannotGoOn.completeExceptionally(notTheShardsFault);
        }
    }

    private void report(Shard shard, ProcessTree tree, OptionalInt exitCode) {
        String what = "Shard " + shard.index() + ": " + words.get(0);
        if (exitCode.isEmpty()) {
            Terminal.warn(what + " was stopped, because the shard is lost or ZooKeeper is out of reach");
        } else if (exitCode.getAsInt() != 0) {
            tree.shutdownCause().ifPresent(cause -> {
                throw cause;
            });
            Terminal.warn(what + " exited with " + exitCode.getAsInt());
            throw new FailedAttempt(what + " has failed");
        }
    }

    @Override
    public void assigned(Shard shard) {}

    @Override
    public void revoked(Shard shard) {}

    /** Before it has joined, a failure ends the command instead. */
    @Override
    public void failed(BatonException cause) {
        if (joined) {
            Terminal.warn(cause.getMessage() + ". Trying again");
        }
    }
}
