package dev.baton.registry;

import static java.util.Objects.requireNonNull;

import dev.baton.registry.internal.BlockingWaits;
import dev.baton.registry.internal.RegistryMeters;
import dev.baton.registry.internal.admin.InstanceAdmin;
import dev.baton.registry.internal.admin.LiveSettings;
import dev.baton.registry.internal.admin.SettingsNode;
import dev.baton.registry.internal.admin.SubscriberEntry;
import dev.baton.registry.internal.model.Instance;
import dev.baton.registry.internal.model.InstanceJson;
import dev.baton.registry.internal.model.RegistryOptions;
import dev.baton.registry.internal.provider.HealthMonitor;
import dev.baton.registry.internal.provider.Provider;
import dev.baton.registry.internal.provider.ProviderHandle;
import dev.baton.registry.internal.provider.Providers;
import dev.baton.registry.internal.table.LiveRouteTable;
import dev.baton.registry.internal.table.WatchedServices;
import dev.baton.session.BatonException;
import dev.baton.session.DeadlineExceededException;
import dev.baton.session.IncompatibleException;
import dev.baton.session.InvalidInputException;
import dev.baton.session.LimitExceededException;
import dev.baton.session.OutcomeUnknownException;
import dev.baton.session.SessionManager;
import dev.baton.session.Subscription;
import dev.baton.session.WriteConflictException;
import dev.baton.session.internal.client.BlockingClient;
import dev.baton.session.internal.client.Core;
import dev.baton.session.internal.runtime.Deadline;
import dev.baton.session.internal.runtime.Futures;
import dev.baton.session.internal.runtime.Text;
import dev.baton.session.internal.wire.Paths;
import java.time.Duration;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The services under one base path: providers register their endpoints, and readers keep a table of them in memory.
 * Curator's service discovery and Spring Cloud Zookeeper can share the path.
 *
 * <p>A table follows the registry a moment behind, and an instance whose process died stays in it until its session
 * expires, so callers must still expect an endpoint to fail.
 *
 * <p>Thread-safe, and cheap to make. Users' code runs on the callback executor.
 */
public final class RouteRegistry {
    /** Even with the shortest names, more would pass a session's limit on ephemeral nodes. */
    private static final int MOST_INSTANCES = 20_000;

    /** About the memory of an instance or a watched service, apart from its metadata. */
    private static final int BYTES_PER_INSTANCE = 500;

    private final Core core;
    private final RegistryOptions options;
    private final RegistryMeters meters;
    private final Providers providers;

    private RouteRegistry(Core core, RegistryOptions options) {
        this.core = core;
        this.options = options;
        this.meters = new RegistryMeters(core.meters(), options.base());
        this.providers = new Providers(core, options, meters);
        core.takeTurns(options.base());
        core.takeTurns(options.owners());
    }

    /** A registry with the default options. */
    public static RouteRegistry of(SessionManager session, String basePath) {
        return builder(session, basePath).build();
    }

    /** Starts from the default options. */
    public static Builder builder(SessionManager session, String basePath) {
        return new Builder(Core.of(session), basePath);
    }

    /**
     * Registers an instance and returns once it is stored. It takes the place of any instance of the service with the
     * same id, with no gap.
     *
     * @throws OutcomeUnknownException if the time ran out after the write was sent; whatever it made is removed in the
     *     background, but it may have superseded an earlier provider
     * @throws IncompatibleException if the lifetime is a TTL and the servers have TTL nodes off
     */
    public Registration register(ServiceDescriptor descriptor, Endpoint endpoint, Duration timeout)
            throws InterruptedException {
        Deadline deadline = Deadline.after(timeout);
        return register(admittedProvider(descriptor, endpoint, deadline), deadline);
    }

