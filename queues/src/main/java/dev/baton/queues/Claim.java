package dev.baton.queues;

import dev.baton.queues.internal.Intake;
import dev.baton.queues.internal.Item;
import dev.baton.queues.internal.Job;
import dev.baton.queues.internal.Settings;
import dev.baton.session.internal.recipe.LeasedGrant;
import dev.baton.session.internal.wire.Op;
import dev.baton.session.internal.wire.Request;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * One claimed run, from the read of its items until each is settled or given back. It turns outcomes into journal
 * entries, and keeps its state as it will be once they apply. Items start in order, so those given back are always the
 * last ones. An ordered run starts an item only when the outcome of the one before is stored.
 */
final class Claim {
    /** The consumer that holds it. */
    record Holder(
            Tree tree,
            Settings settings,
            Intake intake,
            Journal journal,
            LeasedGrant grant,
            String id,
            Listener listener) {}

    interface Listener {
        /** The journal has grown. */
        void owes();

        /** The journal now holds the end of the claim. */
        void closed();

        /** That end is stored. */
        void removed(Run run);
    }

    private final Holder holder;
    private final Layout layout;
    private final boolean ordered;
    private final List<Entry> entries = new ArrayList<>();
    private Run run;
    private int offered;
    private int unsettled;

    /** Throws if an item is of a newer format. */
    Claim(Holder holder, Run run, List<String> paths, List<Optional<Request.Node>> nodes) {
        this.holder = holder;
        this.layout = holder.tree().layout();
        this.ordered = holder.settings().isOrdered();
        this.run = run;
        for (int i = 0; i < paths.size(); i++) {
            if (nodes.get(i).isPresent()) {
                entries.add(new Entry(run.from() + i, paths.get(i), nodes.get(i).get()));
            }
        }
        unsettled = entries.size();
    }

    boolean isSuspect() {
        return run.isSuspect();
    }

    /** Gives back a run that was claimed but cannot be read. */
    static void giveBackUnread(Holder holder, Run run) {
        Layout layout = holder.tree().layout();
        List<Op> ops = List.of(
                Op.delete(layout.claim(run, holder.id())),
                Tree.create(layout.returned(run), Op.NO_DATA),
                layout.ring());
        holder.journal().add(new ArrayList<>(ops), stored -> {});
    }

    /** Offers its items to the intake, or gives them all back if they are not wanted after all. */
    void start(boolean wanted) {
        List<Op> ops = new ArrayList<>();
        for (int deletedByHand = entries.size(); deletedByHand < run.size(); deletedByHand++) {
            countFinished(ops);
        }
        if (!wanted || entries.isEmpty()) {
            giveBack(run.from(), ops, run.crashes(), 0, stored -> {});
            return;
        }
        if (!ops.isEmpty()) {
            holder.journal().add(ops, stored -> {});
        }
        offerNext();
    }

    private void offerNext() {
        List<Job> jobs = new ArrayList<>();
        int end = ordered ? Math.min(offered + 1, entries.size()) : entries.size();
        while (offered < end) {
            Entry entry = entries.get(offered++);
            if (!entry.isValid() && ordered) {
                entry.release();
            } else if (!entry.readable) {
                holder.intake().bury(entry, Records.NOT_AN_ITEM);
            } else if (run.crashes() > 1
                    && entry.item.attempts() >= holder.settings().maxAttempts()) {
                // Only from the second crash on is it known to have been alone, and so to be the cause.
                entry.started = false;
                holder.intake().bury(entry, "Its consumer died, or lost its session, while handling it");
            } else {
                jobs.add(entry);
            }
        }
        if (!jobs.isEmpty() && isSuspect()) {
            holder.intake().offerFirst(jobs.get(0));
        } else if (!jobs.isEmpty()) {
            holder.intake().offer(jobs);
        }
    }

    /** Gives back each of these jobs, with those behind it in its claim. */
    static void release(List<Job> jobs) {
        for (Job job : jobs) {
            ((Entry) job).release();
        }
    }

