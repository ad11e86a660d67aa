package dev.baton.cli.common;

import dev.baton.redis.RedisStore;
import dev.baton.session.DeadlineExceededException;
import dev.baton.session.SessionManager;
import dev.baton.session.Tls;
import java.nio.file.Path;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options of every command that talks to ZooKeeper. */
public final class Connection {
    private final Map<String, String> environment;

    @Option(
            names = {"-c", "--connect"},
            paramLabel = "HOSTS",
            description = "The servers, such as zk1:2181,zk2:2181/chroot. Default: BATON_CONNECT.")
    @Nullable
    public String hosts;

    @Option(
            names = "--credentials",
            paramLabel = "FILE",
            description =
                    "A file with user=... and password=... lines. Default: BATON_CREDENTIALS, or BATON_USER and BATON_PASSWORD.")
    @Nullable
    Path credentialsFile;

    @Option(names = "--tls", description = "Connect over TLS. Either store implies it.")
    boolean tls;

    @Option(
            names = "--trust-store",
            paramLabel = "FILE",
            description = "The certificates to trust (.p12, .jks or .pem). Default: BATON_TRUST_STORE, or the JVM's.")
    @Nullable
    Path trustStore;

    @Option(
            names = "--key-store",
            paramLabel = "FILE",
            description = "This client's key and certificate. Default: BATON_KEY_STORE.")
    @Nullable
    Path keyStore;

    @Option(names = "--connect-timeout", paramLabel = "TIME", description = "How long to try to connect. Default: 5s.")
    public Duration connectTimeout = Duration.ofSeconds(5);

    @Option(
            names = "--request-timeout",
            paramLabel = "TIME",
            description = "How long to wait for ZooKeeper once connected. Default: 30s.")
    public Duration requestTimeout = Duration.ofSeconds(30);

    @Option(
            names = "--session-timeout",
            paramLabel = "TIME",
            description = "How long the session outlives a silent client. Default: 20s.")
    @Nullable
    public Duration sessionTimeout;

    public Connection() {
        this(System.getenv());
    }

    private Connection(Map<String, String> environment) {
        this.environment = environment;
    }

    /** A connection that ignores the environment's credentials and stores, for a server that this process started. */
    public static Connection plain(String hosts) {
        Connection connection = new Connection(Map.of());
        connection.hosts = hosts;
        return connection;
    }

    /** A connected session. */
    public SessionManager open() throws InterruptedException {
        return open(builder -> {});
    }

    public SessionManager open(Consumer<SessionManager.Builder> adjust) throws InterruptedException {
        SessionManager.Builder builder = builder();
        adjust.accept(builder);
        SessionManager session = builder.build();
        try {
            session.awaitConnected(connectTimeout);
            return session;
        } catch (DeadlineExceededException e) {
            session.close();
            throw new Failure(Exit.UNREACHABLE, String.valueOf(e.getMessage()))
                    .then("Check --connect or BATON_CONNECT, or start a local server with 'baton server'");
        }
    }

    private SessionManager.Builder builder() {
        String connect = hosts != null ? hosts : variable("CONNECT").orElse("");
        if (connect.isBlank()) {
            throw Failure.usage(
                    "No servers are named. Pass --connect HOSTS or set BATON_CONNECT; 'baton server' starts a local one");
        }
        SessionManager.Builder builder = SessionManager.builder(connect);
        if (sessionTimeout != null) {
            builder.sessionTimeout(sessionTimeout);
        }
        Credentials secrets = new Credentials(environment, file(credentialsFile, "CREDENTIALS"));
        if (!secrets.get(Credentials.Key.USER).isEmpty()) {
            builder.digest(secrets.get(Credentials.Key.USER), secrets.get(Credentials.Key.PASSWORD));
        }
        Path trusted = file(trustStore, "TRUST_STORE");
        Path own = file(keyStore, "KEY_STORE");
        if (tls || trusted != null || own != null) {
            Tls stores = trusted == null
                    ? Tls.systemTrust()
                    : Tls.trusting(trusted, secrets.get(Credentials.Key.TRUST_STORE_PASSWORD));
            builder.tls(
                    own == null ? stores : stores.withKeyStore(own, secrets.get(Credentials.Key.KEY_STORE_PASSWORD)));
        }
        return builder;
    }

    /** Gives Redis its own login and, over TLS, the same stores. ZooKeeper's login is never sent there. */
    public void secure(RedisStore.Builder redis, boolean overTls) {
        Credentials secrets = new Credentials(environment, file(credentialsFile, "CREDENTIALS"));
        String user = secrets.get(Credentials.Key.REDIS_USER);
        String password = secrets.get(Credentials.Key.REDIS_PASSWORD);
        if (!user.isEmpty()) {
            redis.credentials(user, password);
        } else if (!password.isEmpty()) {
            redis.password(password);
        }
        if (overTls) {
            Optional.ofNullable(file(trustStore, "TRUST_STORE"))
                    .ifPresent(file -> redis.trustStore(file, secrets.get(Credentials.Key.TRUST_STORE_PASSWORD)));
            Optional.ofNullable(file(keyStore, "KEY_STORE"))
                    .ifPresent(file -> redis.keyStore(file, secrets.get(Credentials.Key.KEY_STORE_PASSWORD)));
        } else if (tls || trustStore != null || keyStore != null) {
            throw Failure.usage("For TLS to Redis, start the URI with rediss://");
        }
    }

    /** The options that lead a child process, with this one's environment, to the same servers under the same login. */
    public List<String> asArguments() {
        Map<String, @Nullable Object> options = new LinkedHashMap<>();
        options.put("--connect", hosts);
        options.put("--credentials", credentialsFile);
        options.put("--tls", tls);
        options.put("--trust-store", trustStore);
        options.put("--key-store", keyStore);
        options.put("--session-timeout", sessionTimeout == null ? null : sessionTimeout.toMillis() + "ms");
        return options.entrySet().stream()
                .filter(option -> option.getValue() != null)
                .map(option -> option.getKey() + "=" + option.getValue())
                .toList();
    }

    private @Nullable Path file(@Nullable Path option, String variable) {
        return option != null ? option : variable(variable).map(Path::of).orElse(null);
    }

    private Optional<String> variable(String name) {
        return Optional.ofNullable(environment.get("BATON_" + name))
                .map(String::strip)
                .filter(value -> !value.isEmpty());
    }
}