    /**
     * As {@link #register(ServiceDescriptor, Endpoint, Duration)}, for an instance that follows a health check for as long
     * as it is registered. The check runs once first, so an instance that is not healthy starts as draining.
     */
    public Registration register(ServiceDescriptor descriptor, Endpoint endpoint, HealthCheck health, Duration timeout)
            throws InterruptedException {
        Deadline deadline = Deadline.after(timeout);
        Provider provider = admittedProvider(descriptor, endpoint, deadline);
        InstanceJson.checkSize(descriptor, endpoint.withDraining(true), options);
        HealthMonitor monitor = new HealthMonitor(provider, health.check, health.interval, health.maxFailures);
        try {
            deadline.valueOf(
                    Futures.onLoop(core.loop(), monitor::start),
                    () -> new DeadlineExceededException("The first health check did not answer within " + deadline));
            return register(provider, deadline);
        } catch (InterruptedException | RuntimeException e) {
            core.loop().execute(monitor::stop);
            throw e;
        }
    }

    private Registration register(Provider provider, Deadline deadline) throws InterruptedException {
        Registration handle = new ProviderHandle(provider);
        BlockingWaits.forOpening(start(provider), deadline, handle::close, () -> {
            String late = "The registration at " + handle + " was not stored within " + deadline;
            return provider.callers().forbidFirstWrite()
                    ? new DeadlineExceededException(late)
                    : new OutcomeUnknownException(late + "; if it was made, it is being removed");
        });
        return handle;
    }

    private Provider admittedProvider(ServiceDescriptor descriptor, Endpoint endpoint, Deadline deadline)
            throws InterruptedException {
        Provider provider = newProvider(descriptor, endpoint);
        core.admit(deadline, options.base(), provider.intent().dataBytes());
        return provider;
    }

    Provider newProvider(ServiceDescriptor descriptor, Endpoint endpoint) {
        InstanceJson.checkSize(descriptor, endpoint, options);
        return new Provider(providers, descriptor, endpoint);
    }

    CompletableFuture<Void> start(Provider provider) {
        return BlockingWaits.onLoop(core, done -> providers.start(provider, done));
    }

    /**
     * Makes the instances registered through this object exactly those of the given routes, and returns once they are
     * stored. It writes only what differs, one instance at a time, and removes nothing that others registered.
     *
     * @throws OutcomeUnknownException if the time ran out; the work goes on in the background
     * @throws WriteConflictException if a later provider has taken over one of the instances; the rest are set
     */
    public void setRoutes(Collection<ServiceRoute> routes, Duration timeout) throws InterruptedException {
        Deadline deadline = Deadline.after(timeout);
        Map<Instance.Key, Instance> wanted = instancesOf(routes);
        long bytes = wanted.values().stream()
                .mapToLong(instance -> BYTES_PER_INSTANCE + instance.dataBytes())
                .sum();
        core.admit(deadline, options.base(), bytes);
        BlockingWaits.forChange(setAll(wanted), deadline, "The set of routes at " + options.base());
    }

    CompletableFuture<Void> setAll(Map<Instance.Key, Instance> wanted) {
        return BlockingWaits.onLoop(core, done -> providers.setAll(wanted, done));
    }

    Map<Instance.Key, Instance> instancesOf(Collection<ServiceRoute> routes) {
        core.checkOpen();
        Map<Instance.Key, Instance> wanted = new LinkedHashMap<>();
        for (ServiceRoute route : routes) {
            for (Endpoint endpoint : route.endpoints()) {
                InstanceJson.checkSize(route.descriptor(), endpoint, options);
                Instance instance = new Instance(route.descriptor(), endpoint, 0);
                if (wanted.put(instance.key(), instance) != null) {
                    throw new InvalidInputException("The routes have the instance " + Text.quote(instance.id()) + " of "
                            + Text.quote(instance.service()) + " twice");
                }
                if (wanted.size() > MOST_INSTANCES) {
                    throw new LimitExceededException("The routes have more than " + MOST_INSTANCES
                            + " instances, which no session can keep; spread them over several");
                }
            }
        }
        return wanted;
    }

    /**
     * A table of all services, present and future. Returns once it is loaded.
     *
     * @throws IncompatibleException if the server refuses recursive watches
     */
    public RouteTable watchAll(Duration timeout) throws InterruptedException {
        return load(null, timeout);
    }

    /** A table of these services alone, which need not exist yet. Returns once it is loaded. */
    public RouteTable watch(Collection<String> serviceIds, Duration timeout) throws InterruptedException {
        return load(requireNonNull(serviceIds, "serviceIds"), timeout);
    }

