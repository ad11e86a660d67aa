package dev.baton.session.internal.line;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.baton.session.Participant;
import dev.baton.session.internal.client.BlockingClient;
import dev.baton.session.internal.recipe.LongHold;
import dev.baton.session.internal.recipe.ReleaseRequest;
import dev.baton.session.internal.wire.Paths;
import dev.baton.session.internal.wire.Request;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.zookeeper.data.Stat;

/** Lists a line for people to look at. */
public final class LineListing {
    private LineListing() {}

    /**
     * The implementation of {@link Participant}.
     *
     * @param isBatons false for a node of Curator or kazoo
     */
    public record Entry(
            String path,
            String label,
            long token,
            boolean isHolder,
            boolean isShared,
            Instant joinedAt,
            Optional<Instant> heldSince,
            long sessionId,
            boolean isBatons,
            ReleaseRequest request)
            implements Participant {
        public static Entry of(String path, Request.Node node, boolean isHolder, boolean isShared) {
            byte[] data = ReleaseRequest.ownData(node);
            // Curator stores an address and kazoo an identifier, with no header.
            boolean isBatons = Contender.FORMAT.matches(data);
            String label = isBatons ? Contender.FORMAT.unwrapText(path, data) : new String(data, UTF_8);
            Stat stat = node.stat();
            Instant joinedAt = Instant.ofEpochMilli(stat.getCtime());
            // A node outside the line, as for permits, is made with its grant.
            ContenderName name = ContenderName.parse(Paths.name(path));
            Optional<Instant> start = name == null || name.sequence() == 0
                    ? Optional.of(joinedAt)
                    : LongHold.startOf(node).filter(dated -> isBatons);
            return new Entry(
                    path,
                    label,
                    stat.getCzxid(),
                    isHolder,
                    isShared,
                    joinedAt,
                    isHolder ? start : Optional.empty(),
                    stat.getEphemeralOwner(),
                    isBatons,
                    ReleaseRequest.in(node));
        }
    }

    /** The contenders at the path, first to last. */
    public static List<ContenderName> names(BlockingClient client, String path) throws InterruptedException {
        return inOrder(client.children(path));
    }

    private static List<ContenderName> inOrder(List<String> children) {
        List<ContenderName> names = ContenderName.parseAll(children);
        // A downgraded reader shares its writer's number, and stands behind it.
        names.sort(Comparator.comparingInt(ContenderName::sequence)
                .thenComparing(name -> name.role().isShared()));
        return names;
    }

    /** The first contenders at the path, up to a limit. */
    public static List<Participant> list(BlockingClient client, String path, int limit) throws InterruptedException {
        return list(client, path, client.children(path), limit);
    }

    /** The same, for a path whose children have been listed already. */
    public static List<Participant> list(BlockingClient client, String path, List<String> children, int limit)
            throws InterruptedException {
        List<ContenderName> names = inOrder(children).stream().limit(limit).toList();
        Map<String, Request.Node> nodes = client.nodes(
                names.stream().map(name -> Paths.child(path, name.name())).toList());
        List<Participant> participants = new ArrayList<>();
        boolean onlyReadersSoFar = true;
        for (ContenderName name : names) {
            String nodePath = Paths.child(path, name.name());
            Request.Node node = nodes.get(nodePath);
            if (node != null) {
                boolean shared = name.role().isShared();
                onlyReadersSoFar &= shared;
                participants.add(Entry.of(
                        nodePath,
                        node,
                        participants.isEmpty() || onlyReadersSoFar,
                        shared || name.role() == Role.GATE));
            }
        }
        return List.copyOf(participants);
    }
}
