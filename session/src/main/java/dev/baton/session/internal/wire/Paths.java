package dev.baton.session.internal.wire;

import static java.util.Objects.requireNonNull;

import dev.baton.session.InvalidInputException;
import dev.baton.session.internal.runtime.Text;
import org.apache.zookeeper.common.PathUtils;

/** Checks and takes apart node paths. */
public final class Paths {
    private Paths() {}

    /** A user's path, if a recipe can live there. */
    public static String checked(String path) {
        try {
            PathUtils.validatePath(requireNonNull(path, "path"));
        } catch (IllegalArgumentException e) {
            // ZooKeeper's message may repeat the path, unescaped, ahead of the reason.
            throw illegal(path, Text.printable(String.valueOf(e.getMessage()).replaceFirst("(?s).*\" caused by ", "")));
        }
        if (path.equals("/")) {
            throw illegal(path, "name a node below the root");
        }
        if (path.equals("/zookeeper") || path.startsWith("/zookeeper/")) {
            throw illegal(path, "/zookeeper belongs to the server");
        }
        if (!path.equals(path.strip())) {
            throw illegal(path, "it ends in white space, which would make it differ from the path without");
        }
        if (Text.utf8Length(path) > Limits.PATH_BYTES) {
            throw illegal(path, "it is longer than " + Limits.PATH_BYTES + " bytes");
        }
        return path;
    }

    private static InvalidInputException illegal(String path, String why) {
        return new InvalidInputException("Illegal path " + Text.quote(path) + ": " + why);
    }

    public static String child(String parent, String name) {
        return parent.equals("/") ? "/" + name : parent + "/" + name;
    }

    /** The parent of any path but the root. */
    public static String parent(String path) {
        return path.substring(0, Math.max(1, path.lastIndexOf('/')));
    }

    public static String name(String path) {
        return path.substring(path.lastIndexOf('/') + 1);
    }

    /** The server's path for a client's path. The chroot may be empty. */
    public static String rooted(String chroot, String path) {
        return chroot.isEmpty() ? path : path.equals("/") ? chroot : chroot + path;
    }

    /** The client's path for a server's path. */
    public static String below(String chroot, String path) {
        return path.length() == chroot.length() ? "/" : path.substring(chroot.length());
    }
}
