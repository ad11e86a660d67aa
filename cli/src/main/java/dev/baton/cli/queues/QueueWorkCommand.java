package dev.baton.cli.queues;

import dev.baton.cli.common.Exit;
import dev.baton.cli.common.Failure;
import dev.baton.cli.common.JsonOutput;
import dev.baton.cli.common.Signals;
import dev.baton.cli.common.Terminal;
import dev.baton.cli.process.FailedAttempt;
import dev.baton.cli.process.LeaseSupervisor;
import dev.baton.cli.process.ProcessTree;
import dev.baton.cli.process.UserCommand;
import dev.baton.queues.Delivery;
import dev.baton.queues.DoNotRetryException;
import dev.baton.queues.PutOptions;
import dev.baton.queues.QueueConsumer;
import dev.baton.queues.RetryLaterException;
import dev.baton.queues.WorkQueue;
import dev.baton.session.internal.runtime.Deadline;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "work",
        customSynopsis = "baton queue work PATH [OPTIONS] -- COMMAND...",
        description = {
            "Run a command for each item.",
            "Exit code 0 acknowledges the item. After any other it is tried again, and in the end it becomes a dead letter."
                    + " A signal lets running commands finish, and a second one kills them."
        },
        footer = {"%nExample:", "  baton queue work /queues/mail --until-empty -- sh -c './send \"$(cat)\"'"})
final class QueueWorkCommand implements Callable<Integer> {
    private static final Duration EMPTY_CHECK = Duration.ofMillis(250);
    private static final Duration LEASE_CHECK = Duration.ofMillis(20);

    @Parameters(
            index = "0",
            paramLabel = "PATH",
            converter = StoreOptions.TypedPath.class,
            description = "The queue's path.")
    String path = "";

    @Parameters(
            index = "1..*",
            arity = "1..*",
            paramLabel = "COMMAND",
            description =
                    "What to run, with the item on standard input, and BATON_ATTEMPT and BATON_ITEM_ID, _KEY, _PRIORITY and _HEADERS set.")
    List<String> words = new ArrayList<>();

    @Option(names = "--until-empty", description = "Exit once nothing is ready, in flight or delayed.")
    boolean untilEmpty;

    @Option(
            names = {"-j", "--concurrency"},
            paramLabel = "N",
            description = "Commands at a time. Default: 1.")
    int concurrency = 1;

    @Option(
            names = "--handling-limit",
            paramLabel = "TIME",
            description = "Kill a command after this long, as a failed attempt.")
    @Nullable
    Duration handlingLimit;

    @Option(
            names = "--do-not-retry-on",
            paramLabel = "CODE",
            split = ",",
            description = "Exit codes that make the item a dead letter at once.")
    Set<Integer> finalCodes = new HashSet<>();

    @Option(
            names = "--retry-later-on",
            paramLabel = "CODE=TIME",
            split = ",",
            description = "Exit codes that bring the item back after a time, with no attempt used, such as 75=30s.")
    Map<Integer, Duration> waits = new HashMap<>();

    @Mixin
    NewQueueOptions settings = new NewQueueOptions();

    @Mixin
    StoreOptions where = new StoreOptions();

    private final AtomicInteger running = new AtomicInteger();
    private final CompletableFuture<QueueConsumer> started = new CompletableFuture<>();
    private final CompletableFuture<Void> cannotGoOn = new CompletableFuture<>();

    @Override
    public Integer call() throws IOException, InterruptedException, ExecutionException {
        UserCommand command = UserCommand.checked(words);
        checkExitCodes();
        try (QueueStore store = where.open(path)) {
            WorkQueue.Builder<byte[]> builder = settings.builder(store, path);
            Optional.ofNullable(handlingLimit).ifPresent(builder::handlingLimit);
            try (WorkQueue<byte[]> queue = builder.build()) {
                queue.settings(where.connection.requestTimeout);
                work(store, queue, command);
            }
        }
        return Exit.OK;
    }

    private void checkExitCodes() {
        if (Stream.concat(finalCodes.stream(), waits.keySet().stream()).anyMatch(code -> code < 1 || code > 255)) {
            throw Failure.usage("--do-not-retry-on and --retry-later-on take exit codes from 1 to 255");
        } else if (!Collections.disjoint(finalCodes, waits.keySet())) {
            throw Failure.usage(
                    "An exit code is given to both --do-not-retry-on and --retry-later-on. Keep one of the two");
        }
        // Refuses a wait that is too long.
        waits.values().forEach(PutOptions::ofDelay);
    }

