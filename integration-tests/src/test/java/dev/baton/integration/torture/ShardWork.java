package dev.baton.integration.torture;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.baton.integration.torture.Event.Checkpoint;
import dev.baton.integration.torture.Event.Held;
import dev.baton.integration.torture.Event.Owned;
import dev.baton.session.DeadlineExceededException;
import dev.baton.session.GrantLostException;
import dev.baton.session.OutcomeUnknownException;
import dev.baton.shards.Shard;
import dev.baton.shards.ShardGroup;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;

/** A member that counts in each owned shard's checkpoint, and now and then drains so that shards keep moving. */
final class ShardWork implements Work {
    static final String RECIPE = "shards";
    static final int COUNT = 6;

    private static final long SAMPLE_EVERY = MILLISECONDS.toNanos(25);
    private static final int SAMPLES_PER_RECORD = 10;

    private final Context context;
    private final ShardGroup group;

    ShardWork(Context context) {
        this.context = context;
        this.group = ShardGroup.builder(context.session(), context.path(RECIPE), COUNT)
                .rebalanceDelay(Duration.ofMillis(500))
                .runWhileOwner(this::own)
                .join();
    }

    private void own(Shard shard) {
        long value = shard.checkpoint().map(Long::parseLong).orElse(0L);
        context.journal().add(new Checkpoint(shard.index(), shard.token(), value, false));
        value = save(shard, value + 1);
        long from = System.nanoTime();
        int samples = 0;
        for (long now = from; shard.isValid(); now = System.nanoTime()) {
            boolean last = Thread.currentThread().isInterrupted();
            if (last || samples++ % SAMPLES_PER_RECORD == 0) {
                context.journal()
                        .add(new Held(
                                context.process(),
                                "shard-" + shard.index(),
                                1,
                                1,
                                shard.token(),
                                from,
                                from,
                                from,
                                now));
            }
            if (last) {
                break;
            }
            LockSupport.parkNanos(SAMPLE_EVERY);
        }
        save(shard, value + 1);
    }

    /** It never asks whether the grant is valid: refusing is the fence's job. */
    private long save(Shard shard, long value) {
        try {
            shard.saveCheckpoint(Long.toString(value), context.timeout());
            context.journal().add(new Checkpoint(shard.index(), shard.token(), value, true));
        } catch (GrantLostException | DeadlineExceededException | OutcomeUnknownException e) {
            // The next owner may then start from either value.
        }
        return value;
    }

    @Override
    public boolean step() throws Exception {
        group.awaitJoined(context.timeout());
        if (context.oneIn(10)) {
            group.drain();
            context.rest(500);
            group.resume();
        }
        return true;
    }

    Event reading() {
        return new Owned(
                context.process(), group.owned().stream().map(Shard::index).toList());
    }

    void close() {
        group.close();
    }
}
