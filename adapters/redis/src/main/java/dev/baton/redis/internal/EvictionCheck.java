package dev.baton.redis.internal;

import dev.baton.session.IncompatibleException;
import java.util.HashSet;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Holds the server's {@code maxmemory-policy} against what one queue needs, and logs each finding once. Used on the loop. */
final class EvictionCheck {
    private static final Logger LOG = LoggerFactory.getLogger(EvictionCheck.class);

    private final String path;
    private final Set<String> logged = new HashSet<>();

    EvictionCheck(String path) {
        this.path = path;
    }

    /**
     * Throws if Redis could evict a put's item. A {@code volatile-} policy spares items, since only keys that expire can go.
     *
     * @param policy empty if Redis evicts nothing, or will not say
     */
    void check(String policy) {
        if (policy.isEmpty()) {
            return;
        }
        boolean sparesItems = policy.startsWith("volatile-");
        String finding = "Redis has maxmemory-policy " + policy + ", so at its maxmemory it could drop "
                + (sparesItems ? "dead letters and receipts of puts" : "the items") + " of " + path
                + "; set the policy to noeviction";
        if (logged.add(policy)) {
            LOG.error("{}", finding);
        }
        if (!sparesItems) {
            throw new IncompatibleException(finding);
        }
    }
}
