package dev.baton.cli.queues;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.baton.cli.common.Exit;
import dev.baton.cli.common.Failure;
import dev.baton.cli.common.OutputFormat;
import dev.baton.cli.common.StandardStreams;
import dev.baton.cli.common.Terminal;
import dev.baton.queues.IncompletePutException;
import dev.baton.queues.PutOptions;
import dev.baton.queues.PutResult;
import dev.baton.queues.WorkQueue;
import dev.baton.session.BatonException;
import dev.baton.session.InvalidInputException;
import dev.baton.session.OutcomeUnknownException;
import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "put",
        description = {
            "Add items to a queue, which is created if need be.",
            "With no ITEM, each line of standard input that is not blank is one."
        },
        footer = {
            "%nExamples:",
            "  baton queue put /queues/mail ada@example.com ben@example.com",
            "  baton queue put /queues/mail --delay 10m < addresses.txt"
        })
final class QueuePutCommand implements Callable<Integer> {
    @Parameters(
            index = "0",
            paramLabel = "PATH",
            converter = StoreOptions.TypedPath.class,
            description = "The queue's path.")
    String path = "";

    @Parameters(
            index = "1..*",
            paramLabel = "ITEM",
            description = "The items. Put -- before any that start with a dash.")
    List<String> items = new ArrayList<>();

    @Option(names = "--key", paramLabel = "KEY", description = "Handle the items in order with others of this key.")
    @Nullable
    String key;

    @Option(names = "--delay", paramLabel = "TIME", description = "Hold the items back for this long.")
    Duration delay = Duration.ZERO;

    @Option(
            names = "--priority",
            paramLabel = "LEVEL",
            description = "Hand the items out before those of lower levels. Default: 0.")
    int priority;

    @Option(names = "--header", paramLabel = "NAME=VALUE", description = "Give each item this header. May be repeated.")
    Map<String, String> headers = new LinkedHashMap<>();

    @Option(
            names = "--deduplication-id",
            paramLabel = "ID",
            description = "Store the one ITEM only if no put had this id lately.")
    @Nullable
    String deduplicationId;

    @Option(
            names = "--print-ids",
            description = "Print each item's id on a line, as 'cancel' takes it, in place of the count.")
    boolean printIds;

    @Option(names = "--keep-spaces", description = "Keep the spaces at either end of each line of input.")
    boolean keepSpaces;

    @Mixin
    NewQueueOptions settings = new NewQueueOptions();

    @Mixin
    OutputFormat format = new OutputFormat();

    @Mixin
    StoreOptions where = new StoreOptions();

    private long stored;

    @Override
    public Integer call() throws InterruptedException {
        PutOptions options = (key == null ? PutOptions.NONE : PutOptions.ofKey(key))
                .withDelay(delay)
                .withPriority(priority)
                .withHeaders(headers);
        if (deduplicationId != null) {
            if (items.size() != 1) {
                throw Failure.usage("--deduplication-id names one item. Give exactly one ITEM");
            }
            options = options.withDeduplicationId(deduplicationId);
        }
        try (QueueStore store = where.open(path);
                WorkQueue<byte[]> queue = open(store)) {
            check(queue);
            if (deduplicationId != null) {
                putOnce(queue, options);
                return Exit.OK;
            }
            putAll(queue, options);
        }
        if (!printIds) {
            format.print(
                    Map.of("stored", stored),
                    () -> List.of("Stored " + Terminal.count(stored, "item") + " in " + path));
        }
        return Exit.OK;
    }

    /** The queue must exist if a new one, with the settings that are given, would refuse the items. */
    private WorkQueue<byte[]> open(QueueStore store) {
        WorkQueue.Builder<byte[]> builder = settings.builder(store, path);
        return (missingSetting().isPresent() ? builder.mustExist() : builder).build();
    }

    private void check(WorkQueue<byte[]> queue) throws InterruptedException {
        try {
            queue.settings(where.connection.requestTimeout);
        } catch (InvalidInputException e) {
            throw missingSetting()
                    .map(advice -> Failure.of(e).then("To create one that takes " + advice))
                    .orElse(Failure.of(e));
        }
    }

    private Optional<String> missingSetting() {
        if (key != null && settings.partitions == null) {
            return Optional.of("--key, add --partitions N");
        } else if (priority > 0 && (settings.priorities == null || settings.priorities <= priority)) {
            return Optional.of("--priority " + priority + ", add --priorities " + (priority + 1));
        } else if (deduplicationId != null && settings.deduplicationWindow == null) {
            return Optional.of("--deduplication-id, add --deduplication-window TIME");
        }
        return Optional.empty();
    }

    private record Once(int stored, String id, boolean repeat) {}

    private void putOnce(WorkQueue<byte[]> queue, PutOptions options) throws InterruptedException {
        PutResult result = queue.putIfAbsent(items.get(0).getBytes(UTF_8), options, where.connection.requestTimeout);
        String summary =
                result.isRepeat() ? "Stored nothing: it repeats item " + result.id() : "Stored 1 item in " + path;
        format.print(
                new Once(result.isRepeat() ? 0 : 1, result.id(), result.isRepeat()),
                () -> List.of(printIds ? result.id() : summary));
    }

    private void putAll(WorkQueue<byte[]> queue, PutOptions options) {
        try {
            if (items.isEmpty()) {
                putInput(queue, options);
            } else {
                Stream<byte[]> encoded = items.stream().map(item -> item.getBytes(UTF_8));
                put(queue, options, encoded.toList());
            }
        } catch (IncompletePutException e) {
            stored += e.stored();
            throw stopped(requireNonNull(e.getCause()));
        } catch (BatonException | Failure | IOException | InterruptedException e) {
            throw stopped(e);
        }
    }

    /** Adds how many items are stored, so that the user knows where to go on from. */
    private Failure stopped(Throwable cause) {
        boolean unsure = cause instanceof OutcomeUnknownException || cause instanceof InterruptedException;
        return Failure.of(cause)
                .then("Stored before that: " + Terminal.count(stored, "item")
                        + (unsure ? ", and perhaps some that follow" : ""));
    }

    private void putInput(WorkQueue<byte[]> queue, PutOptions options) throws IOException, InterruptedException {
        if (StandardStreams.inputWasClosed()) {
            return;
        }
        boolean typed = Terminal.isAt(0);
        boolean showProgress = !typed && !printIds && Terminal.isAt(2);
        if (typed) {
            Terminal.warn("Type one item a line, and end with Ctrl-D");
        }
        // A channel, because a signal must be able to interrupt the read.
        ItemLines lines = new ItemLines(new FileInputStream(FileDescriptor.in).getChannel(), keepSpaces);
        try {
            for (List<byte[]> batch = lines.next(); !batch.isEmpty(); batch = lines.next()) {
                put(queue, options, batch);
                if (showProgress) {
                    Terminal.progress(Terminal.count(stored, "item") + " so far");
                }
            }
        } finally {
            if (showProgress) {
                Terminal.progress("");
            }
        }
    }

    private void put(WorkQueue<byte[]> queue, PutOptions options, List<byte[]> batch) throws InterruptedException {
        List<String> ids = queue.putAll(batch, options, where.connection.requestTimeout);
        stored += ids.size();
        if (printIds) {
            ids.forEach(id -> format.print(Map.of("id", id), () -> List.of(id)));
        }
    }
}
