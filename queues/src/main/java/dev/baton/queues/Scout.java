package dev.baton.queues;

import dev.baton.queues.internal.Intake;
import dev.baton.queues.internal.Settings;
import dev.baton.session.internal.runtime.Futures;
import dev.baton.session.internal.wire.Op;
import dev.baton.session.internal.wire.Request;
import dev.baton.session.internal.wire.Result;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.apache.zookeeper.KeeperException.Code;

/**
 * Finds out, in one round trip, what a consumer could claim, and plans the transaction that claims it. Returned runs come
 * first; fresh items are taken by advancing their partition's cursor at the version read.
 *
 * <p>Every claim of an ordered partition writes its cursor, and cursors are read before claims, and claims before
 * returned runs. So if the transaction applies, no claim was open and no returned run was missed.
 */
final class Scout {
    private static final int READ_BYTES = 8 << 20;
    /** An ordered run is short, so that a consumer soon gets round to the other partitions. */
    private static final int ORDERED_RUN = 32;

    /** What a look found. With no runs, there is nothing to claim now. */
    static final class Plan {
        final List<Run> runs = new ArrayList<>();
        final List<Op> ops = new ArrayList<>();
        /** When the first backoff ends, in milliseconds since the epoch. */
        long dueAt = Long.MAX_VALUE;
        /** Suspect items wait, and this consumer has one already. */
        boolean leftSuspects;
        /** Reads to finish before the look is repeated, since it was of the wrong segment. */
        private final List<CompletableFuture<?>> corrections = new ArrayList<>();
    }

    /** How much the consumer can take: items, or partitions of an ordered queue. */
    record Appetite(int amount, boolean takesSuspect) {}

    private record View(List<Result<Request.Node>> nodes, Set<Integer> closed, List<Run> returned) {}

    private final Tree tree;
    private final Layout layout;
    private final Settings settings;
    private final Intake intake;
    private final String owner;
    /** For each partition, a segment such that all items of earlier ones have been claimed. */
    private final long[] segments;

    private int nextPartition;

    Scout(Tree tree, Settings settings, Intake intake, String owner) {
        this.tree = tree;
        this.layout = tree.layout();
        this.settings = settings;
        this.intake = intake;
        this.owner = owner;
        this.segments = new long[settings.storedPartitions()];
        this.nextPartition = tree.core().random().nextInt(segments.length);
    }

    /** The appetite is asked for once the answers are in. */
    CompletableFuture<Plan> look(boolean watchBell, Supplier<Appetite> appetite) {
        List<String> paths = new ArrayList<>();
        for (int partition = 0; partition < segments.length; partition++) {
            paths.add(layout.partition(partition));
            paths.add(layout.segment(partition, segments[partition]));
        }
        Request.Exists bell = new Request.Exists(layout.bell(), true);
        Request.GetMany heads = new Request.GetMany(paths);
        Request.GetChildren claims = new Request.GetChildren(layout.claims(), false);
        Request.GetChildren returned = new Request.GetChildren(layout.returned(), false);
        List<Request<?>> reads = new ArrayList<>();
        if (watchBell) {
            reads.add(bell);
        }
        reads.add(heads);
        if (settings.isOrdered()) {
            reads.add(claims);
        }
        reads.add(returned);
        // Sent once each, since retrying could change their order.
        return Tree.each(reads, this::once).thenCompose(results -> {
            if (results.stream().anyMatch(result -> result.is(Code.CONNECTIONLOSS))) {
                return look(watchBell, appetite);
            }
            if (watchBell) {
                answer(bell, reads, results);
            }
            Set<Integer> closed = new HashSet<>();
            if (settings.isOrdered()) {
                Run.parseAll(answer(claims, reads, results).names(), segments.length)
                        .forEach(run -> closed.add(run.partition()));
            }
            List<Run> runs = Run.parseAll(answer(returned, reads, results).names(), segments.length);
            Plan plan = plan(new View(answer(heads, reads, results), closed, runs), appetite.get());
            return plan.corrections.isEmpty()
                    ? Tree.done(plan)
                    : Tree.each(plan.corrections, step -> step.thenApply(result -> true))
                            .thenCompose(
                                    corrected -> plan.runs.isEmpty() ? look(watchBell, appetite) : Tree.done(plan));
        });
    }

    private CompletableFuture<Result<?>> once(Request<?> request) {
        CompletableFuture<Result<?>> result = new CompletableFuture<>();
        tree.session().send(request, result::complete);
        return result;
    }

