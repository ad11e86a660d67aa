package dev.baton.shards.internal;

import dev.baton.session.BatonException;
import dev.baton.session.EndReason;
import dev.baton.session.internal.client.Core;
import dev.baton.session.internal.runtime.Scope;
import dev.baton.shards.internal.MemberRecord.Phase;
import java.util.BitSet;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Decides which shards one member takes and gives up, for as long as its node stands. After any news it reviews the
 * whole picture, so no decision rests on the order of events. It has no say in safety, which is {@link ShardOwnership}'s.
 *
 * <ul>
 *   <li>Above its quota it gives up its newest shards, and below it takes free ones.
 *   <li>A shard that any member declines counts against no quota, and {@link MemberList#isTakerOf} says who takes it.
 *   <li>It <i>covers</i> for a frozen member by taking, above its quota, what has been free for a session timeout. A
 *       member that is below its quota and finds nothing free asks for such shards back.
 * </ul>
 */
final class Balancer implements FollowedChildren.Listener<MemberList.Entry>, FreeShards.Listener {
    private final Member member;
    private final Core core;
    private final MemberNode node;
    private final Runnable onJoined;
    private final Consumer<BatonException> onFailure;
    private final FreeShards freeShards;
    private final Holdings holdings;
    private final Scope lifetime = new Scope();

    /** Shards that this member would take, but for its own earlier task that will not stop. */
    private final BitSet blocked = new BitSet();

    /** Null while out of touch. */
    private @Nullable MemberList members;

    private MemberList.@Nullable Entry own;

    /** The phase that it has when it is not draining. */
    private Phase seniority;

    private boolean draining;
    private boolean stopped;
    private boolean reviewDue;
    private int covered;
    private long askedUpTo;

    /** {@code onJoined} runs whenever the group has been read. {@code onFailure} must lead to {@link #stop}. */
    Balancer(Member member, MemberNode node, Runnable onJoined, Consumer<BatonException> onFailure) {
        this.member = member;
        this.core = member.core();
        this.node = node;
        this.onJoined = onJoined;
        this.onFailure = onFailure;
        this.freeShards = new FreeShards(member, node, this);
        this.holdings = new Holdings(member, node, freeShards, this::reviewSoon);
        this.seniority = MemberNode.firstPhase(member);
    }

    void start(boolean draining) {
        this.draining = draining;
        String folder = member.nodes().members();
        var memberNodes =
                new FollowedChildren<>(core, folder, folder, MemberRecord.MOST_BYTES, MemberList.Entry::parse, this);
        lifetime.hold(memberNodes);
        lifetime.hold(freeShards);
        lifetime.hold(member.declines().onChange(this::reviewSoon));
        lifetime.hold(member.callbacks().onChange(this::reviewSoon));
        if (seniority == Phase.JOINING) {
            afterDelay(this::delayPassed);
        }
        memberNodes.start();
    }

    /** Completes when no shard is held, or on {@link #resume}. */
    CompletableFuture<Void> drain() {
        draining = true;
        covered = 0;
        // First, so that the others are looking by the time that the shards are free.
        publish();
        return holdings.giveUpAll();
    }

    void resume() {
        draining = false;
        holdings.stopWaiting();
        reviewSoon();
    }

    /** Drains for good. */
    CompletableFuture<Void> stop() {
        stopped = true;
        lifetime.reset();
        return drain();
    }

    void endGrants(EndReason reason) {
        holdings.endGrants(reason);
    }

    private void afterDelay(Runnable action) {
        lifetime.hold(core.loop().schedule(member.settings().rebalanceDelay(), action));
    }

    private void delayPassed() {
        advanceTo(members != null && members.hasOthersJoining(node.name()) ? Phase.READY : Phase.ACTIVE);
        afterDelay(() -> advanceTo(Phase.ACTIVE));
    }

    private void advanceTo(Phase phase) {
        seniority = phase;
        reviewSoon();
    }

    @Override
    public void seen(Map<String, MemberList.Entry> entries) {
        members = new MemberList(member.settings().count(), entries.values());
        freeShards.setMembers(entries.size());
        own = entries.get(node.name());
        if (own == null) {
            node.rewrite();
        }
        reviewSoon();
    }

    @Override
    public void outOfTouch() {
        members = null;
        freeShards.forget();
    }

    @Override
    public void failed(BatonException cause) {
        onFailure.accept(cause);
    }

    @Override
    public void freeShardsChanged() {
        reviewSoon();
    }

    /** As an event of its own, so that a review never starts inside another, and a burst of news needs just one. */
    private void reviewSoon() {
        if (!reviewDue) {
            reviewDue = true;
            core.loop().execute(() -> {
                reviewDue = false;
                if (!stopped && core.isOpen()) {
                    blocked.and(member.callbacks().overdue());
                    if (members != null && own != null) {
                        review(members, own);
                    }
                    publish();
                }
            });
        }
    }

    private void review(MemberList known, MemberList.Entry me) {
        if (seniority == Phase.READY && known.isActive(me)) {
            seniority = Phase.ACTIVE;
            node.countAsActive();
        }
        // Just after a resume the list still shows this member as draining, and gives it no quota to go by.
        boolean takingPart = !draining && me.record().phase() != Phase.DRAINING;
        BitSet declined = known.declined();
        declined.or(ownDeclines());
        if (takingPart) {
            int excess = holdings.countBut(declined) - known.mostToKeep(me);
            covered = known.isAskedToGiveBack(me) ? 0 : Math.min(covered, Math.max(0, excess));
            holdings.giveUp(excess - covered, declined);
        }
        if (!freeShards.isUsable()) {
            freeShards.refresh();
            return;
        }
        if (takingPart) {
            takeFreeShards(known, me, declined);
        }
        member.status().show(known, me, freeShards.free().cardinality());
        onJoined.run();
    }

    private void takeFreeShards(MemberList known, MemberList.Entry me, BitSet declined) {
        int wanted = Math.max(0, known.mostToTake(me) - holdings.countBut(declined));
        BitSet free = freeShards.free();
        int room = holdings.room();
        if (room == 0 || (wanted == 0 && declined.isEmpty() && !freeShards.anyOverdue())) {
            return;
        }
        int[] choices = free.stream()
                .filter(shard -> !holdings.has(shard) && !member.declines().isPaused(shard))
                .toArray();
        int first = choices.length == 0 ? 0 : known.firstChoice(me, choices, wanted);
        for (int i = 0; i < choices.length && room > 0; i++) {
            int shard = choices[(first + i) % choices.length];
            boolean overdue = freeShards.isOverdue(shard) && !known.isAskedToGiveBack(me);
            boolean borrowing = declined.get(shard);
            boolean due = borrowing ? known.isTakerOf(shard, me) : wanted > 0;
            if ((due || overdue) && tryFor(shard, borrowing)) {
                room--;
                if (!borrowing && due) {
                    wanted--;
                } else if (!borrowing) {
                    covered++;
                }
            }
        }
        if (room > 0
                && (wanted > 0
                        || declined.stream().anyMatch(shard -> !holdings.has(shard) && known.isTakerOf(shard, me)))) {
            freeShards.refresh();
        }
        free.andNot(declined);
        if (wanted > 0 && free.isEmpty() && freeShards.isCurrent()) {
            askedUpTo = Math.max(askedUpTo, known.unaskedCovering());
        }
    }

    /** A shard's task never runs twice at once in one member, even if the earlier one has lost its grant. */
    private boolean tryFor(int shard, boolean declined) {
        if (!member.callbacks().isBusyWith(shard)) {
            holdings.take(shard, declined);
            return true;
        }
        if (member.callbacks().overdue().get(shard)) {
            blocked.set(shard);
        }
        return false;
    }

    private BitSet ownDeclines() {
        BitSet declined = member.declines().declined();
        declined.or(blocked);
        return declined;
    }

    private void publish() {
        BitSet declined = ownDeclines();
        member.status().showDeclined(declined);
        node.publish(draining ? Phase.DRAINING : seniority, declined, covered > 0, askedUpTo);
    }
}
