package dev.baton.testkit;

import java.util.Objects;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ExtensionContext.Namespace;
import org.junit.jupiter.api.extension.ExtensionContext.Store;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolver;

/**
 * Gives a JUnit Jupiter test class one {@link LocalZooKeeper}, and its tests their own {@link Link}s, as parameters of
 * the constructor, of lifecycle methods and of tests. Needs JUnit 5.12 or later.
 *
 * <p>The server starts when first asked for and closes after the class; nested classes share it. Each {@code Link}
 * parameter is a new link, which closes after the test and its {@code @AfterEach} methods (or after the class, if it
 * was given to a {@code @BeforeAll} method).
 *
 * <p>Safe for tests that run concurrently. Nodes are not removed between tests, so give each test its own paths.
 */
public final class ZooKeeperExtension implements ParameterResolver {
    private static final Namespace NAMESPACE = Namespace.create(ZooKeeperExtension.class);

    private final LocalZooKeeper.Builder settings;

    /** One stand-alone server with the default settings, for {@code @ExtendWith}. */
    public ZooKeeperExtension() {
        this(LocalZooKeeper.builder());
    }

    /** Servers with the given settings, for a static {@code @RegisterExtension} field. */
    public ZooKeeperExtension(LocalZooKeeper.Builder settings) {
        this.settings = Objects.requireNonNull(settings, "settings");
    }

    @Override
    public ExtensionContextScope getTestInstantiationExtensionContextScope(ExtensionContext root) {
        return ExtensionContextScope.TEST_METHOD;
    }

    @Override
    public boolean supportsParameter(ParameterContext parameter, ExtensionContext context) {
        Class<?> type = parameter.getParameter().getType();
        return type == LocalZooKeeper.class || type == Link.class;
    }

    @Override
    public Object resolveParameter(ParameterContext parameter, ExtensionContext context) {
        LocalZooKeeper zooKeeper = zooKeeper(context);
        if (parameter.getParameter().getType() == LocalZooKeeper.class) {
            return zooKeeper;
        }
        Link link = zooKeeper.newLink();
        // JUnit closes what a store holds when its context ends.
        context.getStore(NAMESPACE).put(link, new Owned(link));
        return link;
    }

    private synchronized LocalZooKeeper zooKeeper(ExtensionContext context) {
        ExtensionContext outermostClass = context;
        while (outermostClass
                .getParent()
                .flatMap(ExtensionContext::getTestClass)
                .isPresent()) {
            outermostClass = outermostClass.getParent().orElseThrow();
        }
        Store store = outermostClass.getStore(NAMESPACE);
        Owned server = store.get(this, Owned.class);
        if (server == null) {
            server = new Owned(settings.start());
            store.put(this, server);
        }
        return (LocalZooKeeper) server.resource();
    }

    /** JUnit 5.12, which Spring Boot 3.5 brings, closes only a CloseableResource. Later ones ask for both types. */
    @SuppressWarnings("deprecation")
    private record Owned(AutoCloseable resource) implements AutoCloseable, Store.CloseableResource {
        @Override
        public void close() throws Exception {
            resource.close();
        }
    }
}
