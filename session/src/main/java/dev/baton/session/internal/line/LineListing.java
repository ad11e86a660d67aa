package dev.baton.session.internal.line;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.baton.session.Participant;
import dev.baton.session.internal.client.BlockingClient;
import dev.baton.session.internal.wire.Paths;
import dev.baton.session.internal.wire.Request;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import org.apache.zookeeper.data.Stat;

/** Lists a line for people to look at. */
public final class LineListing {
    private LineListing() {}

    /** The implementation of {@link Participant}. */
    public record Entry(String label, long token, boolean isHolder, boolean isShared, Instant joinedAt, long sessionId)
            implements Participant {
        public static Entry of(String path, Request.Node node, boolean isHolder, boolean isShared) {
            // Curator stores an address and kazoo an identifier, with no header.
            String label = Contender.FORMAT.matches(node.data())
                    ? Contender.FORMAT.unwrapText(path, node.data())
                    : new String(node.data(), UTF_8);
            Stat stat = node.stat();
            return new Entry(
                    label,
                    stat.getCzxid(),
                    isHolder,
                    isShared,
                    Instant.ofEpochMilli(stat.getCtime()),
                    stat.getEphemeralOwner());
        }
    }

    /** The contenders at the path, first to last. */
    public static List<ContenderName> names(BlockingClient client, String path) throws InterruptedException {
        List<ContenderName> names = ContenderName.parseAll(client.children(path));
        // A downgraded reader shares its writer's number, and stands behind it.
        names.sort(Comparator.comparingInt(ContenderName::sequence)
                .thenComparing(name -> name.role().isShared()));
        return names;
    }

    /** The first contenders at the path, up to a limit. */
    public static List<Participant> list(BlockingClient client, String path, int limit) throws InterruptedException {
        List<ContenderName> names = names(client, path).stream().limit(limit).toList();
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
