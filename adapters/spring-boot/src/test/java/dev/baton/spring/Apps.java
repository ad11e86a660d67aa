package dev.baton.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.baton.session.SessionManager;
import dev.baton.spring.internal.health.HealthPart;
import dev.baton.spring.internal.health.HealthReport;
import dev.baton.testkit.LocalZooKeeper;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.FutureTask;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.data.Stat;
import org.awaitility.Awaitility;
import org.springframework.boot.Banner;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.core.NestedExceptionUtils;
import org.springframework.core.env.StandardEnvironment;

/** Starts one test's Boot applications, on paths of their own, and stops them afterwards. */
final class Apps implements AutoCloseable {
    static final Duration PATIENCE = Duration.ofSeconds(30);

    /** Shared by all test classes, and gone with the JVM. */
    static final LocalZooKeeper ZOOKEEPER = startServer();

    final String root = "/" + UUID.randomUUID();

    private final List<ConfigurableApplicationContext> started = new ArrayList<>();
    private final Map<String, Object> properties = new LinkedHashMap<>(Map.of(
            "baton.connect-string", ZOOKEEPER.connectString() + root,
            "baton.election.takeover-delay", "100ms",
            "server.address", "127.0.0.1",
            "server.port", "0"));

    /** Far quicker to start than all of Boot's auto-configuration. */
    @ImportAutoConfiguration(BatonAutoConfiguration.class)
    static class BatonAlone {}

    private static LocalZooKeeper startServer() {
        // Boot would otherwise reset the JVM's logging for each application.
        System.setProperty("org.springframework.boot.logging.LoggingSystem", "none");
        // It would spend a busy core on classes that few of these applications use.
        System.setProperty("spring.backgroundpreinitializer.ignore", "true");
        LocalZooKeeper server = LocalZooKeeper.start();
        Runtime.getRuntime().addShutdownHook(new Thread(server::close));
        return server;
    }

    static void until(Callable<Boolean> condition) {
        Awaitility.await()
                .dontCatchUncaughtExceptions()
                .atMost(PATIENCE)
                .pollInterval(Duration.ofMillis(10))
                .until(condition);
    }

    /** Sets a property for the applications that are started from now on. */
    Apps with(String property, Object value) {
        properties.put(property, value);
        return this;
    }

    Apps without(String property) {
        properties.remove(property);
        return this;
    }

    /** With the starter and these beans. */
    ConfigurableApplicationContext start(Class<?>... beans) {
        return run(builder(beans).sources(BatonAlone.class));
    }

    SpringApplicationBuilder builder(Class<?>... sources) {
        // Variables such as BATON_USER or SERVER_PORT would win over the test's properties.
        StandardEnvironment environment = new StandardEnvironment();
        environment.getPropertySources().remove(StandardEnvironment.SYSTEM_ENVIRONMENT_PROPERTY_SOURCE_NAME);
        return new SpringApplicationBuilder(sources)
                .environment(environment)
                .web(WebApplicationType.NONE)
                .bannerMode(Banner.Mode.OFF)
                .logStartupInfo(false)
                .registerShutdownHook(false)
                .properties(properties);
    }

    ConfigurableApplicationContext run(SpringApplicationBuilder builder) {
        ConfigurableApplicationContext app = builder.run();
        started.add(app);
        return app;
    }

    /** What a user reads at the bottom of a failed start-up. */
    String refusalOf(Class<?>... beans) {
        return refusalOf(builder(beans).sources(BatonAlone.class));
    }

    String refusalOf(SpringApplicationBuilder builder) {
        Throwable failure = catchThrowable(() -> run(builder));
        assertThat(failure).as("the start-up's failure").isNotNull();
        return NestedExceptionUtils.getMostSpecificCause(failure).toString();
    }

    static void awaitMaster(ConfigurableApplicationContext app, String election) {
        until(() -> app.getBean(Elections.class).leadership(election).isPresent());
    }

    static HealthReport health(ConfigurableApplicationContext app) {
        return HealthReport.of(
                app.getBean(SessionManager.class),
                app.getBeanProvider(HealthPart.class).stream().toList());
    }

    static void awaitState(ConfigurableApplicationContext app, String election, String state) {
        until(() -> Map.of(election, state).equals(health(app).details().get("elections")));
    }

    /** The state of one election, listener, schedule or shard group. */
    static String stateOf(ConfigurableApplicationContext app, String group, String name) {
        return String.valueOf(((Map<?, ?>) health(app).details().get(group)).get(name));
    }

    static <T> FutureTask<T> inBackground(Callable<T> work) {
        FutureTask<T> task = new FutureTask<>(work);
        new Thread(task).start();
        return task;
    }

    static FutureTask<Boolean> closeInBackground(ConfigurableApplicationContext app) {
        return inBackground(() -> {
            app.close();
            return true;
        });
    }

    /** Deletes the nodes by which grants below the path stand, as an operator's mistake would. */
    void deleteGrantsBelow(String path) throws Exception {
        for (String node : ephemeralsBelow(path)) {
            ZOOKEEPER.client().delete().quietly().forPath(node);
        }
    }

    List<String> ephemeralsBelow(String path) throws Exception {
        List<String> found = new ArrayList<>();
        try {
            for (String child : ZOOKEEPER.client().getChildren().forPath(root + path)) {
                found.addAll(ephemeralsBelow(path + "/" + child));
            }
        } catch (KeeperException.NoNodeException gone) {
            return found;
        }
        Stat stat = ZOOKEEPER.client().checkExists().forPath(root + path);
        if (stat != null && stat.getEphemeralOwner() != 0) {
            found.add(root + path);
        }
        return found;
    }

    @Override
    public void close() {
        started.forEach(ConfigurableApplicationContext::close);
    }
}
