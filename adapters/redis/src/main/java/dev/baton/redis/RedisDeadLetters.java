package dev.baton.redis;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.baton.queues.DeadLetter;
import dev.baton.queues.DeadLetters;
import dev.baton.queues.IncompletePutException;
import dev.baton.queues.QueueFullException;
import dev.baton.queues.internal.Letter;
import dev.baton.queues.internal.Outbox;
import dev.baton.queues.internal.Put;
import dev.baton.queues.internal.Waits;
import dev.baton.session.DeadlineExceededException;
import dev.baton.session.InvalidInputException;
import dev.baton.session.OutcomeUnknownException;
import dev.baton.session.internal.Deadline;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/** The dead letters on Redis. Each stays in its item's partition. These are operators' commands, so they simply block. */
final class RedisDeadLetters implements DeadLetters {
    private static final int PAGE = 500;
    private static final String ANY_TIME = "+inf";

    private record Entry(Partition partition, String id, long diedAtMicros) {}

    private interface Action {
        /** Returns for how many of the entries it was done. */
        long on(List<Entry> entries, Deadline deadline) throws InterruptedException;
    }

    private final Backend backend;
    private final Setup setup;
    private final Outbox outbox;
    private final String path;

    RedisDeadLetters(Backend backend, Setup setup, Outbox outbox, String path) {
        this.backend = backend;
        this.setup = setup;
        this.outbox = outbox;
        this.path = path;
    }

    @Override
    public List<DeadLetter> list(int limit, Duration timeout) throws InterruptedException {
        if (limit < 1) {
            throw new InvalidInputException("The limit must be at least 1, not " + limit);
        }
        Deadline deadline = Deadline.after(timeout);
        return List.copyOf(read(oldest(new HashMap<>(), limit, deadline), deadline));
    }

    @Override
    public boolean requeue(String id, Duration timeout) throws InterruptedException {
        Deadline deadline = Deadline.after(timeout);
        return requeue(anywhere(id, deadline), deadline) > 0;
    }

    @Override
    public long requeueAll(Duration timeout) throws InterruptedException {
        return changeAll(this::requeue, Deadline.after(timeout));
    }

    @Override
    public boolean purge(String id, Duration timeout) throws InterruptedException {
        Deadline deadline = Deadline.after(timeout);
        return purge(anywhere(id, deadline), deadline) > 0;
    }

    @Override
    public long purgeAll(Duration timeout) throws InterruptedException {
        return changeAll(this::purge, Deadline.after(timeout));
    }

    /** An id does not tell its partition. */
    private List<Entry> anywhere(String id, Deadline deadline) throws InterruptedException {
        String wanted = requireNonNull(id, "id").strip().toLowerCase(Locale.ROOT);
        return partitions(deadline).stream()
                .map(partition -> new Entry(partition, wanted, 0))
                .toList();
    }

    private long changeAll(Action action, Deadline deadline) throws InterruptedException {
        Map<Partition, Long> cutOffs = new HashMap<>();
        long done = 0;
        try {
            for (List<Entry> page = oldest(cutOffs, PAGE, deadline);
                    !page.isEmpty();
                    page = oldest(cutOffs, PAGE, deadline)) {
                // A few at a time are read and requeued, since letters may be large.
                for (int from = 0; from < page.size(); from += PAGE / 10) {
                    done += action.on(page.subList(from, Math.min(page.size(), from + PAGE / 10)), deadline);
                }
            }
        } catch (IncompletePutException | DeadlineExceededException | QueueFullException e) {
            if (done == 0 && !(e instanceof IncompletePutException)) {
                throw e;
            }
            throw new OutcomeUnknownException(
                    "Only some of the dead letters of " + path + " were done; repeat the call. " + e.getMessage(), e);
        }
        return done;
    }

    /** Notes each partition's time on first sight, and from then on leaves out the letters that died later. */
    private List<Entry> oldest(Map<Partition, Long> cutOffs, int limit, Deadline deadline) throws InterruptedException {
        List<Entry> entries = new ArrayList<>();
        for (Partition partition : partitions(deadline)) {
            List<Object> arguments = List.of(Objects.toString(cutOffs.get(partition), ANY_TIME), limit);
            Reply reply = ask(() -> partition.run(Script.INDEX, arguments), deadline);
            cutOffs.putIfAbsent(partition, reply.number(0));
            for (int at = 1; at < reply.size(); at += 2) {
                entries.add(new Entry(partition, new String(reply.bytes(at), UTF_8), reply.number(at + 1)));
            }
        }
        return entries.stream()
                .sorted(Comparator.comparingLong(Entry::diedAtMicros))
                .limit(limit)
                .toList();
    }

    /** Those that are still there, oldest first. */
    private List<Letter> read(List<Entry> entries, Deadline deadline) throws InterruptedException {
        List<Letter> letters = new ArrayList<>();
        for (Map.Entry<Partition, List<String>> group : idsByPartition(entries).entrySet()) {
            Partition partition = group.getKey();
            List<String> ids = group.getValue();
            for (int from = 0; from < ids.size(); ) {
                List<String> some = ids.subList(from, Math.min(ids.size(), from + PAGE));
                Reply reply = ask(() -> partition.run(Script.READ, some), deadline);
                for (int at = 0; at < reply.size(); at += 2, from++) {
                    if (reply.number(at) != 0) {
                        Instant diedAt = Instant.EPOCH.plus(reply.number(at), ChronoUnit.MICROS);
                        letters.add(
                                Records.letter("The dead letters beside " + partition, reply.bytes(at + 1), diedAt));
                    }
                }
            }
        }
        letters.sort(Comparator.comparing(Letter::diedAt));
        return letters;
    }

    private long requeue(List<Entry> entries, Deadline deadline) throws InterruptedException {
        List<Put> moves = read(entries, deadline).stream()
                .map(letter -> Put.move(letter.item().withAttempts(0), letter.id()))
                .toList();
        return moves.isEmpty()
                ? 0
                : outbox.store(moves, deadline).stream()
                        .filter(id -> !id.isEmpty())
                        .count();
    }

    private long purge(List<Entry> entries, Deadline deadline) throws InterruptedException {
        long purged = 0;
        for (Map.Entry<Partition, List<String>> group : idsByPartition(entries).entrySet()) {
            String receipt = UUID.randomUUID().toString();
            List<Object> arguments = new ArrayList<>(List.of(Partition.RECEIPT_LIFE.toMillis()));
            arguments.addAll(group.getValue());
            try {
                purged += ask(() -> group.getKey().runWithReceipt(Script.PURGE, receipt, arguments), deadline)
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
        backend.gateway().checkOpen();
        return Waits.read(backend.host().loop(), setup::open, deadline, path).partitions();
    }

    private Reply ask(Supplier<CompletableFuture<Reply>> attempt, Deadline deadline) throws InterruptedException {
        return backend.gateway().await(attempt, deadline, "Cannot reach the dead letters of " + path);
    }
}