    LiveRouteTable newTable(@Nullable Collection<String> serviceIds) {
        return new LiveRouteTable(core, PackageAccess.API, options, meters, WatchedServices.of(options, serviceIds));
    }

    private RouteTable load(@Nullable Collection<String> serviceIds, Duration timeout) throws InterruptedException {
        Deadline deadline = Deadline.after(timeout);
        LiveRouteTable table = newTable(serviceIds);
        core.admit(deadline, options.base(), serviceIds == null ? 0 : (long) BYTES_PER_INSTANCE * serviceIds.size());
        BlockingWaits.forOpening(
                table.open(), deadline, table::close, () -> notLoaded("routes", options.base(), deadline));
        return table;
    }

    /** All routes, read afresh and with no watch left behind. Bad records are left out. */
    public List<ServiceRoute> list(Duration timeout) throws InterruptedException {
        return new InstanceAdmin(core, options.base(), client(timeout)).routes(PackageAccess.API);
    }

    /**
     * Removes the instances at this host and port from every route, and returns how many there were. A Baton provider
     * that is alive registers again at once.
     */
    public int removeAddress(String host, int port, Duration timeout) throws InterruptedException {
        String address = Endpoint.of(host, port).address();
        return new InstanceAdmin(core, options.base(), client(timeout))
                .remove(each -> address.equalsIgnoreCase(each.address()));
    }

    /**
     * Removes every instance, and returns how many there were. A Baton provider that is alive registers again at once.
     * Settings, subscribers and nodes that are not readable instance records stay.
     */
    public int clear(Duration timeout) throws InterruptedException {
        return new InstanceAdmin(core, options.base(), client(timeout)).remove(each -> true);
    }

    /**
     * Lists this process, by its session's client name, as a subscriber of the service until the result is closed. The
     * entry is for people to read, and has no effect on tables.
     */
    public Subscription subscribe(String serviceId, Duration timeout) throws InterruptedException {
        Deadline deadline = Deadline.after(timeout);
        SubscriberEntry entry = new SubscriberEntry(core, options.subscribersPath(serviceId));
        AtomicBoolean open = new AtomicBoolean(true);
        Subscription subscription = () -> {
            if (open.getAndSet(false)) {
                core.loop().execute(entry::close);
            }
        };
        core.admit(deadline, options.subscribers(), 0);
        core.loop().execute(entry::create);
        BlockingWaits.forOpening(
                entry.listed(),
                deadline,
                subscription::close,
                () -> new OutcomeUnknownException("The subscriber of " + Text.quote(serviceId)
                        + " was not listed within " + deadline + "; if it was made, it is being removed"));
        return subscription;
    }

    /** The client names of the service's subscribers, sorted. Any client can write one, so treat them as untrusted text. */
    public List<String> subscribers(String serviceId, Duration timeout) throws InterruptedException {
        return SubscriberEntry.read(client(timeout), options.subscribersPath(serviceId));
    }

    /** The service's settings, read afresh. They are empty and at revision 0 if none are stored. */
    public ServiceSettings settings(String serviceId, Duration timeout) throws InterruptedException {
        return settingsNode(serviceId).read(client(timeout));
    }

    /**
     * Replaces all of the service's settings if they are still at the expected revision, and returns the new ones. It
     * can miss that their node is deleted by hand and made again while this very call is under way.
     *
     * @throws WriteConflictException if they are at another revision
     * @throws OutcomeUnknownException if the reply was lost
     */
    public ServiceSettings compareAndSetSettings(
            String serviceId, long expectedRevision, Map<String, String> values, Duration timeout)
            throws InterruptedException {
        return settingsNode(serviceId).compareAndSet(client(timeout), expectedRevision, values);
    }

    /** Follows the service's settings, which need not exist yet. Returns once they are loaded. */
    public SettingsWatch watchSettings(String serviceId, Duration timeout) throws InterruptedException {
        Deadline deadline = Deadline.after(timeout);
        SettingsNode node = settingsNode(serviceId);
        core.admit(deadline, node.path(), 0);
        LiveSettings watch = new LiveSettings(core, node, meters);
        BlockingWaits.forOpening(
                watch.open(), deadline, watch::close, () -> notLoaded("settings", node.path(), deadline));
        return watch;
    }

