package dev.baton.registry;

import dev.baton.session.InvalidInputException;
import dev.baton.session.internal.runtime.Text;
import java.time.Duration;
import org.apache.zookeeper.CreateMode;

/** How long a registration outlasts a provider that stops without closing it. While it does, readers cannot tell it from a live one. Immutable. */
public final class Lifetime {
    private static final Lifetime SESSION = new Lifetime(CreateMode.EPHEMERAL, -1);
    private static final Lifetime PERMANENT = new Lifetime(CreateMode.PERSISTENT, -1);
    private static final Duration SHORTEST_TTL = Duration.ofSeconds(1);
    private static final Duration LONGEST_TTL = Duration.ofDays(365);

    final CreateMode mode;
    final long ttlMillis;

    private Lifetime(CreateMode mode, long ttlMillis) {
        this.mode = mode;
        this.ttlMillis = ttlMillis;
    }

    /** Until the provider's session ends. */
    public static Lifetime session() {
        return SESSION;
    }

    /** Until someone removes it. */
    public static Lifetime permanent() {
        return PERMANENT;
    }

    /**
     * Until it has not been renewed for this long (1 second to 365 days), and the server's next sweep. The provider
     * renews it three times in each period. The servers need {@code zookeeper.extendedTypesEnabled=true}.
     */
    public static Lifetime ttl(Duration ttl) {
        if (ttl.compareTo(SHORTEST_TTL) < 0 || ttl.compareTo(LONGEST_TTL) > 0) {
            throw new InvalidInputException("The TTL must be from 1 second to 365 days, not " + Text.of(ttl));
        }
        return new Lifetime(CreateMode.PERSISTENT_WITH_TTL, ttl.toMillis());
    }

    @Override
    public String toString() {
        return mode.isTTL()
                ? "TTL " + Text.of(Duration.ofMillis(ttlMillis))
                : mode.isEphemeral() ? "session" : "permanent";
    }
}
