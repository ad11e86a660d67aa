package dev.baton.session;

import io.micrometer.core.instrument.MeterRegistry;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import org.apache.curator.framework.CuratorFramework;
import org.apache.curator.framework.CuratorFrameworkFactory;
import org.apache.zookeeper.data.ACL;

/**
 * One ZooKeeper session for all of a process's recipes. It connects in the background, reconnects for ever and replaces
 * a session that has expired. Grants belong to the session that they were given on and end with it.
 *
 * <p>Thread-safe. Listeners and the stages of Baton's futures run on the callback executor, never on the session's own
 * threads. Not for users to implement.
 */
public interface SessionManager extends AutoCloseable {
    /**
     * Starts describing a session.
     *
     * @param connectString hosts with optional ports and an optional chroot, such as {@code zk1:2181,zk2/shop}
     * @throws InvalidInputException if it cannot be read
     */
    static Builder builder(String connectString) {
        return new SessionSettings(connectString);
    }

    /**
     * Waits until the session is connected. Recipes wait by themselves, so this is only for failing early.
     *
     * @throws DeadlineExceededException naming what is wrong with each server
     * @throws AccessDeniedException if the login was refused
     */
    void awaitConnected(Duration timeout) throws InterruptedException;

    SessionState state();

    /**
     * Reports each later event, in order and one at a time, on the callback executor. A listener that falls 256 events
     * behind gets the last of each type.
     */
    Subscription addListener(Consumer<SessionEvent> listener);

    /** Curator on this same session, below the chroot. Closing it closes this manager. */
    CuratorFramework curator();

    /**
     * Ends every grant, gives acknowledgements up to 3 seconds to reach the server, and closes the session, waiting up to
     * 2 seconds for that. Safe to repeat.
     */
    @Override
    void close();

    /** The options of a session. Each setter refuses a bad value at once. Not thread-safe, and not for users to implement. */
    interface Builder {
        /** How long a silent client keeps its nodes: 20 seconds by default. The server may grant more or less. */
        Builder sessionTimeout(Duration timeout);

        /** Logs in with the digest scheme. New nodes are then open to this user alone, unless {@link #acl} is set. */
        Builder digest(String user, String password);

        /** The ACL of every new node. Clients that share a recipe need all rights on each other's nodes. */
        Builder acl(List<ACL> acl);

        /** Connects over TLS. */
        Builder tls(Tls tls);

        /** Adjusts Curator's builder after Baton's own settings. It must leave the ZooKeeper factory alone. */
        Builder configureCurator(Consumer<CuratorFrameworkFactory.Builder> hook);

        /** Runs listeners, handlers and stages of futures. The default is a pool that grows as needed. */
        Builder callbackExecutor(Executor executor);

        /** Receives the {@code baton.*} meters. They are removed when the manager closes. */
        Builder meterRegistry(MeterRegistry registry);

        /** The {@code session} tag of the meters, {@code default} unless set. */
        Builder name(String name);

        /** What others see for this client where it gives no label. The default is {@code pid@host}. */
        Builder clientName(String clientName);

        /**
         * Starts connecting and returns at once. The servers need not be up.
         *
         * @throws IncompatibleException if ZooKeeper's client is older than 3.9.2, or Curator than 5.5.0
         */
        SessionManager build();
    }
}
