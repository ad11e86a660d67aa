package dev.baton.redis.internal;

import dev.baton.queues.internal.EngineDeadLetters;
import dev.baton.queues.internal.Outbox;
import dev.baton.queues.internal.Put;
import dev.baton.queues.internal.StoredDeadLetter;
import dev.baton.session.DeadlineExceededException;
import dev.baton.session.OutcomeUnknownException;
import dev.baton.session.internal.runtime.Deadline;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The dead letters on Redis. Each stays in its item's partition. */
final class RedisDeadLetters extends EngineDeadLetters<RedisDeadLetters.Entry> {
    private static final int PAGE = 500;
    private static final String ANY_TIME = "+inf";

    record Entry(Partition partition, String id, long diedAtMicros) {}

    private final StoreContext store;
    private final QueueOpener opener;
    private final String path;

    RedisDeadLetters(StoreContext store, QueueOpener opener, Outbox outbox, String path) {
        super(outbox, path);
        this.store = store;
        this.opener = opener;
        this.path = path;
    }

    @Override
    protected List<StoredDeadLetter> oldest(int limit, Deadline deadline) throws InterruptedException {
        return read(index(new HashMap<>(), limit, deadline), deadline);
    }

    @Override
    protected void find(@Nullable String id, Visitor<Entry> visitor, Deadline deadline) throws InterruptedException {
        if (id != null) {
            // An id does not tell its partition.
            visitor.visit(partitions(deadline).stream()
                    .map(partition -> new Entry(partition, id, 0))
                    .toList());
            return;
        }
        Map<Partition, Long> cutOffs = new HashMap<>();
        for (List<Entry> page = index(cutOffs, PAGE, deadline);
                !page.isEmpty();
                page = index(cutOffs, PAGE, deadline)) {
            // A few at a time are read and requeued, since letters may be large.
            for (int from = 0; from < page.size(); from += PAGE / 10) {
                visitor.visit(page.subList(from, Math.min(page.size(), from + PAGE / 10)));
            }
        }
    }

    /** Notes each partition's time on first sight, and from then on leaves out the letters that died later. */
    private List<Entry> index(Map<Partition, Long> cutOffs, int limit, Deadline deadline) throws InterruptedException {
        List<Entry> entries = new ArrayList<>();
        for (Partition partition : partitions(deadline)) {
            List<Object> arguments = List.of(Objects.toString(cutOffs.get(partition), ANY_TIME), limit);
            ScriptReply reply = ask(() -> partition.run(Script.INDEX, arguments), deadline);
            cutOffs.putIfAbsent(partition, reply.number(0));
            for (int at = 1; at < reply.size(); at += 2) {
                entries.add(new Entry(partition, reply.text(at), reply.number(at + 1)));
            }
        }
        return entries.stream()
                .sorted(Comparator.comparingLong(Entry::diedAtMicros))
                .limit(limit)
                .toList();
    }

    /** Those that are still there, oldest first. */
    private List<StoredDeadLetter> read(List<Entry> entries, Deadline deadline) throws InterruptedException {
        List<StoredDeadLetter> letters = new ArrayList<>();
        for (Map.Entry<Partition, List<String>> group : idsByPartition(entries).entrySet()) {
            Partition partition = group.getKey();
            List<String> ids = group.getValue();
            for (int from = 0; from < ids.size(); ) {
                List<String> some = ids.subList(from, Math.min(ids.size(), from + PAGE));
                ScriptReply reply = ask(() -> partition.run(Script.READ, some), deadline);
                for (int at = 0; at < reply.size(); at += 2, from++) {
                    if (reply.number(at) != 0) {
                        Instant diedAt = Instant.EPOCH.plus(reply.number(at), ChronoUnit.MICROS);
                        letters.add(new StoredDeadLetter(
                                RedisRecords.read("The dead letters beside " + partition, reply.bytes(at + 1)),
                                diedAt));
                    }
                }
            }
        }
        letters.sort(Comparator.comparing(StoredDeadLetter::diedAt));
        return letters;
    }

    @Override
    protected List<Put> moves(List<Entry> entries, Deadline deadline) throws InterruptedException {
        return read(entries, deadline).stream()
                .map(letter -> moveBack(letter, letter.id()))
                .toList();
    }

    @Override
    protected long delete(List<Entry> entries, Deadline deadline) throws InterruptedException {
        long purged = 0;
        for (Map.Entry<Partition, List<String>> group : idsByPartition(entries).entrySet()) {
            String receipt = UUID.randomUUID().toString();
            List<Object> arguments = new ArrayList<>(List.of(Partition.RECEIPT_LIFE.toMillis()));
            arguments.addAll(group.getValue());
            try {
                purged += ask(() -> group.getKey().runWithReceipt(Script.PURGE_LETTERS, receipt, arguments), deadline)
                        .number(0);
            } catch (DeadlineExceededException e) {
                throw new OutcomeUnknownException(
                        "A purge of " + path + " was sent, but not answered within " + deadline, e);
            }
        }
        return purged;
    }

    private static Map<Partition, List<String>> idsByPartition(List<Entry> entries) {
        return entries.stream()
                .collect(Collectors.groupingBy(
                        Entry::partition, LinkedHashMap::new, Collectors.mapping(Entry::id, Collectors.toList())));
    }

    private List<Partition> partitions(Deadline deadline) throws InterruptedException {
        store.scripts.checkOpen();
        return ask(opener::tryFind, deadline);
    }

    private <R> R ask(Supplier<CompletableFuture<R>> call, Deadline deadline) throws InterruptedException {
        return store.scripts.await(call, deadline, "Cannot reach the dead letters of " + path);
    }
}
