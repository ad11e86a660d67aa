package dev.baton.registry;

import dev.baton.registry.internal.model.DeltaJson;
import dev.baton.session.IncompatibleException;
import dev.baton.session.InvalidInputException;
import dev.baton.session.internal.runtime.Text;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What takes a copy of a table from one cursor to the next, or a full snapshot. The changes, the cursor and the digest
 * come from one moment of the table. Immutable.
 */
public final class RouteDelta {
    final @Nullable String since;
    private final String cursor;
    private final String digest;
    private final List<InstanceChange> changes;

    RouteDelta(@Nullable String since, String cursor, String digest, List<InstanceChange> changes) {
        this.since = since;
        this.cursor = cursor;
        this.digest = digest;
        this.changes = List.copyOf(changes);
    }

    /**
     * Reads what {@link #toJson()} wrote.
     *
     * @throws InvalidInputException if the text is not a delta
     * @throws IncompatibleException if it is in a newer format
     */
    public static RouteDelta fromJson(String json) {
        return DeltaJson.read(PackageAccess.API, json);
    }

    /** Whether the changes register every instance of the table, and replace whatever the receiver has. */
    public boolean isFullSnapshot() {
        return since == null;
    }

    /** At most one for each instance. Immutable. */
    public List<InstanceChange> changes() {
        return changes;
    }

    /** What to ask with next: opaque text that needs no escaping in a URL. */
    public String cursor() {
        return cursor;
    }

    /** The {@link Routes#digest()} of the whole table after these changes. */
    public String digest() {
        return digest;
    }

    /** The form for clients in any language. It leaves out access tokens. */
    public String toJson() {
        return DeltaJson.write(PackageAccess.API, this, since);
    }

    @Override
    public String toString() {
        return Text.printable((since == null ? "Snapshot at " : "Delta to ") + cursor) + ": " + changes;
    }
}
