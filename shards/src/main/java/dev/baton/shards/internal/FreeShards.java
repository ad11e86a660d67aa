package dev.baton.shards.internal;

import dev.baton.session.BatonException;
import dev.baton.session.Subscription;
import dev.baton.session.internal.client.Session;
import dev.baton.session.internal.runtime.Backoff;
import dev.baton.session.internal.runtime.Retry;
import dev.baton.session.internal.runtime.Scope;
import dev.baton.session.internal.wire.Request;
import dev.baton.session.internal.wire.WatchKind;
import java.time.Duration;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.concurrent.TimeUnit;

/**
 * Knows which shards have no owner, and which have had none for a whole session timeout, from one watched listing. After
 * a change it lists again at once only if asked to, so that members who want nothing add little to a rebalance.
 */
final class FreeShards implements Subscription {
    /** Times the number of members, this bounds how often a whole group lists without being asked to. */
    private static final long PAUSE_PER_MEMBER = TimeUnit.MILLISECONDS.toNanos(20);

    /** After lost tries, so that many members who want shards stop racing for each one as it comes free. */
    private static final Backoff AFTER_LOSING = new Backoff(Duration.ofMillis(8), Duration.ofSeconds(2));

    interface Listener {
        /** A listing has come, the last one is out of date, or more shards are overdue. */
        void freeShardsChanged();

        void failed(BatonException cause);
    }

    /** Shards that one listing was the first to show as free, and that every later one has too. */
    private record Batch(BitSet shards, Subscription timer) {}

    private final MemberNode node;
    private final Session session;
    private final GroupNodes nodes;
    private final int count;
    private final Listener listener;
    private final Subscription watch;
    private final Retry losses;
    private final Scope listing = new Scope();
    private final Scope pause = new Scope();
    private final List<Batch> batches = new ArrayList<>();
    private final BitSet overdue = new BitSet();
    private BitSet free = new BitSet();
    private int members = 1;
    private boolean current;
    private boolean usable;

    FreeShards(Member member, MemberNode node, Listener listener) {
        this.node = node;
        this.session = node.session();
        this.nodes = member.nodes();
        this.count = member.settings().count();
        this.listener = listener;
        this.losses = member.core().newRetry(AFTER_LOSING);
        this.watch = session.watch(nodes.owners(), WatchKind.CHILDREN, event -> changed());
    }

    /** The caller may change the set. */
    BitSet free() {
        return (BitSet) free.clone();
    }

    boolean anyOverdue() {
        return !overdue.isEmpty();
    }

    boolean isOverdue(int shard) {
        return overdue.get(shard);
    }

    /** Whether nothing has changed since the last listing. */
    boolean isCurrent() {
        return current;
    }

    /** Whether the last listing is worth acting on, though it may be out of date. */
    boolean isUsable() {
        return usable;
    }

    void setMembers(int members) {
        this.members = members;
    }

    /** This member has taken the shard. */
    void taken(int shard) {
        free.clear(shard);
        dropOwnedShards();
    }

    /** A try has lost, so others are taking from the same list. The next listing waits a moment. */
    void distrust() {
        if (usable) {
            usable = false;
            current = false;
            listing.reset();
            listing.hold(losses);
            losses.later(this::list);
        }
    }

    /** Time out of touch does not count towards being overdue: the others may have been cut off too. */
    void forget() {
        listing.reset();
        pause.reset();
        usable = false;
        current = false;
        free.clear();
        dropOwnedShards();
    }

    /** Lists now, unless that would show nothing new. */
    void refresh() {
        if (!current && listing.isEmpty()) {
            list();
        }
    }

    private void changed() {
        current = false;
        if (pause.isEmpty()) {
            pause.hold(session.core().loop().schedule(pauseNanos(), this::refresh));
        }
        listener.freeShardsChanged();
    }

    private long pauseNanos() {
        return Math.min(Math.max(members, 5) * PAUSE_PER_MEMBER, session.timeoutNanos() / 2);
    }

    private void list() {
        session.read(listing, new Request.GetChildren(nodes.owners(), true), listener::failed, owners -> {
            if (owners == null) {
                node.folderGone();
            } else {
                listed(GroupNodes.missingFrom(owners.names(), count));
            }
        });
    }

    private void listed(BitSet nowFree) {
        listing.reset();
        pause.reset();
        if (usable) {
            losses.succeeded();
        }
        BitSet fresh = (BitSet) nowFree.clone();
        fresh.andNot(free);
        free = nowFree;
        dropOwnedShards();
        if (!fresh.isEmpty()) {
            // The random part keeps the whole group from reaching for them at once.
            long wait = session.timeoutNanos() + session.core().random().nextLong(pauseNanos());
            batches.add(new Batch(fresh, session.core().loop().schedule(wait, () -> {
                overdue.or(fresh);
                listener.freeShardsChanged();
            })));
        }
        current = true;
        usable = true;
        listener.freeShardsChanged();
    }

    private void dropOwnedShards() {
        overdue.and(free);
        for (Batch batch : batches) {
            batch.shards().and(free);
            if (batch.shards().isEmpty()) {
                batch.timer().close();
            }
        }
        batches.removeIf(batch -> batch.shards().isEmpty());
    }

    @Override
    public void close() {
        watch.close();
        forget();
    }
}
