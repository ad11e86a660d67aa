package dev.baton.election;

import dev.baton.session.internal.runtime.Text;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** An observer's answer to "who is master?": a {@link Master}, none, or not known. It is no right to act. Immutable. */
public final class MasterView {
    static final MasterView NONE = new MasterView(true, null);
    static final MasterView NOT_KNOWN = new MasterView(false, null);

    private final boolean known;
    private final @Nullable Master master;

    private MasterView(boolean known, @Nullable Master master) {
        this.known = known;
        this.master = master;
    }

    static MasterView of(Master master) {
        return new MasterView(true, master);
    }

    /** False until the first read, while cut off or closed, and while the master node cannot be read. */
    public boolean isKnown() {
        return known;
    }

    /** Whether it is known that there is no master. */
    public boolean isVacant() {
        return known && master == null;
    }

    /** Empty if there is none, and also if it is not known. */
    public Optional<Master> master() {
        return Optional.ofNullable(master);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof MasterView view && known == view.known && Objects.equals(master, view.master);
    }

    @Override
    public int hashCode() {
        return Objects.hash(known, master);
    }

    @Override
    public String toString() {
        if (master == null) {
            return known ? "none" : "not known";
        }
        return Text.quote(master.id()) + " (token " + master.token() + ")";
    }
}