    /** Ends the claim before an item, and returns the rest. */
    private void giveBack(int from, List<Op> ops, int crashes, long notBefore, Job.Done done) {
        List<Integer> offsets = new ArrayList<>();
        while (!entries.isEmpty() && entries.get(entries.size() - 1).offset >= from) {
            Entry last = entries.remove(entries.size() - 1);
            if (!last.settled) {
                unsettled--;
                offsets.add(0, last.offset);
            }
        }
        for (Run part : run.part(from, run.to(), crashes, notBefore).holding(offsets)) {
            ops.add(Tree.create(layout.returned(part), Op.NO_DATA));
        }
        ops.add(layout.ring());
        if (unsettled > 0) {
            ops.add(Op.delete(layout.claim(run, holder.id())));
            run = run.part(run.from(), from);
            ops.add(Tree.create(layout.claim(run, holder.id()), Op.NO_DATA));
        }
        record(ops, done);
    }

    private void record(List<Op> ops, Job.Done done) {
        boolean last = unsettled == 0;
        if (last) {
            ops.add(Op.delete(layout.claim(run, holder.id())));
            if (ordered) {
                ops.add(layout.ring());
            }
            holder.listener().closed();
        }
        holder.journal()
                .add(
                        ops,
                        !last && !ordered
                                ? done
                                : error -> {
                                    done.accept(error);
                                    if (error == null && last) {
                                        holder.listener().removed(run);
                                    } else if (error == null && unsettled > 0) {
                                        offerNext();
                                    }
                                });
        holder.listener().owes();
    }

    private void countFinished(List<Op> ops) {
        if (holder.settings().capacity().isPresent()) {
            ops.add(Layout.touch(layout.finished()));
        }
    }

    private final class Entry implements Job {
        private final int offset;
        private final String path;
        private final Item item;
        private final boolean readable;
        private boolean started = true;
        private boolean settled;

        Entry(int offset, String path, Request.Node node) {
            Item stored = Records.item(path, node.data());
            this.offset = offset;
            this.path = path;
            this.readable = stored != null;
            this.item = stored == null
                    ? Records.foreign(path, node)
                    : stored.withAttempts(stored.attempts() + run.crashes());
        }

        @Override
        public Item item() {
            return item;
        }

        @Override
        public Settings settings() {
            return holder.settings();
        }

        @Override
        public boolean isValid() {
            return holder.grant().isValid();
        }

        void release() {
            if (unsettled > 0 && offset < run.to()) {
                giveBack(offset, new ArrayList<>(), run.crashes(), 0, stored -> {});
            }
        }

        @Override
        public void ack(Done done) {
            if (maySettle(done)) {
                List<Op> ops = new ArrayList<>(3);
                countFinished(ops);
                remove(ops, done);
            }
        }

        @Override
        public void retry(long delayMillis, Done done) {
            if (!maySettle(done)) {
                return;
            }
            long due = now() + delayMillis;
            byte[] record = Records.item(item.withAttempts(item.attempts() + 1));
            List<Op> ops = new ArrayList<>();
            if (ordered) {
                ops.add(Op.setData(path, record, Op.ANY_VERSION));
                giveBack(offset, ops, 0, due, done);
            } else {
                ops.add(holder.journal().delayed.file(holder.tree(), due, item.id(), record, -1));
                ops.add(Layout.touch(layout.delayed()));
                remove(ops, done);
            }
        }

        @Override
        public void bury(String error, Done done) {
            if (maySettle(done)) {
                byte[] record = Records.letter(item.withAttempts(item.attempts() + (started ? 1 : 0)), error);
                long ttl =
                        settings().deadLetterRetention().map(Duration::toMillis).orElse(-1L);
                List<Op> ops = new ArrayList<>();
                ops.add(holder.journal().dead.file(holder.tree(), now(), item.id(), record, ttl));
                countFinished(ops);
                remove(ops, done);
            }
        }

        private boolean maySettle(Done done) {
            boolean valid = isValid();
            if (!valid) {
                done.accept(holder.grant().lost());
            }
            return valid;
        }

        private void remove(List<Op> ops, Done done) {
            ops.add(Op.delete(path));
            settled = true;
            unsettled--;
            record(ops, done);
        }

        private long now() {
            return holder.tree().core().loop().wallMillis();
        }
    }
}