    @SuppressWarnings("unchecked") // A result has the type of the request at its index.
    private <T> T answer(Request<T> request, List<Request<?>> reads, List<Result<?>> results) {
        return tree.needed(request, (Result<T>) results.get(reads.indexOf(request)));
    }

    private Plan plan(View view, Appetite appetite) {
        Plan plan = new Plan();
        if (appetite.amount() <= 0) {
            return plan;
        }
        int runLength = settings.isOrdered() ? Math.min(1 + intake.lookahead(), ORDERED_RUN) : appetite.amount();
        for (Run run : view.returned()) {
            // Only the oldest run of an ordered partition may go, and nothing fresh may pass it.
            if (settings.isOrdered() && !view.closed().add(run.partition())) {
                continue;
            }
            if (run.notBefore() > tree.core().loop().wallMillis()) {
                plan.dueAt = Math.min(plan.dueAt, run.notBefore());
            } else if (run.isSuspect() && !appetite.takesSuspect()) {
                plan.leftSuspects = true;
            } else {
                takeReturned(plan, view, run, run.isSuspect() ? 1 : runLength);
                return plan;
            }
        }
        int bytesLeft = READ_BYTES;
        int first = nextPartition;
        for (int i = 0; i < segments.length && plan.runs.size() < appetite.amount() && bytesLeft > 0; i++) {
            int partition = (first + i) % segments.length;
            if (!view.closed().contains(partition)) {
                bytesLeft -= takeFresh(plan, view, partition, runLength, bytesLeft);
            }
        }
        return plan;
    }

    private void takeReturned(Plan plan, View view, Run run, int most) {
        if (settings.isOrdered()) {
            Request.Node head = head(view, run.partition());
            plan.ops.add(Op.setData(
                    layout.partition(run.partition()), head.data(), head.stat().getVersion()));
        }
        int end = run.from() + Math.min(most, run.size());
        plan.ops.add(Op.delete(layout.returned(run)));
        if (end < run.to()) {
            plan.ops.add(Tree.create(layout.returned(run.part(end, run.to())), Op.NO_DATA));
        }
        claim(plan, run.part(run.from(), end));
    }

    /** Returns the most bytes that it has added to the read. */
    private int takeFresh(Plan plan, View view, int partition, int most, int bytesLeft) {
        Request.Node head = head(view, partition);
        Records.Cursor cursor = Records.cursor(layout.partition(partition), head.data());
        long number = segments[partition];
        if (cursor.segment() > number) {
            segments[partition] = cursor.segment();
            plan.corrections.add(Tree.done(true));
            return 0;
        }
        String path = layout.segment(partition, number);
        Request.Node segment = tree.found(
                        new Request.GetData(path, false), view.nodes().get(2 * partition + 1))
                .orElse(null);
        if (segment == null) {
            plan.corrections.add(skipRemoved(partition));
            return 0;
        }
        int from = cursor.segment() == number ? cursor.offset() : 0;
        int available = Segments.created(segment.stat()) - from;
        if (available <= 0) {
            if (Segments.isSealed(segment.stat())) {
                Futures.logFailure(Segments.removeIfFinished(tree, partition, segments[partition]++));
                plan.corrections.add(Tree.done(true));
            }
            return 0;
        }
        int itemBytes = Records.segment(path, segment.data());
        int count = Math.min(Math.min(available, most), Math.min(Run.MAX_ITEMS, Math.max(1, bytesLeft / itemBytes)));
        plan.ops.add(Op.setData(
                layout.partition(partition),
                Records.cursor(new Records.Cursor(number, from + count)),
                head.stat().getVersion()));
        claim(plan, new Run(partition, number, from, from + count, 0, 0));
        nextPartition = (partition + 1) % segments.length;
        return count * itemBytes;
    }

    private CompletableFuture<?> skipRemoved(int partition) {
        long removed = segments[partition];
        return tree.children(layout.partition(partition))
                .thenAccept(names -> segments[partition] = Layout.numbers(names).stream()
                        .filter(number -> number > removed)
                        .findFirst()
                        .orElseThrow(() -> layout.missing(layout.segment(partition, removed))));
    }

    private Request.Node head(View view, int partition) {
        return tree.needed(
                new Request.GetData(layout.partition(partition), false),
                view.nodes().get(2 * partition));
    }

    private void claim(Plan plan, Run run) {
        plan.ops.add(Tree.create(layout.claim(run, owner), Op.NO_DATA));
        plan.runs.add(run);
    }
}
