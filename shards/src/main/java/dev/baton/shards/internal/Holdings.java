package dev.baton.shards.internal;

import static java.util.Objects.requireNonNull;

import dev.baton.session.EndReason;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/** The shards that one member is taking, owns or is giving up on one session. */
final class Holdings implements ShardOwnership.Listener {
    /** Enough to keep the connection busy, and few enough that a member notices when others have joined. */
    private static final int TRIES_AT_ONCE = 32;

    private final Member member;
    private final MemberNode node;
    private final FreeShards freeShards;
    private final Runnable onChange;

    /** Oldest first. */
    private final Map<Integer, ShardOwnership> all = new LinkedHashMap<>();

    /** Those that are not being given up. */
    private final BitSet kept = new BitSet();

    /** Those whose grant has yet to begin. */
    private final BitSet taking = new BitSet();

    /** Those that were taken because another member declined them. */
    private final BitSet borrowed = new BitSet();

    private CompletableFuture<Void> emptied = CompletableFuture.completedFuture(null);

    Holdings(Member member, MemberNode node, FreeShards freeShards, Runnable onChange) {
        this.member = member;
        this.node = node;
        this.freeShards = freeShards;
        this.onChange = onChange;
    }

    boolean has(int shard) {
        return all.containsKey(shard);
    }

    /** How many are being taken or owned, leaving these out. */
    int countBut(BitSet uncounted) {
        BitSet counted = (BitSet) kept.clone();
        counted.andNot(uncounted);
        return counted.cardinality();
    }

    /** How many more tries may start now. */
    int room() {
        return TRIES_AT_ONCE - taking.cardinality();
    }

    void take(int shard, boolean declined) {
        ShardOwnership ownership = new ShardOwnership(member, node, shard, this);
        all.put(shard, ownership);
        kept.set(shard);
        taking.set(shard);
        borrowed.set(shard, declined);
        ownership.start();
    }

    /** Gives up so many, but none of the uncounted: first those not yet begun, then the borrowed, then the newest. */
    void giveUp(int howMany, BitSet uncounted) {
        if (howMany <= 0) {
            return;
        }
        List<Integer> shards = new ArrayList<>(all.keySet());
        shards.removeIf(shard -> !kept.get(shard) || uncounted.get(shard));
        Collections.reverse(shards);
        shards.sort(Comparator.comparingInt(shard -> taking.get(shard) ? 0 : borrowed.get(shard) ? 1 : 2));
        shards.subList(0, howMany)
                .forEach(shard -> requireNonNull(all.get(shard)).giveUp());
    }

    /** Completes when all their nodes are gone, or on {@link #stopWaiting}. */
    CompletableFuture<Void> giveUpAll() {
        if (emptied.isDone() && !all.isEmpty()) {
            emptied = new CompletableFuture<>();
        }
        List.copyOf(all.values()).forEach(ShardOwnership::giveUp);
        return emptied;
    }

    void stopWaiting() {
        emptied.complete(null);
    }

    void endGrants(EndReason reason) {
        List.copyOf(all.values()).forEach(ownership -> ownership.endGrant(reason));
    }

    @Override
    public void began(int shard) {
        taking.clear(shard);
        freeShards.taken(shard);
        onChange.run();
    }

    @Override
    public void beaten() {
        freeShards.distrust();
    }

    @Override
    public void leaving(int shard) {
        kept.clear(shard);
        taking.clear(shard);
        onChange.run();
    }

    @Override
    public void gone(int shard) {
        all.remove(shard);
        onChange.run();
        if (all.isEmpty()) {
            emptied.complete(null);
        }
    }
}
