package dev.baton.registry;

import static java.util.Objects.requireNonNull;

import dev.baton.session.internal.wire.Op;
import dev.baton.session.internal.wire.Paths;
import dev.baton.session.internal.wire.Request;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Who a provider is and how it ranks, and from that the write that a sighting calls for. No I/O. On the loop. */
final class Claim {
    private final Options options;
    private final String path;
    private final String folder;
    private String owner = "";
    private long since;
    /** Any other version means an edit by hand or a lost write, so the node is written again. */
    private int writtenVersion = -1;

    Claim(Options options, Instance.Key key, long since) {
        this.options = options;
        this.path = options.instancePath(key);
        this.folder = options.ownerPath(key);
        this.since = since;
    }

    String path() {
        return path;
    }

    String folder() {
        return folder;
    }

    void name(String uniqueId) {
        owner = uniqueId;
    }

    void rankAs(Claim other) {
        since = other.since;
    }

    /** What this claim may add to a session's ephemeral nodes, with the longest session id. */
    List<String> ephemeralPaths() {
        String companion = Paths.child(folder, companion(-1));
        return options.lifetime().mode().isEphemeral() ? List.of(companion, path) : List.of(companion);
    }

    /** Makes the next write touch the node even if it is as wanted. */
    void renew() {
        writtenVersion = -1;
    }

    /** Whether this provider wrote the node, on any session. An edit by hand does not disown this session's own. */
    boolean ownsNode(Sighting seen, long session) {
        Request.Node node = seen.node();
        return node != null
                && (seen.stamp().owner().equals(owner)
                        || (seen.isHeldBy(companion(session)) && node.stat().getEphemeralOwner() == session));
    }

    boolean hasLeftTrace(Sighting seen, long session) {
        return ownsNode(seen, session) || seen.hasCompanionOf(owner);
    }

    /** A tie with a live provider counts, or the two would take turns for ever. A tie with a mere record does not. */
    boolean isOutranked(Sighting seen, long session) {
        return seen.latestRival(owner) >= since
                || (!ownsNode(seen, session)
                        && (seen.stamp().since() > since || seen.stamp().newerFormat()));
    }

    /** Ranks after whoever was seen, whatever the clocks say. */
    void outrank(Sighting seen) {
        since = Math.max(since, Math.max(seen.latestRival(owner), seen.stamp().since()) + 1);
    }

    /** Whether the node is there, is this provider's and lasts as long as it should. */
    boolean stands(Sighting seen, long session) {
        return ownsNode(seen, session)
                && requireNonNull(seen.node()).stat().getEphemeralOwner()
                        == (options.lifetime().mode().isEphemeral() ? session : 0);
    }

    /**
     * A write can apply late, from a session that has been given up, after this provider has left. So a node that would
     * outlast that session is written only by a transaction that needs something which leaving deletes: this provider's
     * companion, or else a bid placed beforehand.
     */
    boolean needsBid(Sighting seen) {
        return !options.lifetime().mode().isEphemeral() && seen.marksOf(owner).isEmpty();
    }

    List<Op> toBid(Sighting seen, long session) {
        return seen.place(Sighting.bid(owner, session));
    }

    /** Removes a bid whose claim was then refused. */
    Op toAbandon(long session) {
        return Op.delete(Paths.child(folder, Sighting.bid(owner, session)));
    }

    /** The transaction that stores the intent, which the caller must send; or nothing if it is stored. */
    List<Op> toStore(Instance intent, Sighting seen, long session) {
        Request.Node node = seen.node();
        Lifetime lifetime = options.lifetime();
        byte[] data = InstanceJson.write(intent, owner, since, options);
        List<Op> ops = new ArrayList<>(seen.claim(companion(session)));
        if (node == null || !stands(seen, session)) {
            if (node != null) {
                ops.add(Op.delete(path, node.stat().getVersion()));
            }
            ops.add(new Op.Create(path, data, lifetime.mode(), lifetime.ttlMillis()));
            writtenVersion = 0;
        } else if (node.stat().getVersion() != writtenVersion || !Arrays.equals(node.data(), data)) {
            ops.add(Op.setData(path, data, node.stat().getVersion()));
            if (lifetime.mode().isEphemeral()) {
                // Tells readers that are cut off which services to read again.
                ops.add(Op.setData(Paths.parent(path), Op.NO_DATA, Op.ANY_VERSION));
            }
            writtenVersion = node.stat().getVersion() + 1;
        } else if (!seen.isHeldBy(companion(session))) {
            ops.add(Op.check(path, writtenVersion));
        } else {
            return List.of();
        }
        return ops;
    }

    /** The transaction that removes what is this provider's, or nothing if none of it is left. */
    List<Op> toLeave(Sighting seen, long session) {
        // A successor's companion outweighs the record, which someone may have written back by hand.
        if (!ownsNode(seen, session) || seen.latestRival(owner) >= since) {
            return seen.deletes(seen.marksOf(owner));
        }
        List<Op> ops = new ArrayList<>(seen.vacate());
        ops.addAll(Sighting.withdrawal(path, requireNonNull(seen.node()).stat()));
        return ops;
    }

    /** With the session in the name, a ghost session's companion is never taken for the live one's. */
    private String companion(long session) {
        return since + "_" + owner + "_" + Long.toHexString(session);
    }
}
