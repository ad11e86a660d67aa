package dev.baton.schedules.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.baton.session.internal.client.BlockingClient;
import dev.baton.session.internal.client.Session;
import dev.baton.session.internal.recipe.ExclusiveNode;
import dev.baton.session.internal.recipe.StoredFormat;
import dev.baton.session.internal.wire.Request;
import java.util.HexFormat;
import java.util.List;
import java.util.UUID;
import java.util.regex.Pattern;

/** The nodes of one schedule. */
public record ScheduleNodes(String path) {
    private static final StoredFormat RUNNING = new StoredFormat("run", 1);
    private static final Pattern MEMBER = Pattern.compile("[0-9a-f-]{36}_[0-9a-f]{16}");

    String orders() {
        return path + "/orders";
    }

    String progress() {
        return path + "/progress";
    }

    String running() {
        return path + "/running";
    }

    String members() {
        return path + "/members";
    }

    String member(String name) {
        return members() + "/" + name;
    }

    String companion(String nonce) {
        return progress() + "/" + nonce;
    }

    ExclusiveNode runningNode(Session session, String nonce, Progress claimed, ExclusiveNode.Listener listener) {
        var nodes = new ExclusiveNode.Nodes(running(), progress(), companion(nonce));
        return new ExclusiveNode(session, nodes, RUNNING.wrap(nonce), claimed.toBytes(), listener);
    }

    /** How the node names of members with this timetable end, so that one listing shows who has which. */
    static String memberSuffix(String timetable) {
        return "_"
                + HexFormat.of()
                        .toHexDigits(UUID.nameUUIDFromBytes(timetable.getBytes(UTF_8))
                                .getMostSignificantBits());
    }

    /** The children that are members, in the order of their names. */
    static List<String> membersAmong(List<String> children) {
        return children.stream()
                .filter(name -> MEMBER.matcher(name).matches())
                .sorted()
                .toList();
    }

    public boolean exists(BlockingClient client) throws InterruptedException {
        return client.synced()
                .read(new Request.GetData(orders(), false))
                .filter(node -> Orders.FORMAT.matches(node.data()))
                .isPresent();
    }
}
