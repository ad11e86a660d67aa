package dev.baton.session;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.baton.session.internal.runtime.Text;
import dev.baton.session.internal.wire.Limits;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.composite.CompositeMeterRegistry;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import org.apache.curator.framework.CuratorFrameworkFactory;
import org.apache.curator.framework.api.ACLProvider;
import org.apache.curator.retry.ExponentialBackoffRetry;
import org.apache.curator.utils.ZookeeperFactory;
import org.apache.zookeeper.ZooDefs;
import org.apache.zookeeper.client.ZKClientConfig;
import org.apache.zookeeper.common.ZKConfig;
import org.apache.zookeeper.data.ACL;
import org.jspecify.annotations.Nullable;

/** Collects and checks the options, and turns them into Curator's. */
final class SessionSettings implements SessionManager.Builder {
    private static final Duration SHORTEST_TIMEOUT = Duration.ofMillis(100);
    private static final Duration LONGEST_TIMEOUT = Duration.ofDays(7);

    final ConnectString connectString;
    Duration sessionTimeout = Duration.ofSeconds(20);
    MeterRegistry meterRegistry = new CompositeMeterRegistry();
    String name = "default";
    String clientName = ManagementFactory.getRuntimeMXBean().getName();

    @Nullable
    Executor callbackExecutor;

    @Nullable
    Tls tls;

    private @Nullable String digest;
    private @Nullable List<ACL> acl;
    private Consumer<CuratorFrameworkFactory.Builder> hook = curator -> {};

    SessionSettings(String connectString) {
        this.connectString = ConnectString.parse(connectString);
    }

    @Override
    public SessionSettings sessionTimeout(Duration timeout) {
        if (timeout.compareTo(SHORTEST_TIMEOUT) < 0 || timeout.compareTo(LONGEST_TIMEOUT) > 0) {
            throw new InvalidInputException(
                    "The session timeout must be from 100 ms to 7 days, not " + Text.of(timeout));
        }
        sessionTimeout = timeout;
        return this;
    }

    @Override
    public SessionSettings digest(String user, String password) {
        if (user.isEmpty() || user.contains(":")) {
            throw new InvalidInputException("A digest user name must not be empty or contain a colon");
        }
        digest = user + ":" + requireNonNull(password, "password");
        return this;
    }

    @Override
    public SessionSettings acl(List<ACL> acl) {
        if (acl.isEmpty()) {
            throw new InvalidInputException("An ACL needs at least one entry");
        }
        // Not List.copyOf: ZooKeeper asks the list whether it contains null.
        this.acl = new ArrayList<>(acl);
        return this;
    }

    @Override
    public SessionSettings tls(Tls tls) {
        this.tls = requireNonNull(tls, "tls");
        return this;
    }

    @Override
    public SessionSettings configureCurator(Consumer<CuratorFrameworkFactory.Builder> hook) {
        this.hook = this.hook.andThen(hook);
        return this;
    }

    @Override
    public SessionSettings callbackExecutor(Executor executor) {
        callbackExecutor = requireNonNull(executor, "executor");
        return this;
    }

    @Override
    public SessionSettings meterRegistry(MeterRegistry registry) {
        meterRegistry = requireNonNull(registry, "registry");
        return this;
    }

    @Override
    public SessionSettings name(String name) {
        if (name.isBlank()) {
            throw new InvalidInputException("A session's name must not be blank");
        }
        this.name = name.strip();
        return this;
    }

    @Override
    public SessionSettings clientName(String clientName) {
        this.clientName = Limits.checkedLabel(clientName);
        return this;
    }

    @Override
    public SessionManager build() {
        LeastVersions.check();
        return CuratorSessionManager.start(this);
    }

    CuratorFrameworkFactory.Builder toCurator() {
        int timeoutMillis = (int) sessionTimeout.toMillis();
        CuratorFrameworkFactory.Builder curator = CuratorFrameworkFactory.builder()
                .connectString(connectString.hosts())
                .sessionTimeoutMs(timeoutMillis)
                .connectionTimeoutMs(Math.min(timeoutMillis, 15_000))
                .retryPolicy(new ExponentialBackoffRetry(100, 5))
                // The tracker would swap the given addresses for the servers' own, around proxies and TLS ports.
                .ensembleTracker(false)
                .aclProvider(new FixedAcl(
                        acl != null
                                ? acl
                                : digest != null ? ZooDefs.Ids.CREATOR_ALL_ACL : ZooDefs.Ids.OPEN_ACL_UNSAFE));
        if (digest != null) {
            curator.authorization("digest", digest.getBytes(UTF_8));
        }
        ZookeeperFactory factory = curator.getZookeeperFactory();
        hook.accept(curator);
        if (!curator.getZookeeperFactory().equals(factory)) {
            throw new InvalidInputException(
                    "Baton makes the ZooKeeper handles itself, so that closing one ends its grants first; use zkClientConfig instead of zookeeperFactory");
        }
        if (!connectString.chroot().isEmpty()) {
            String below = curator.getNamespace() == null ? "" : "/" + curator.getNamespace();
            curator.namespace(connectString.chroot().substring(1) + below);
        }
        return curator.zkClientConfig(clientConfig(curator.getZkClientConfig()));
    }

    private ZKClientConfig clientConfig(@Nullable ZKClientConfig fromHook) {
        ZKClientConfig config = fromHook != null ? fromHook : new ZKClientConfig();
        config.setProperty(ZKConfig.JUTE_MAXBUFFER, Integer.toString(Limits.REPLY_BYTES));
        if (tls != null) {
            tls.applyTo(config);
        }
        return config;
    }

    private record FixedAcl(List<ACL> acl) implements ACLProvider {
        @Override
        public List<ACL> getDefaultAcl() {
            return acl;
        }

        @Override
        public List<ACL> getAclForPath(String path) {
            return acl;
        }
    }
}
