package dev.baton.integration.formats;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.util.HexFormat;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.curator.framework.CuratorFramework;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.data.Stat;

/**
 * One line of a fixture. The version and the count of children ever made are part of some formats, so they are kept.
 *
 * @param data printable ASCII, with {@code %XX} for any other byte
 */
record StoredNode(CreateMode mode, int version, int childrenMade, String path, String data) {
    static final String COLUMNS =
            "# mode, version, children ever made, path, data (%XX for other bytes); tab-separated";

    private static final Pattern UNPRINTABLE = Pattern.compile("[^ -~]|%| \\z");
    private static final Pattern ESCAPE = Pattern.compile("%(..)");

    /** A client cannot tell a container from a persistent node, and neither can Baton's readers. */
    static StoredNode of(String path, byte[] data, Stat stat) {
        return new StoredNode(
                stat.getEphemeralOwner() == 0 ? CreateMode.PERSISTENT : CreateMode.EPHEMERAL,
                stat.getVersion(),
                (stat.getCversion() + stat.getNumChildren()) / 2,
                path,
                UNPRINTABLE
                        .matcher(new String(data, ISO_8859_1))
                        .replaceAll(found -> "%"
                                + HexFormat.of().withUpperCase().toHexDigits((byte)
                                        found.group().charAt(0))));
    }

    static StoredNode parse(String line) {
        String[] columns = line.split("\t", -1);
        return new StoredNode(
                CreateMode.valueOf(columns[0]),
                Integer.parseInt(columns[1]),
                Integer.parseInt(columns[2]),
                columns[3],
                columns.length > 4 ? columns[4] : "");
    }

    String parent() {
        return path.substring(0, path.lastIndexOf('/'));
    }

    String line() {
        return (mode + "\t" + version + "\t" + childrenMade + "\t" + path + "\t" + data).stripTrailing();
    }

    /** Makes the node, counted as if only {@code childrenToCome} of its children were still to be made. */
    void create(CuratorFramework client, long childrenToCome) throws Exception {
        byte[] bytes = ESCAPE.matcher(data)
                .replaceAll(
                        found -> Matcher.quoteReplacement(Character.toString(HexFormat.fromHexDigits(found.group(1)))))
                .getBytes(ISO_8859_1);
        client.create().withMode(mode).forPath(path, bytes);
        for (int i = 0; i < version; i++) {
            client.setData().forPath(path, bytes);
        }
        for (long i = childrenToCome; i < childrenMade; i++) {
            client.delete().forPath(client.create().forPath(path + "/gone"));
        }
    }
}