    private SettingsNode settingsNode(String serviceId) {
        return new SettingsNode(PackageAccess.API, serviceId, options.settingsPath(serviceId));
    }

    private BlockingClient client(Duration timeout) {
        return new BlockingClient(core, Deadline.after(timeout));
    }

    private BatonException notLoaded(String what, String path, Deadline deadline) {
        return new DeadlineExceededException("The " + what + " at " + Text.printable(path) + " were not loaded within "
                + deadline + "; the session is " + Text.tag(core.state()));
    }

    /** The options of a registry. Each setter refuses a bad value at once. Not thread-safe. */
    public static final class Builder {
        private final Core core;
        private final String base;
        private String owners;
        private String subscribers;
        private String settings;
        private Lifetime lifetime = Lifetime.session();
        private boolean springCloudPayload;
        private Duration keepVanished = Duration.ZERO;
        private Duration retention = Duration.ofMinutes(3);
        private int logCapacity = 10_000;

        Builder(Core core, String basePath) {
            this.core = core;
            this.base = Paths.checked(basePath);
            this.owners = base + "-baton/owners";
            this.subscribers = base + "-baton/subscribers";
            this.settings = base + "-baton/settings";
        }

        /** Where providers mark their instances as theirs: {@code <base>-baton/owners} unless set. All must agree on it. */
        public Builder ownersPath(String path) {
            owners = Paths.checked(path);
            return this;
        }

        /** Where subscribers are listed: {@code <base>-baton/subscribers} unless set. */
        public Builder subscribersPath(String path) {
            subscribers = Paths.checked(path);
            return this;
        }

        /** Where services' settings are stored: {@code <base>-baton/settings} unless set. */
        public Builder settingsPath(String path) {
            settings = Paths.checked(path);
            return this;
        }

        /** The lifetime of what is registered through this registry object: the session's unless set. */
        public Builder lifetime(Lifetime lifetime) {
            this.lifetime = requireNonNull(lifetime, "lifetime");
            return this;
        }

        /**
         * Whether to write Spring Cloud's payload, without which its clients see neither metadata nor draining. Off unless
         * set, because it fails the look-ups of Curator clients that lack Spring's class.
         */
        public Builder springCloudPayload(boolean write) {
            springCloudPayload = write;
            return this;
        }

        /**
         * Makes tables keep a service's last endpoints for this long when all of them vanish at once, undrained and
         * unclosed. Zero, the default, keeps none.
         */
        public Builder keepVanishedEndpoints(Duration keepFor) {
            Deadline.checkedNanos("The time to keep vanished endpoints", keepFor);
            keepVanished = keepFor;
            return this;
        }

        /** How far back a table serves deltas: 3 minutes and 10,000 changes unless set, and less far with large records. */
        public Builder changeLog(Duration retention, int maxChanges) {
            if (maxChanges < 1) {
                throw new InvalidInputException("The change log must hold at least one change, not " + maxChanges);
            }
            Deadline.checkedNanos("The change log's retention", retention);
            this.retention = retention;
            logCapacity = maxChanges;
            return this;
        }

        /** Sends nothing. Refuses paths of which one is, or lies below, another. */
        public RouteRegistry build() {
            List<String> paths = List.of(base, owners, subscribers, settings);
            for (String path : paths) {
                Stream<String> atOrBelow = paths.stream().filter(other -> (other + "/").startsWith(path + "/"));
                if (atOrBelow.count() > 1) {
                    throw new InvalidInputException(
                            "The base, owners, subscribers and settings paths must lie apart, but " + Text.quote(path)
                                    + " is or holds another of them");
                }
            }
            return new RouteRegistry(
                    core,
                    new RegistryOptions(
                            base,
                            owners,
                            subscribers,
                            settings,
                            lifetime.mode,
                            lifetime.ttlMillis,
                            springCloudPayload,
                            keepVanished,
                            retention,
                            logCapacity));
        }
    }
}
