package dev.baton.election.internal;

import dev.baton.election.Candidate;
import dev.baton.session.IncompatibleException;
import dev.baton.session.internal.client.BlockingClient;
import dev.baton.session.internal.recipe.ExclusiveNode;
import dev.baton.session.internal.recipe.StoredFormat;
import dev.baton.session.internal.wire.Op;
import dev.baton.session.internal.wire.Request;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/** The nodes of one election. */
public record ElectionNodes(String path) {
    private static final StoredFormat EPOCH = new StoredFormat("election", 1);
    private static final String CLAIMED = "claimed";
    private static final String RELEASED = "released";
    private static final int UUID_LENGTH = 36;
    private static final Pattern CANDIDATE = Pattern.compile("[0-9a-f-]{36}--?\\d{9,10}");

    /** Any total order would do, so sequence numbers that have run out do no harm. */
    private static final Comparator<String> ARRIVAL = Comparator.<String, String>comparing(
                    name -> name.substring(UUID_LENGTH))
            .thenComparing(Comparator.naturalOrder());

    public String master() {
        return path + "/master";
    }

    String epoch() {
        return path + "/epoch";
    }

    ExclusiveNode masterNode(CandidateNode place, ExclusiveNode.Listener listener) {
        var nodes = new ExclusiveNode.Nodes(master(), epoch(), companion(place.record));
        byte[] claimed =
                place.latchNode().map(node -> EPOCH.wrap(CLAIMED + "\n" + node)).orElseGet(ElectionNodes::claimedEpoch);
        return new ExclusiveNode(place.session, nodes, place.record.toBytes(), claimed, listener);
    }

    String companion(CandidateRecord record) {
        return epoch() + "/" + record.nonce();
    }

    String candidates() {
        return path + "/candidates";
    }

    String candidate(String name) {
        return candidates() + "/" + name;
    }

    public static byte[] claimedEpoch() {
        return EPOCH.wrap(CLAIMED);
    }

    static byte[] releasedEpoch() {
        return EPOCH.wrap(RELEASED);
    }

    /** Whether the last master stepped down cleanly. Throws {@link IncompatibleException} for a foreign record. */
    boolean isReleased(Request.Node epoch) {
        return EPOCH.unwrapText(epoch(), epoch.data()).equals(RELEASED);
    }

    /** The path that the last winner gave as its place in a latch. */
    Optional<String> latchNodeIn(Request.Node epoch) {
        return Optional.of(epoch.data()).filter(EPOCH::matches).stream()
                .flatMap(data -> EPOCH.unwrapText(epoch(), data).lines().skip(1))
                .findFirst();
    }

    /** Throws {@link IncompatibleException} for a master node that no session's end would remove. */
    public void checkEphemeral(Request.Node master) {
        if (master.stat().getEphemeralOwner() == 0) {
            throw new IncompatibleException(master() + " is not ephemeral, so no candidate made it; delete it");
        }
    }

    /** The children that are candidates, oldest first. */
    public static List<String> inOrder(List<String> children) {
        return children.stream()
                .filter(name -> CANDIDATE.matcher(name).matches())
                .sorted(ARRIVAL)
                .toList();
    }

    /** There is no epoch until somebody has won, which candidates behind a latch may not do for long. */
    public boolean exists(BlockingClient client) throws InterruptedException {
        Optional<Request.Node> epoch = client.synced().read(new Request.GetData(epoch(), false));
        return epoch.isPresent()
                ? EPOCH.matches(epoch.get().data())
                : !listCandidates(client).isEmpty();
    }

    public List<Candidate> listCandidates(BlockingClient client) throws InterruptedException {
        List<String> paths = inOrder(client.synced().children(candidates())).stream()
                .map(this::candidate)
                .toList();
        byte[] masterRecord = client.read(new Request.GetData(master(), false))
                .map(Request.Node::data)
                .orElse(Op.NO_DATA);
        List<Candidate> found = new ArrayList<>();
        client.nodes(paths).forEach((nodePath, node) -> {
            if (CandidateRecord.isRecord(node.data())) {
                found.add(CandidateRecord.parse(nodePath, node.data())
                        .asCandidate(node.stat(), Arrays.equals(node.data(), masterRecord)));
            }
        });
        return List.copyOf(found);
    }
}