    private void work(QueueStore store, WorkQueue<byte[]> queue, UserCommand command)
            throws InterruptedException, ExecutionException {
        QueueConsumer consumer = queue.consume(concurrency, delivery -> handle(store, command, delivery));
        started.complete(consumer);
        CompletableFuture<?> stopped =
                CompletableFuture.anyOf(consumer.whenStopped().toCompletableFuture(), cannotGoOn);
        try {
            while (!Deadline.after(EMPTY_CHECK).await(stopped)) {
                boolean mayExit = untilEmpty && running.get() == 0;
                if (mayExit && queue.stats(where.connection.requestTimeout).isEmpty()) {
                    return;
                }
            }
            stopped.get();
        } finally {
            consumer.stop();
            if (Signals.wasReceived() && running.get() > 0) {
                Terminal.warn("Letting " + Terminal.count(running.get(), "command") + " finish. Signal again to kill");
            }
            consumer.close();
        }
    }

    private void handle(QueueStore store, UserCommand command, Delivery<byte[]> delivery) throws InterruptedException {
        Map<String, String> variables = Map.of(
                "BATON_ITEM_ID", delivery.id(),
                "BATON_ATTEMPT", Integer.toString(delivery.attempt()),
                "BATON_ITEM_KEY", delivery.key().orElse(""),
                "BATON_ITEM_PRIORITY", Integer.toString(delivery.priority()),
                "BATON_ITEM_HEADERS", JsonOutput.of(delivery.headers()));
        String attempt = "Attempt " + delivery.attempt() + " at item " + delivery.id();
        OptionalInt exitCode = OptionalInt.empty();
        LeaseSupervisor supervisor = store.supervisorOf(delivery);
        // An item that was claimed ahead waits for the lease to be renewed, or to lapse.
        while (!supervisor.mayRun()) {
            if (!delivery.isValid()) {
                throw new FailedAttempt("The item was taken back before its command started");
            }
            Thread.sleep(LEASE_CHECK.toMillis());
        }
        running.incrementAndGet();
        try (ProcessTree tree = command.start(variables, delivery.item())) {
            exitCode = supervisor.supervise(tree);
            Optional<Failure> shutdown = exitCode.orElse(0) == 0 ? Optional.empty() : tree.shutdownCause();
            if (shutdown.isPresent()) {
                throw shutdown.get();
            }
        } catch (InterruptedException overTheLimit) {
            // The item has been taken back, and closing the tree has killed the command.
        } catch (IllegalArgumentException unfitForVariables) {
            throw failed(attempt, String.valueOf(unfitForVariables.getMessage()));
        } catch (Failure notTheItemsFault) {
            // Going on would turn the whole queue into dead letters.
            started.join().stop();
            cannotGoOn.completeExceptionally(notTheItemsFault);
            throw new RetryLaterException(Duration.ZERO);
        } finally {
            running.decrementAndGet();
        }
        int code = exitCode.orElse(-1);
        Duration wait = waits.get(code);
        if (wait != null) {
            throw new RetryLaterException(wait);
        } else if (finalCodes.contains(code)) {
            String how = words.get(0) + " exited with " + code;
            Terminal.warn(attempt + " failed for good: " + how);
            throw new FinalFailure(how);
        } else if (code != 0) {
            String stopped = delivery.isValid()
                    ? " was stopped, because " + store.name() + " was out of reach"
                    : " was killed, because the item was taken back";
            throw failed(
                    attempt, words.get(0) + (exitCode.isPresent() ? " exited with " + exitCode.getAsInt() : stopped));
        }
    }

    private static FailedAttempt failed(String attempt, String how) {
        Terminal.warn(attempt + " failed: " + how);
        return new FailedAttempt(how);
    }

    /** As {@link FailedAttempt}, with no retry. */
    private static final class FinalFailure extends DoNotRetryException {
        private static final long serialVersionUID = 1L;

        FinalFailure(String how) {
            super(how);
            setStackTrace(new StackTraceElement[0]);
        }

        @Override
        @SuppressWarnings("OverrideThrowableToString") // The class's name would mean nothing to an operator.
        public String toString() {
            return String.valueOf(getMessage());
        }
    }
}
