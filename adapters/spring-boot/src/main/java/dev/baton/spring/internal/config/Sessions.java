package dev.baton.spring.internal.config;

import static java.util.Objects.requireNonNullElse;

import dev.baton.session.InvalidInputException;
import dev.baton.session.SessionManager;
import dev.baton.session.Tls;
import dev.baton.session.internal.runtime.Deadline;
import java.nio.file.Path;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import org.springframework.util.StringUtils;

/** Turns properties into a session. */
final class Sessions {
    private Sessions() {}

    /** Takes the address of the embedded server, if there is one. It has no TLS. */
    static SessionManager.Builder builder(BatonProperties properties, @Nullable String embedded) {
        if (embedded == null && properties.connectString().isEmpty()) {
            throw new InvalidInputException("baton.connect-string is not set: name the ZooKeeper servers, as in"
                    + " zk1:2181,zk2:2181, or define a SessionManager bean, or set baton.enabled=false."
                    + " A test can set baton.embedded.enabled=true");
        }
        String servers = requireNonNullElse(embedded, String.join(",", properties.connectString()));
        SessionManager.Builder builder =
                PropertyChecks.named("baton.connect-string", () -> SessionManager.builder(servers));
        PropertyChecks.apply("baton.session-timeout", properties.sessionTimeout(), builder::sessionTimeout);
        PropertyChecks.apply("baton.name", PropertyChecks.stripped(properties.name()), builder::name);
        PropertyChecks.apply(
                "baton.client-name", PropertyChecks.stripped(properties.clientName()), builder::clientName);
        String user = PropertyChecks.stripped(properties.user());
        String password = requireNonNullElse(properties.password(), "");
        if ((user == null) != password.isEmpty()) {
            throw new InvalidInputException("baton.user and baton.password go together, but only one is set");
        }
        if (!password.equals(password.strip())) {
            // ZooKeeper takes any password, as another identity, so the mistake would show only as denied access.
            throw new InvalidInputException("baton.password begins or ends with white space: remove it, or if it is"
                    + " meant, log in with a SessionCustomizer");
        }
        PropertyChecks.apply("baton.user", user, name -> builder.digest(name, password));
        PropertyChecks.apply("baton.tls", embedded == null ? tls(properties.tls()) : null, builder::tls);
        return builder;
    }

    static SessionManager open(SessionManager.Builder builder, @Nullable Duration connectTimeout)
            throws InterruptedException {
        SessionManager session = builder.build();
        try {
            if (connectTimeout != null) {
                Deadline.checkedNanos("baton.connect-timeout", connectTimeout);
                session.awaitConnected(connectTimeout);
            }
            return session;
        } catch (InterruptedException | RuntimeException e) {
            // Spring closes only the beans that it has been given.
            session.close();
            throw e;
        }
    }

    private static @Nullable Tls tls(BatonProperties.Tls options) {
        if (Boolean.FALSE.equals(options.enabled())) {
            return null;
        }
        String trustStore = PropertyChecks.stripped(options.trustStore());
        String keyStore = PropertyChecks.stripped(options.keyStore());
        String trustPassword = passwordOf("baton.tls.trust-store", trustStore, options.trustStorePassword());
        String keyPassword = passwordOf("baton.tls.key-store", keyStore, options.keyStorePassword());
        if (options.enabled() == null && trustStore == null && keyStore == null) {
            return null;
        }
        Tls trust = trustStore == null
                ? Tls.systemTrust()
                : PropertyChecks.named("baton.tls.trust-store", () -> Tls.trusting(Path.of(trustStore), trustPassword));
        return keyStore == null
                ? trust
                : PropertyChecks.named("baton.tls.key-store", () -> trust.withKeyStore(Path.of(keyStore), keyPassword));
    }

    /** A password without its store points to a misspelt key, which must not end in a clear-text connection. */
    private static String passwordOf(String property, @Nullable String store, @Nullable String password) {
        if (store == null && StringUtils.hasLength(password)) {
            throw new InvalidInputException(property + "-password is set, but " + property + " is not");
        }
        return requireNonNullElse(password, "");
    }
}
