package dev.baton.spring.internal.config;

import dev.baton.session.InvalidInputException;
import dev.baton.testkit.LocalZooKeeper;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.beans.factory.DisposableBean;
import org.springframework.util.ClassUtils;

/** The testkit's server as a bean. No signature names the testkit, which most applications do not have. */
final class EmbeddedServer implements DisposableBean {
    private static final Logger LOG = LoggerFactory.getLogger(EmbeddedServer.class);

    private final String connectString;
    private final Runnable stop;

    EmbeddedServer(BatonProperties.Embedded options) {
        if (!ClassUtils.isPresent("dev.baton.testkit.LocalZooKeeper", EmbeddedServer.class.getClassLoader())) {
            throw new InvalidInputException(
                    "baton.embedded.enabled is true, but dev.baton:baton-testkit is not on the class path");
        }
        if (options.port() < 0 || options.port() > 65_535) {
            throw new InvalidInputException("baton.embedded.port must be from 0 to 65535, not " + options.port());
        }
        LocalZooKeeper server = LocalZooKeeper.builder().port(options.port()).start();
        this.connectString = server.connectString();
        this.stop = server::close;
        LOG.warn(
                "Using an embedded ZooKeeper at {}, for tests and trials. It forgets everything at shutdown, and"
                        + " instances that use other servers share no lock with this one",
                connectString);
    }

    String connectString() {
        return connectString;
    }

    @Override
    public void destroy() {
        stop.run();
    }
}
