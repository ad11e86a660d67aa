package dev.baton.testkit.recipes;

import static java.util.Objects.requireNonNull;

import dev.baton.session.InvalidInputException;
import dev.baton.shards.Shard;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A shard with no server behind it. Each {@code with} method makes a new one that is owned. Thread-safe. */
public final class FakeShard extends FakeGrant implements Shard {
    private final int index;
    private volatile @Nullable String checkpoint;
    private volatile boolean givenUp;

    private FakeShard(int index, long token, @Nullable String checkpoint) {
        super(token);
        this.index = index;
        this.checkpoint = checkpoint;
    }

    /** A shard with token 1 and no checkpoint. */
    public static FakeShard at(int index) {
        if (index < 0) {
            throw new InvalidInputException("A shard's index counts from 0, unlike " + index);
        }
        return new FakeShard(index, 1, null);
    }

    public FakeShard withToken(long token) {
        return new FakeShard(index, token, checkpoint);
    }

    /** As an earlier owner left it. */
    public FakeShard withCheckpoint(String checkpoint) {
        return new FakeShard(index, token(), requireNonNull(checkpoint, "checkpoint"));
    }

    /** Begins a hand-over: it is no longer owned, but stays valid and takes a checkpoint. It interrupts nobody. */
    public void giveUp() {
        givenUp = true;
    }

    @Override
    boolean mayGoOn() {
        return isOwned();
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
    public void saveCheckpoint(String checkpoint, Duration timeout) {
        checkValid();
        this.checkpoint = requireNonNull(checkpoint, "checkpoint");
    }
}
