package dev.baton.spring.internal.routes;

import dev.baton.registry.HealthCheck;
import dev.baton.registry.Registration;
import dev.baton.registry.RouteRegistry;
import dev.baton.registry.ServiceDescriptor;
import dev.baton.session.BatonException;
import dev.baton.session.OutcomeUnknownException;
import dev.baton.session.internal.runtime.Text;
import dev.baton.spring.internal.health.HealthPart;
import dev.baton.spring.internal.health.HealthReport;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.boot.availability.AvailabilityChangeEvent;
import org.springframework.boot.availability.ReadinessState;
import org.springframework.context.ApplicationContext;
import org.springframework.context.ApplicationListener;
import org.springframework.context.SmartLifecycle;

/**
 * Keeps the application's registry entry in step with its readiness: made when it first accepts traffic, draining while
 * it refuses traffic, and gone before its web server stops. Thread-safe.
 */
final class RouteLifecycle
        implements SmartLifecycle, HealthPart, ApplicationListener<AvailabilityChangeEvent<ReadinessState>> {
    private static final Logger LOG = LoggerFactory.getLogger(RouteLifecycle.class);
    private static final Duration SHUTDOWN_WRITE_LIMIT = Duration.ofSeconds(3);

    private final RouteRegistry registry;
    private final OwnRoute route;
    private final ServiceDescriptor descriptor;
    private final ApplicationContext context;
    private volatile @Nullable Registration registration;
    private volatile boolean running;
    private boolean ready;

    RouteLifecycle(RouteRegistry registry, OwnRoute route, ApplicationContext context) {
        this.registry = registry;
        this.route = route;
        this.descriptor = route.descriptor();
        this.context = context;
    }

    /** Stops after the elections, whose jobs Spring no longer schedules by then, and before the web server. */
    @Override
    public int getPhase() {
        return DEFAULT_PHASE - 1;
    }

    @Override
    public synchronized void start() {
        running = true;
        follow();
    }

    @Override
    public synchronized void onApplicationEvent(AvailabilityChangeEvent<ReadinessState> event) {
        // A child context's events come here too.
        if (event.getSource() instanceof ApplicationContext source && !source.equals(context)) {
            return;
        }
        ready = event.getState() == ReadinessState.ACCEPTING_TRAFFIC;
        if (running) {
            follow();
        }
    }

    private void follow() {
        try {
            Registration made = registration;
            if (made != null) {
                markDraining(made, !ready);
            } else if (ready) {
                register();
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            if (registration == null) {
                throw new OutcomeUnknownException("Interrupted while registering " + descriptor);
            }
        }
    }

    private void register() throws InterruptedException {
        // Only now, since the check may need the health indicator, which needs this bean.
        HealthCheck check = context.getBeanProvider(HealthCheck.class).getIfAvailable();
        Duration timeout = route.options().timeout();
        Registration made = check == null
                ? registry.register(descriptor, route.endpoint(), timeout)
                : registry.register(descriptor, route.endpoint(), check, timeout);
        registration = made;
        LOG.info("Registered {} as {}", made.endpoint(), descriptor);
    }

    /** Does not hold up whoever reports readiness: the change stays wanted until ZooKeeper has it. */
    private static void markDraining(Registration made, boolean draining) throws InterruptedException {
        try {
            made.update(made.endpoint().withDraining(draining), Duration.ZERO);
        } catch (BatonException pendingOrEnded) {
            LOG.debug("Draining={} is not stored yet: {}", draining, pendingOrEnded.getMessage());
        }
    }

    @Override
    public void stop() {
        Registration made;
        synchronized (this) {
            running = false;
            made = registration;
            registration = null;
        }
        if (made == null) {
            return;
        }
        try (made) {
            made.drain(SHUTDOWN_WRITE_LIMIT);
            TimeUnit.MILLISECONDS.sleep(route.options().drainTime().toMillis());
            made.deregister(SHUTDOWN_WRITE_LIMIT);
        } catch (BatonException e) {
            LOG.warn("Shutting down without having drained and removed the route: {}", e.getMessage());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    @Override
    public boolean isRunning() {
        return running;
    }

    @Override
    public void addTo(HealthReport report) {
        Registration made = registration;
        if (made == null) {
            report.add("route", "unregistered", true);
            return;
        }
        Registration.State state = made.state();
        boolean registered = state == Registration.State.REGISTERED;
        // Up even so: a check that asks for the application's health could otherwise never pass again.
        report.add("route", registered && !made.isHealthy() ? "unhealthy" : Text.tag(state), registered);
    }
}
