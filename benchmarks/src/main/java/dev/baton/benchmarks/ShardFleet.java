package dev.baton.benchmarks;

import dev.baton.session.SessionManager;
import dev.baton.session.internal.runtime.Deadline;
import dev.baton.shards.Shard;
import dev.baton.shards.ShardGroup;
import dev.baton.shards.ShardListener;
import dev.baton.testkit.Link;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.IntSummaryStatistics;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicLongArray;

/** The members of one group, each on a session of its own, with a record of the shards that they hand over. */
final class ShardFleet {
    private final Round round;
    private final int count;
    private final Duration rebalanceDelay;
    private final List<Link> links = new ArrayList<>();
    private final Deque<SessionManager> spare = new ArrayDeque<>();
    private final Deque<Member> members = new ArrayDeque<>();
    private final AtomicLongArray revokedAt;
    private final AtomicLong lastAssignedAt = new AtomicLong();
    private final AtomicLong allOwnedAt = new AtomicLong();
    private final AtomicInteger everOwned = new AtomicInteger();
    private final List<Double> gaps = Collections.synchronizedList(new ArrayList<>());

    /** Connects the sessions beforehand, so that no figure includes that. Only counted ones go through a proxy. */
    ShardFleet(Round round, int count, Duration rebalanceDelay, int sessions, boolean counted)
            throws InterruptedException {
        this.round = round;
        this.count = count;
        this.rebalanceDelay = rebalanceDelay;
        this.revokedAt = new AtomicLongArray(count);
        for (int i = 0; i < sessions; i++) {
            if (counted) {
                links.add(round.link());
            }
            String address = counted ? links.get(i).connectString() : round.connectString();
            SessionManager session =
                    round.closing(SessionManager.builder(address).build());
            session.awaitConnected(Round.TIMEOUT);
            spare.add(session);
        }
        // All at once, or each would hand its shards to those who are about to close too.
        round.<AutoCloseable>closing(() -> members.forEach(member -> member.group.closeAsync()));
    }

    /** Returns the time at which the last one was told to join. */
    long join(int howMany) {
        for (int i = 0; i < howMany; i++) {
            members.add(new Member(spare.remove()));
        }
        return System.nanoTime();
    }

    /** Closes the oldest member, and returns how many shards it owned. */
    int leave() {
        Member oldest = members.remove();
        int owned = oldest.owned.get();
        oldest.group.close();
        spare.add(oldest.session);
        return owned;
    }

    /** Waits until every shard has an owner and the counts differ by one at most, and returns when that came about. */
    long awaitBalance() throws InterruptedException {
        Deadline deadline = Deadline.after(Round.TIMEOUT);
        while (true) {
            IntSummaryStatistics sizes =
                    members.stream().mapToInt(member -> member.owned.get()).summaryStatistics();
            if (sizes.getSum() == count && sizes.getMax() - sizes.getMin() <= 1) {
                return lastAssignedAt.get();
            }
            if (deadline.nanosLeft() == 0) {
                throw new IllegalStateException("No balance within " + deadline + ": " + sizes);
            }
            Thread.sleep(5);
        }
    }

    /** When the last shard got its first owner. */
    long allOwnedAt() {
        return allOwnedAt.get();
    }

    /** For each shard that has moved since the last call, the nanoseconds from one listener's call to the other's. */
    List<Double> takeGaps() {
        synchronized (gaps) {
            List<Double> taken = List.copyOf(gaps);
            gaps.clear();
            return taken;
        }
    }

    /** The requests other than heartbeats, from the last call until the end of this wait. */
    long takeRequestsAfter(Duration wait) throws InterruptedException {
        Thread.sleep(wait.toMillis());
        long requests = links.stream()
                .flatMap(link -> link.requests().stream())
                .filter(request -> !request.isHeartbeat())
                .count();
        links.forEach(Link::resetCounts);
        return requests;
    }

    private final class Member implements ShardListener {
        final SessionManager session;
        final AtomicInteger owned = new AtomicInteger();
        final ShardGroup group;

        Member(SessionManager session) {
            this.session = session;
            this.group = ShardGroup.builder(session, round.path(), count)
                    .rebalanceDelay(rebalanceDelay)
                    .listener(this)
                    .join();
        }

        @Override
        public void assigned(Shard shard) {
            long now = System.nanoTime();
            long since = revokedAt.get(shard.index());
            if (since != 0) {
                gaps.add((double) (now - since));
            } else if (everOwned.incrementAndGet() == count) {
                allOwnedAt.set(now);
            }
            lastAssignedAt.set(now);
            owned.incrementAndGet();
        }

        @Override
        public void revoked(Shard shard) {
            revokedAt.set(shard.index(), System.nanoTime());
            owned.decrementAndGet();
        }
    }
}
