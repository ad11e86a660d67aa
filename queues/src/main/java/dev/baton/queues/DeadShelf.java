package dev.baton.queues;

import static java.util.Objects.requireNonNull;

import dev.baton.queues.internal.Letter;
import dev.baton.queues.internal.Outbox;
import dev.baton.queues.internal.Put;
import dev.baton.queues.internal.Waits;
import dev.baton.session.DeadlineExceededException;
import dev.baton.session.InvalidInputException;
import dev.baton.session.OutcomeUnknownException;
import dev.baton.session.internal.Core;
import dev.baton.session.internal.Deadline;
import dev.baton.session.internal.Errand;
import dev.baton.session.internal.Op;
import dev.baton.session.internal.Paths;
import dev.baton.session.internal.Request;
import dev.baton.session.internal.Result;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.Predicate;

/** The dead letters on ZooKeeper. These are operators' commands, so they simply block. */
final class DeadShelf implements DeadLetters {
    private interface Action {
        /** Returns for how many of the entries it was done. */
        long on(List<Shelf.Entry> entries, Deadline deadline) throws InterruptedException;
    }

    private final Core core;
    private final Layout layout;
    private final Setup setup;
    private final Outbox outbox;
    private final Shelf shelf;

    DeadShelf(Core core, Layout layout, Setup setup, Outbox outbox) {
        this.core = core;
        this.layout = layout;
        this.setup = setup;
        this.outbox = outbox;
        this.shelf = Shelf.dead(layout);
    }

    @Override
    public List<DeadLetter> list(int limit, Duration timeout) throws InterruptedException {
        if (limit < 1) {
            throw new InvalidInputException("The limit must be at least 1, not " + limit);
        }
        Deadline deadline = Deadline.after(timeout);
        List<DeadLetter> letters = new ArrayList<>();
        for (List<Shelf.Place> period : periods(deadline)) {
            List<Shelf.Entry> entries = entries(period, deadline);
            for (List<Shelf.Entry> some :
                    Shelf.inReads(entries.stream().limit(limit - letters.size()).toList())) {
                letters(some, deadline).forEach(letter -> letters.add(letter.getValue()));
            }
            if (letters.size() == limit) {
                break;
            }
        }
        return List.copyOf(letters);
    }

    @Override
    public boolean requeue(String id, Duration timeout) throws InterruptedException {
        return change(withId(id), this::requeue, timeout) > 0;
    }

    @Override
    public long requeueAll(Duration timeout) throws InterruptedException {
        return change(entry -> true, this::requeue, timeout);
    }

    @Override
    public boolean purge(String id, Duration timeout) throws InterruptedException {
        return change(withId(id), this::purge, timeout) > 0;
    }

    @Override
    public long purgeAll(Duration timeout) throws InterruptedException {
        return change(entry -> true, this::purge, timeout);
    }

    private static Predicate<Shelf.Entry> withId(String id) {
        String wanted = requireNonNull(id, "id").strip().toLowerCase(Locale.ROOT);
        return entry -> entry.id().equals(wanted);
    }

    private long change(Predicate<Shelf.Entry> which, Action action, Duration timeout) throws InterruptedException {
        Deadline deadline = Deadline.after(timeout);
        long done = 0;
        try {
            List<List<Shelf.Place>> periods = periods(deadline);
            // A letter that is requeued and dies again lands in the newest period, which is therefore listed first.
            List<Shelf.Entry> newest =
                    periods.isEmpty() ? List.of() : entries(periods.get(periods.size() - 1), deadline);
            for (int i = 0; i < periods.size(); i++) {
                List<Shelf.Place> period = periods.get(i);
                List<Shelf.Entry> entries = i == periods.size() - 1 ? newest : entries(period, deadline);
                List<Shelf.Entry> chosen = entries.stream().filter(which).toList();
                for (List<Shelf.Entry> some : Shelf.inReads(chosen)) {
                    done += action.on(some, deadline);
                }
                if (chosen.size() == entries.size()) {
                    removeEmpty(period);
                }
            }
        } catch (IncompletePutException | DeadlineExceededException | QueueFullException e) {
            if (done == 0 && !(e instanceof IncompletePutException)) {
                throw e;
            }
            throw new OutcomeUnknownException(
                    "Only some of the dead letters of " + layout.root() + " were done; repeat the call. "
                            + e.getMessage(),
                    e);
        }
        return done;
    }

    private void removeEmpty(List<Shelf.Place> bins) {
        core.loop().execute(() -> {
            Tree tree = new Tree(core.session(), layout);
            bins.forEach(bin -> tree.deleteIfEmpty(bin.path(), Op.ANY_VERSION));
            tree.deleteIfEmpty(Paths.parent(bins.get(0).path()), Op.ANY_VERSION);
        });
    }

    private long requeue(List<Shelf.Entry> entries, Deadline deadline) throws InterruptedException {
        List<Put> moves = letters(entries, deadline).stream()
                .map(letter -> Put.move(letter.getValue().item().withAttempts(0), letter.getKey()))
                .toList();
        return moves.isEmpty()
                ? 0
                : outbox.store(moves, deadline).stream()
                        .filter(id -> !id.isEmpty())
                        .count();
    }

    private long purge(List<Shelf.Entry> entries, Deadline deadline) throws InterruptedException {
        List<Op> deletes = new ArrayList<>();
        entries.forEach(entry -> deletes.add(Op.delete(entry.path())));
        while (!deletes.isEmpty()) {
            Result<?> result = new Errand(core, deadline).write(new Request.Write(List.copyOf(deletes)));
            if (result.isOk()) {
                break;
            }
            deletes.remove(result.failedOp());
        }
        return deletes.size();
    }

    /** Those that are still there, each with its path. */
    private List<Map.Entry<String, Letter>> letters(List<Shelf.Entry> entries, Deadline deadline)
            throws InterruptedException {
        Map<String, Request.Node> nodes = new Errand(core, deadline).nodes(Shelf.paths(entries));
        List<Map.Entry<String, Letter>> letters = new ArrayList<>();
        for (Shelf.Entry entry : entries) {
            Request.Node node = nodes.get(entry.path());
            if (node != null) {
                letters.add(Map.entry(
                        entry.path(), Records.letter(entry.path(), node, Instant.ofEpochMilli(entry.time()))));
            }
        }
        return letters;
    }

    private List<Shelf.Entry> entries(List<Shelf.Place> bins, Deadline deadline) throws InterruptedException {
        return read(tree -> Shelf.entries(tree, bins), deadline);
    }

    private List<List<Shelf.Place>> periods(Deadline deadline) throws InterruptedException {
        return shelf.byPeriod(read(tree -> setup.open(tree).thenCompose(settings -> shelf.bins(tree)), deadline));
    }

    private <R> R read(Function<Tree, CompletableFuture<R>> work, Deadline deadline) throws InterruptedException {
        return Waits.read(core.loop(), () -> Tree.onAnySession(core, layout, work), deadline, layout.root());
    }
}
