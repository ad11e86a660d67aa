package dev.baton.queues;

import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** What {@link WorkQueue#putIfAbsent} did. Immutable, and equal to a result that says the same. */
public final class PutResult {
    private final String id;
    private final boolean repeat;

    public PutResult(String id, boolean repeat) {
        this.id = Objects.requireNonNull(id, "id");
        this.repeat = repeat;
    }

    /** The item's id, or for a repeat the first item's. */
    public String id() {
        return id;
    }

    /** Whether the de-duplication id was taken, so that nothing was stored. */
    public boolean isRepeat() {
        return repeat;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof PutResult that && id.equals(that.id) && repeat == that.repeat;
    }

    @Override
    public int hashCode() {
        return Objects.hash(id, repeat);
    }

    @Override
    public String toString() {
        return "PutResult[" + id + (repeat ? ", a repeat]" : "]");
    }
}
