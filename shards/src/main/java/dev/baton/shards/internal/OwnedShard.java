package dev.baton.shards.internal;

import dev.baton.session.ClosedException;
import dev.baton.session.DeadlineExceededException;
import dev.baton.session.GrantLostException;
import dev.baton.session.OutcomeUnknownException;
import dev.baton.session.WriteConflictException;
import dev.baton.session.Writes;
import dev.baton.session.internal.recipe.ForwardingGrant;
import dev.baton.session.internal.recipe.LeasedGrant;
import dev.baton.session.internal.recipe.Names;
import dev.baton.session.internal.recipe.Options;
import dev.baton.session.internal.runtime.Deadline;
import dev.baton.session.internal.wire.Op;
import dev.baton.shards.Shard;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A shard's grant as users see it. Thread-safe. */
final class OwnedShard extends ForwardingGrant implements Shard {
    private final LeasedGrant grant;
    private final GroupNodes nodes;
    private final int index;
    private volatile @Nullable String checkpoint;
    private volatile boolean givenUp;

    OwnedShard(LeasedGrant grant, GroupNodes nodes, int index, @Nullable String checkpoint) {
        super(grant);
        this.grant = grant;
        this.nodes = nodes;
        this.index = index;
        this.checkpoint = checkpoint;
    }

    LeasedGrant grant() {
        return grant;
    }

    void markGivenUp() {
        givenUp = true;
    }

    @Override
    public int index() {
        return index;
    }

    @Override
    public boolean isOwned() {
        return !givenUp && isValid();
    }

    @Override
    public Optional<String> checkpoint() {
        return Optional.ofNullable(checkpoint);
    }

    @Override
    public void saveCheckpoint(String text, Duration timeout) {
        Deadline deadline = Deadline.after(timeout);
        byte[] record = GroupNodes.checkpointRecord(
                Options.text("checkpoint", Names.wellFormed("checkpoint", text), GroupNodes.CHECKPOINT_BYTES));
        String path = nodes.checkpoint(index);
        // The first finds the node, the second only its folder, and the third neither.
        List<Writes> ways = List.of(
                Writes.transaction().setData(path, record),
                Writes.transaction().create(path, record),
                Writes.transaction().create(nodes.checkpoints(), Op.NO_DATA).create(path, record));
        int way = checkpoint == null ? 1 : 0;
        boolean interrupted = Thread.interrupted();
        boolean inDoubt = false;
        try {
            do {
                try {
                    write(ways.get(way), Duration.ofNanos(deadline.nanosLeft()));
                    checkpoint = text;
                    return;
                } catch (WriteConflictException e) {
                    way = (way + 1) % ways.size();
                } catch (InterruptedException e) {
                    interrupted = true;
                    inDoubt = true;
                } catch (OutcomeUnknownException e) {
                    inDoubt = true;
                } catch (DeadlineExceededException e) {
                    break;
                } catch (GrantLostException | ClosedException e) {
                    if (!inDoubt) {
                        throw e;
                    }
                    break;
                }
            } while (deadline.nanosLeft() > 0);
        } finally {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
        String what = "The checkpoint of shard " + index + " of " + nodes.path();
        throw inDoubt
                ? new OutcomeUnknownException(what + " was sent, but ZooKeeper has not confirmed it")
                : new DeadlineExceededException(what + " did not get through to ZooKeeper within " + deadline);
    }
}
