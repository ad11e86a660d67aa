package dev.baton.registry;

import static java.util.Objects.requireNonNull;

import dev.baton.registry.internal.model.InstanceJson;
import dev.baton.registry.internal.model.Metadata;
import dev.baton.session.InvalidInputException;
import dev.baton.session.internal.recipe.Names;
import dev.baton.session.internal.runtime.Text;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Where one instance of a service takes requests. Being registered says that its process reaches ZooKeeper, not that
 * the port answers. Immutable.
 */
public final class Endpoint {

    private static final Pattern HOST =
            Pattern.compile("[\\p{L}\\p{N}._-]+|\\p{XDigit}*:\\p{XDigit}*:[\\p{XDigit}:.]*(%[\\w.]+)?");

    private final String id;
    private final String host;
    private final int port;
    private final boolean secure;
    private final int weight;
    private final Map<String, String> metadata;
    private final boolean draining;

    private Endpoint(
            String id,
            String host,
            int port,
            boolean secure,
            int weight,
            Map<String, String> metadata,
            boolean draining) {
        this.id = id;
        this.host = host;
        this.port = port;
        this.secure = secure;
        this.weight = weight;
        this.metadata = metadata;
        this.draining = draining;
    }

    /** A plain endpoint of weight 1 at a host name or IP address. Its id is its {@link #address()}. */
    public static Endpoint of(String host, int port) {
        String bare = requireNonNull(host, "host").strip();
        if (bare.startsWith("[") && bare.endsWith("]")) {
            bare = bare.substring(1, bare.length() - 1);
        }
        if (!HOST.matcher(Names.checked("host", bare)).matches()) {
            throw new InvalidInputException(
                    Text.quote(host) + " is not a host name or IP address; leave out any scheme, port or path");
        }
        if (port < 1 || port > 65_535) {
            throw new InvalidInputException("The port must be from 1 to 65535, not " + port);
        }
        return new Endpoint(address(bare, port), bare, port, false, 1, Metadata.NONE, false);
    }

    /** A copy under another instance id. Of two providers that use one id in a service, the later takes over. */
    public Endpoint withId(String id) {
        return new Endpoint(Names.checked("instance id", id), host, port, secure, weight, metadata, draining);
    }

    /** A copy that does or does not expect TLS. */
    public Endpoint withSecure(boolean secure) {
        return new Endpoint(id, host, port, secure, weight, metadata, draining);
    }

    /** A copy with a weight from 0 to 1,000,000. No selector picks an endpoint of weight 0. */
    public Endpoint withWeight(int weight) {
        if (weight < 0 || weight > InstanceJson.MAX_WEIGHT) {
            throw new InvalidInputException(
                    "The weight must be from 0 to " + InstanceJson.MAX_WEIGHT + ", not " + weight);
        }
        return new Endpoint(id, host, port, secure, weight, metadata, draining);
    }

    /** A copy with this entry in place of any whose key differs only in letter case. */
    public Endpoint withMetadata(String key, String value) {
        return new Endpoint(id, host, port, secure, weight, Metadata.with(metadata, key, value), draining);
    }

    /** A copy with exactly these entries. Keys that differ only in letter case are refused. */
    public Endpoint withMetadata(Map<String, String> entries) {
        return new Endpoint(id, host, port, secure, weight, Metadata.of(entries), draining);
    }

    /** A draining endpoint stays in its route, but no selector picks it. */
    public Endpoint withDraining(boolean draining) {
        return new Endpoint(id, host, port, secure, weight, metadata, draining);
    }

    public String id() {
        return id;
    }

    public String host() {
        return host;
    }

    public int port() {
        return port;
    }

    /** {@code host:port}, with an IPv6 address in brackets. */
    public String address() {
        return address(host, port);
    }

    private static String address(String host, int port) {
        return (host.indexOf(':') < 0 ? host : "[" + host + "]") + ":" + port;
    }

    public boolean isSecure() {
        return secure;
    }

    public int weight() {
        return weight;
    }

    /** Immutable. Look-ups ignore the letter case of keys. */
    public Map<String, String> metadata() {
        return metadata;
    }

    public boolean isDraining() {
        return draining;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Endpoint that
                && id.equals(that.id)
                && host.equals(that.host)
                && port == that.port
                && secure == that.secure
                && weight == that.weight
                && draining == that.draining
                && Metadata.same(metadata, that.metadata);
    }

    @Override
    public int hashCode() {
        return Objects.hash(id, host, port, secure, weight, metadata, draining);
    }

    @Override
    public String toString() {
        return Text.printable((id.equals(address()) ? id : id + " at " + address())
                + (secure ? " secure" : "")
                + (weight == 1 ? "" : " weight " + weight)
                + (draining ? " draining" : "")
                + (metadata.isEmpty() ? "" : " " + metadata));
    }
}
