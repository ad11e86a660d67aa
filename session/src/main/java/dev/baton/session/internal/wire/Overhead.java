package dev.baton.session.internal.wire;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.baton.session.internal.runtime.Text;
import java.util.List;
import java.util.function.Function;
import org.apache.curator.framework.AuthInfo;
import org.apache.zookeeper.ZooDefs;
import org.apache.zookeeper.data.ACL;
import org.apache.zookeeper.data.Id;

/**
 * What an operation takes beyond its path and data: the chroot, headers, and a new node's ACL.
 *
 * <p>The server stores more than it is sent. It replaces an ACL entry of the scheme {@code auth} with one for each of the
 * client's identities, in every create, and does not check that it can read the transaction back. Servers read up to
 * 2 MiB, twice the limit of a request, so an operation counts as at least half of what is stored for it.
 */
public final class Overhead {
    public static final Overhead PLAIN = new Overhead("", path -> ZooDefs.Ids.OPEN_ACL_UNSAFE, List.of());

    private static final int HEADER_BYTES = 40;
    private static final int ACL_ENTRY_BYTES = 12;

    /** A colon and the password's hash. */
    private static final int DIGEST_HASH_BYTES = 29;

    /** For identities that the client is not told of: a Kerberos principal, or a certificate's subject. */
    private static final int UNKNOWN_IDENTITY_BYTES = 300;

    private final String chroot;
    private final int chrootBytes;
    private final Function<String, List<ACL>> acls;
    private final int identityBytes;

    /** The ACLs are looked up by a node's full path. */
    public Overhead(String chroot, Function<String, List<ACL>> acls, List<AuthInfo> logins) {
        this.chroot = chroot;
        this.chrootBytes = Text.utf8Length(chroot);
        this.acls = acls;
        this.identityBytes = UNKNOWN_IDENTITY_BYTES
                + logins.stream()
                        .mapToInt(login -> ACL_ENTRY_BYTES
                                + login.getScheme().length()
                                + login.getAuth().length
                                + DIGEST_HASH_BYTES)
                        .sum();
    }

    public int chroot() {
        return chrootBytes;
    }

    /** What one operation counts as, against {@link Limits#REQUEST_BYTES}. */
    public long sizeOf(String path, int dataBytes, boolean creates) {
        long sent = (long) HEADER_BYTES + chrootBytes + Text.utf8Length(path) + dataBytes;
        long addedByServer = 0;
        for (ACL entry : creates ? aclOf(path) : List.<ACL>of()) {
            Id id = entry.getId();
            sent += ACL_ENTRY_BYTES + id.getScheme().length() + Text.utf8Length(requireNonNullElse(id.getId(), ""));
            addedByServer += id.getScheme().equals("auth") ? identityBytes : 0;
        }
        return Math.max(sent, (sent + addedByServer + 1) / 2);
    }

    private List<ACL> aclOf(String path) {
        try {
            return requireNonNull(acls.apply(Paths.rooted(chroot, path)));
        } catch (Throwable providerFailed) {
            // The wire asks again when it sends, and reports the failure then.
            return List.of();
        }
    }
}
