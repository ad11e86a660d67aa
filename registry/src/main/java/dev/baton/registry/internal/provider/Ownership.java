package dev.baton.registry.internal.provider;

import static java.util.Objects.requireNonNull;

import dev.baton.registry.internal.model.Instance;
import dev.baton.registry.internal.model.InstanceJson;
import dev.baton.registry.internal.model.RegistryOptions;
import dev.baton.session.internal.wire.Op;
import dev.baton.session.internal.wire.Paths;
import dev.baton.session.internal.wire.Request;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * A provider's identity and rank, and the transactions that make an instance node its own or give it up.
 *
 * <p>Of two providers with one instance id, the one that registered later ranks higher. The owner shows itself by a
 * companion: an ephemeral node whose name holds its rank, its identity and its session. Every write to the instance
 * node also checks or makes that companion, so it fails once a successor has taken over. No I/O. On the loop.
 */
final class Ownership {
    private final RegistryOptions options;
    final String path;
    final String folder;
    private String owner = "";
    private long since;
    /** The node's version after this provider's last write. Any other means an edit by hand or a lost write. */
    private int writtenVersion = -1;

    Ownership(RegistryOptions options, Instance.Key key, long since) {
        this.options = options;
        this.path = options.instancePath(key);
        this.folder = options.ownerPath(key);
        this.since = since;
    }

    void identifyAs(String uniqueId) {
        owner = uniqueId;
    }

    void rankAs(Ownership other) {
        since = other.since;
    }

    /** What this provider may add to a session's ephemeral nodes, with the longest session id. */
    List<String> ephemeralPaths() {
        String companion = Paths.child(folder, companion(-1));
        return options.mode().isEphemeral() ? List.of(companion, path) : List.of(companion);
    }

    /** Makes the next write touch the node even if it is as wanted. */
    void renew() {
        writtenVersion = -1;
    }

    /** Whether this provider wrote the node, on any session. An edit by hand does not disown this session's own. */
    boolean ownsNode(ObservedNodes seen, long session) {
        Request.Node node = seen.node();
        return node != null
                && (seen.stamp().owner().equals(owner)
                        || (seen.isHeldBy(companion(session)) && node.stat().getEphemeralOwner() == session));
    }

    boolean hasLeftTrace(ObservedNodes seen, long session) {
        return ownsNode(seen, session) || seen.hasCompanionOf(owner);
    }

    /** Whether a later provider has the id. An equal rank loses to a live rival, or the two would take turns for ever. */
    boolean isOutranked(ObservedNodes seen, long session) {
        return seen.latestRival(owner) >= since
                || (!ownsNode(seen, session)
                        && (seen.stamp().since() > since || seen.stamp().newerFormat()));
    }

    /** Ranks after whoever was seen, whatever the clocks say. */
    void outrank(ObservedNodes seen) {
        since = Math.max(since, Math.max(seen.latestRival(owner), seen.stamp().since()) + 1);
    }

    /** Whether the node is there, is this provider's and lasts as long as it should. */
    boolean isInPlace(ObservedNodes seen, long session) {
        return ownsNode(seen, session)
                && requireNonNull(seen.node()).stat().getEphemeralOwner()
                        == (options.mode().isEphemeral() ? session : 0);
    }

    /**
     * A write can apply late, from a session that has been given up, after this provider has left. So a node that would
     * outlast that session is written only by a transaction that needs something which leaving deletes: this provider's
     * companion, or else a bid placed beforehand.
     */
    boolean needsBid(ObservedNodes seen) {
        return !options.mode().isEphemeral() && seen.marksOf(owner).isEmpty();
    }

    List<Op> toBid(ObservedNodes seen, long session) {
        return seen.place(ObservedNodes.bid(owner, session));
    }

    /** Removes a bid after the write that it prepared was refused. */
    Op toAbandon(long session) {
        return Op.delete(Paths.child(folder, ObservedNodes.bid(owner, session)));
    }

    /** The transaction that stores the intent, which the caller must send; or nothing if it is stored. */
    List<Op> toStore(Instance intent, ObservedNodes seen, long session) {
        Request.Node node = seen.node();

        byte[] data = InstanceJson.write(intent, owner, since, options);
        List<Op> ops = new ArrayList<>(seen.makeSoleCompanion(companion(session)));
        if (node == null || !isInPlace(seen, session)) {
            if (node != null) {
                ops.add(Op.delete(path, node.stat().getVersion()));
            }
            ops.add(new Op.Create(path, data, options.mode(), options.ttlMillis()));
            writtenVersion = 0;
        } else if (node.stat().getVersion() != writtenVersion || !Arrays.equals(node.data(), data)) {
            ops.add(Op.setData(path, data, node.stat().getVersion()));
            if (options.mode().isEphemeral()) {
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
    List<Op> toLeave(ObservedNodes seen, long session) {
        // A successor's companion outweighs the record, which someone may have written back by hand.
        if (!ownsNode(seen, session) || seen.latestRival(owner) >= since) {
            return seen.deletes(seen.marksOf(owner));
        }
        List<Op> ops = new ArrayList<>(seen.vacate());
        ops.addAll(ObservedNodes.withdrawal(path, requireNonNull(seen.node()).stat()));
        return ops;
    }

    /** With the session in the name, a companion left by a session that was given up is never taken for the current one. */
    private String companion(long session) {
        return since + "_" + owner + "_" + Long.toHexString(session);
    }
}
