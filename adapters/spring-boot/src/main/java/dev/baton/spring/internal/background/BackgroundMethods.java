package dev.baton.spring.internal.background;

import dev.baton.session.internal.runtime.Deadline;
import dev.baton.session.internal.runtime.Futures;
import dev.baton.session.internal.runtime.Text;
import dev.baton.spring.internal.background.BackgroundMethod.Health;
import dev.baton.spring.internal.background.BackgroundMethod.Started;
import dev.baton.spring.internal.config.BatonProperties;
import dev.baton.spring.internal.health.HealthPart;
import dev.baton.spring.internal.health.HealthReport;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.boot.context.event.ApplicationReadyEvent;
import org.springframework.context.ApplicationContext;
import org.springframework.context.ApplicationEvent;
import org.springframework.context.SmartLifecycle;
import org.springframework.context.event.ContextClosedEvent;
import org.springframework.context.event.SmartApplicationListener;

/**
 * Runs the listeners, schedules and shard workers while the application is both started and ready. They stop at the first
 * news of its closing, before any other bean has been told: schedulers, for one, refuse work from that moment. Thread-safe.
 */
final class BackgroundMethods implements SmartLifecycle, SmartApplicationListener, HealthPart {
    private static final Logger LOG = LoggerFactory.getLogger(BackgroundMethods.class);
    /** For interrupted methods to return, and for the last outcomes to be stored. */
    private static final Duration LAST_WAIT = Duration.ofSeconds(5);

    private final Supplier<List<BackgroundMethod>> source;
    private final BatonProperties.Background options;
    private final ApplicationContext context;
    private final Map<BackgroundMethod, Started> started = new ConcurrentHashMap<>();
    private volatile List<BackgroundMethod> methods = List.of();
    private volatile boolean running;
    private boolean ready;
    private volatile CompletableFuture<Void> keepAlive = CompletableFuture.completedFuture(null);

    BackgroundMethods(
            Supplier<List<BackgroundMethod>> source, BatonProperties.Background options, ApplicationContext context) {
        this.source = source;
        this.options = options;
        this.context = context;
        // Only a SpringApplication, which registers this bean, ever reports that it is ready.
        this.ready = !context.containsLocalBean("springApplicationArguments");
    }

    /** Checks all methods before any starts, and even where they are not to run. */
    @Override
    public synchronized void start() {
        List<BackgroundMethod> enabled =
                source.get().stream().filter(BackgroundMethod::isEnabled).toList();
        refuseSharedNames(enabled);
        methods = options.enabled() ? enabled : List.of();
        started.clear();
        running = true;
        startIfReady();
    }

    private static void refuseSharedNames(List<BackgroundMethod> all) {
        Map<List<String>, BackgroundMethod> byName = new HashMap<>();
        for (BackgroundMethod method : all) {
            BackgroundMethod other = byName.put(List.of(method.group, method.name), method);
            if (other != null) {
                throw method.annotated()
                        .refusal(other.annotated() + " is also named " + Text.quote(method.name)
                                + ", so each would get only some of the work");
            }
        }
    }

    private void startIfReady() {
        if (running && ready) {
            methods.forEach(method -> started.computeIfAbsent(method, BackgroundMethod::start));
            if (!methods.isEmpty() && keepAlive.isDone()) {
                keepProcessAlive();
            }
        }
    }

    /** Baton's threads are daemons, so an application with no web server would exit as soon as it had started. */
    private void keepProcessAlive() {
        keepAlive = new CompletableFuture<>();
        Thread thread = new Thread(keepAlive::join, "baton-keep-alive");
        thread.setDaemon(false);
        thread.start();
    }

    @Override
    public boolean supportsEventType(Class<? extends ApplicationEvent> type) {
        return ApplicationReadyEvent.class.isAssignableFrom(type) || ContextClosedEvent.class.isAssignableFrom(type);
    }

    @Override
    public int getOrder() {
        return HIGHEST_PRECEDENCE;
    }

    /** A child context's events come here too. */
    @Override
    public void onApplicationEvent(ApplicationEvent event) {
        if (event instanceof ApplicationReadyEvent up
                && up.getApplicationContext().equals(context)) {
            synchronized (this) {
                ready = true;
                startIfReady();
            }
        } else if (event instanceof ContextClosedEvent closed
                && closed.getApplicationContext().equals(context)) {
            stop();
        }
    }

    @Override
    public boolean supportsAsyncExecution() {
        return false;
    }

    /** All begin to stop before any is waited for. */
    @Override
    public void stop() {
        CompletableFuture<?> stopped;
        synchronized (this) {
            if (!running) {
                return;
            }
            running = false;
            stopped = Futures.allOf(started.values().stream()
                    .map(each -> each.stop().toCompletableFuture())
                    .toList());
        }
        CompletableFuture<?> returned = Futures.allOf(
                methods.stream().map(method -> method.calls.whenEnded()).toList());
        if (!Deadline.after(options.shutdownGrace()).awaitUninterruptibly(returned)) {
            LOG.warn("Interrupting the methods that outlasted baton.background.shutdown-grace");
            methods.forEach(method -> method.calls.interrupt());
        }
        if (!Deadline.after(LAST_WAIT).awaitUninterruptibly(stopped)) {
            LOG.warn(
                    "Shutting down before all listeners, schedules and shard workers have ended; their work is repeated");
        }
        keepAlive.complete(null);
    }

    @Override
    public boolean isRunning() {
        return running;
    }

    @Override
    public void addTo(HealthReport report) {
        for (BackgroundMethod method : methods) {
            Started recipe = started.get(method);
            Health health = recipe == null ? new Health("not started", true) : recipe.health();
            report.add(method.group, method.name, health.state(), health.isUp());
        }
    }
}
