package dev.baton.session;

import dev.baton.session.internal.runtime.Text;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import org.apache.zookeeper.ClientCnxnSocketNetty;
import org.apache.zookeeper.client.ZKClientConfig;
import org.apache.zookeeper.common.ClientX509Util;
import org.apache.zookeeper.common.X509Exception;

/**
 * The stores for a TLS connection. A file's ending gives its type: {@code .p12}, {@code .jks} or {@code .pem}. The
 * server's name is checked against its certificate.
 *
 * <p>Immutable.
 */
public final class Tls {
    private final Map<String, String> properties;

    private Tls(Map<String, String> properties) {
        this.properties = properties;
    }

    /** Trusts the certificates that the JVM trusts. */
    public static Tls systemTrust() {
        return new Tls(Map.of());
    }

    /** Trusts the certificates in the given store. Pass an empty password for a PEM file. */
    public static Tls trusting(Path trustStore, String password) {
        return systemTrust().with("trustStore", trustStore, password);
    }

    /** Also presents a client certificate, which servers ask for by default. */
    public Tls withKeyStore(Path keyStore, String password) {
        return with("keyStore", keyStore, password);
    }

    private Tls with(String store, Path file, String password) {
        if (!Files.isReadable(file)) {
            throw new InvalidInputException("Cannot read the TLS " + store + " " + Text.quote(file.toString()));
        }
        Map<String, String> more = new HashMap<>(properties);
        more.put("zookeeper.ssl." + store + ".location", file.toString());
        more.put("zookeeper.ssl." + store + ".password", password);
        return new Tls(more);
    }

    void applyTo(ZKClientConfig config) {
        config.setProperty(ZKClientConfig.SECURE_CLIENT, "true");
        // The default socket ignores the flag above and would connect in clear.
        config.setProperty(ZKClientConfig.ZOOKEEPER_CLIENT_CNXN_SOCKET, ClientCnxnSocketNetty.class.getName());
        properties.forEach(config::setProperty);
        // The client would open the stores only while connecting, and fail there for ever in silence.
        try (ClientX509Util stores = new ClientX509Util()) {
            stores.createNettySslContextForClient(config);
        } catch (X509Exception | IOException | IllegalArgumentException e) {
            throw new InvalidInputException(
                    "Cannot open the TLS stores; check their type and password: " + e.getMessage(), e);
        }
    }
}
