package dev.baton.integration.formats;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.curator.framework.CuratorFramework;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.data.StatPersisted;
import org.apache.zookeeper.server.DataNode;
import org.apache.zookeeper.server.EphemeralType;

/**
 * One line of a fixture. The version and the count of children ever made are part of some formats, so they are kept.
 *
 * @param ttl in milliseconds, or 0 for none
 * @param data printable ASCII, with {@code %XX} for any other byte
 */
record StoredNode(CreateMode mode, long ttl, int version, int childrenMade, String path, String data) {
    static final String COLUMNS =
            "# mode, TTL, version, children ever made, path, data (%XX for other bytes); tab-separated";

    private static final Pattern UNPRINTABLE = Pattern.compile("[^ -~]|%| \\z");
    private static final Pattern ESCAPE = Pattern.compile("%(..)");

    /** Takes the server's own node, since a client cannot tell a container or a TTL node from a persistent one. */
    static StoredNode of(String path, DataNode node) {
        StatPersisted stat = node.stat;
        EphemeralType type = EphemeralType.get(stat.getEphemeralOwner());
        CreateMode mode = switch (type) {
            case VOID -> CreateMode.PERSISTENT;
            case NORMAL -> CreateMode.EPHEMERAL;
            case CONTAINER -> CreateMode.CONTAINER;
            case TTL -> CreateMode.PERSISTENT_WITH_TTL;
        };
        return new StoredNode(
                mode,
                type.getValue(stat.getEphemeralOwner()),
                stat.getVersion(),
                stat.getCversion(),
                path,
                UNPRINTABLE
                        .matcher(new String(node.getData(), ISO_8859_1))
                        .replaceAll(found -> "%"
                                + HexFormat.of().withUpperCase().toHexDigits((byte)
                                        found.group().charAt(0))));
    }

    static StoredNode parse(String line) {
        String[] columns = line.split("\t", -1);
        return new StoredNode(
                CreateMode.valueOf(columns[0]),
                Long.parseLong(columns[1]),
                Integer.parseInt(columns[2]),
                Integer.parseInt(columns[3]),
                columns[4],
                columns.length > 5 ? columns[5] : "");
    }

    /** Makes all of a fixture's nodes. The client's session owns the ephemeral ones. */
    static List<StoredNode> load(Path fixture, CuratorFramework client) throws Exception {
        List<StoredNode> nodes = Files.readAllLines(fixture).stream()
                .filter(line -> !line.startsWith("#"))
                .map(StoredNode::parse)
                .toList();
        for (StoredNode node : nodes) {
            node.create(
                    client,
                    nodes.stream()
                            .filter(other -> other.parent().equals(node.path()))
                            .count());
        }
        return nodes;
    }

    String parent() {
        return path.substring(0, path.lastIndexOf('/'));
    }

    String line() {
        return (mode + "\t" + ttl + "\t" + version + "\t" + childrenMade + "\t" + path + "\t" + data).stripTrailing();
    }

    /** Makes the node, counted as if only {@code childrenToCome} of its children were still to be made. */
    void create(CuratorFramework client, long childrenToCome) throws Exception {
        byte[] bytes = ESCAPE.matcher(data)
                .replaceAll(
                        found -> Matcher.quoteReplacement(Character.toString(HexFormat.fromHexDigits(found.group(1)))))
                .getBytes(ISO_8859_1);
        // The server's sweep could take a container before its children are loaded.
        client.create()
                .withTtl(mode.isTTL() ? ttl : -1)
                .withMode(mode.isContainer() ? CreateMode.PERSISTENT : mode)
                .forPath(path, bytes);
        for (int i = 0; i < version; i++) {
            client.setData().forPath(path, bytes);
        }
        for (long i = childrenToCome; i < childrenMade; i++) {
            client.delete().forPath(client.create().forPath(path + "/gone"));
        }
    }
}
