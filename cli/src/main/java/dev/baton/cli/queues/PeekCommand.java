package dev.baton.cli.queues;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.baton.cli.common.Table;
import dev.baton.queues.ConsumerInfo;
import dev.baton.queues.ItemState;
import dev.baton.queues.QueuedItem;
import dev.baton.queues.WorkQueue;
import dev.baton.session.internal.runtime.Text;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.Option;
import picocli.CommandLine.TypeConversionException;

@Command(
        name = "peek",
        description = "Show items without taking them.",
        footer = {"%nExample:", "  baton queue peek /queues/mail --state in-flight"})
final class PeekCommand extends ExistingQueueCommand {
    static final class TypedState implements ITypeConverter<ItemState> {
        @Override
        public ItemState convert(String typed) {
            return switch (typed.toLowerCase(Locale.ROOT).replaceAll("[\\s_-]", "")) {
                case "ready" -> ItemState.READY;
                case "delayed" -> ItemState.DELAYED;
                case "inflight" -> ItemState.IN_FLIGHT;
                default -> throw new TypeConversionException(Text.quote(typed) + " is not ready, delayed or in-flight");
            };
        }
    }

    /** The item is its text, which is lossy unless it is UTF-8; the Base64 form is exact. */
    record Shown(
            String id,
            String state,
            @Nullable String key,
            int priority,
            @Nullable String deduplicationId,
            Map<String, String> headers,
            String item,
            String itemBase64,
            int attempts,
            @Nullable String lastError,
            String enqueuedAt,
            @Nullable String dueAt,
            ControlCommands.@Nullable Consumer holder,
            @Nullable String heldSince) {
        static Shown of(QueuedItem item) {
            return new Shown(
                    item.id(),
                    Text.tag(item.state()),
                    item.key().orElse(null),
                    item.priority(),
                    item.deduplicationId().orElse(null),
                    item.headers(),
                    new String(item.bytes(), UTF_8),
                    Base64.getEncoder().encodeToString(item.bytes()),
                    item.attempts(),
                    item.lastError().orElse(null),
                    item.enqueuedAt().toString(),
                    item.dueAt().map(Instant::toString).orElse(null),
                    item.holder().map(ControlCommands.Consumer::of).orElse(null),
                    item.heldSince().map(Instant::toString).orElse(null));
        }
    }

    @Option(
            names = "--state",
            paramLabel = "STATE",
            converter = TypedState.class,
            description = "ready, delayed or in-flight. Default: all three.")
    @Nullable
    ItemState state;

    @Option(
            names = {"-n", "--limit"},
            paramLabel = "N",
            description = "The most to show in each state. Default: 20.")
    int limit = 20;

    @Override
    void run(WorkQueue<byte[]> queue, Duration timeout) throws InterruptedException {
        List<QueuedItem> items = new ArrayList<>();
        for (ItemState each :
                state != null ? List.of(state) : List.of(ItemState.IN_FLIGHT, ItemState.READY, ItemState.DELAYED)) {
            items.addAll(queue.control().peek(each, limit, timeout));
        }
        Table table = new Table("Items", "Id", "State", "Priority", "Age", "Attempts", "Item", "Last error");
        for (QueuedItem item : items) {
            table.add(
                    item.id(),
                    standing(item),
                    item.priority(),
                    ControlCommands.age(item.enqueuedAt()),
                    item.attempts(),
                    Table.brief(new String(item.bytes(), UTF_8)),
                    Table.brief(item.lastError().orElse("")));
        }
        format.print(
                items.stream().map(Shown::of).toList(),
                () -> items.isEmpty() ? List.of("No such items in " + path) : table.lines());
    }

    private static String standing(QueuedItem item) {
        return switch (item.state()) {
            case READY -> "ready";
            case DELAYED -> "due at " + item.dueAt().orElseThrow().truncatedTo(ChronoUnit.SECONDS);
            case IN_FLIGHT -> {
                ConsumerInfo holder = item.holder().orElseThrow();
                yield "held " + ControlCommands.age(item.heldSince().orElseThrow()) + " by "
                        + Table.brief(holder.clientName().orElse(holder.id()));
            }
        };
    }
}
