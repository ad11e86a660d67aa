package dev.baton.testkit.internal;

import org.apache.curator.framework.CuratorFramework;
import org.apache.zookeeper.ZooKeeper;

/** Makes a client give up its session while the server still holds it, so that its ephemeral nodes linger. */
public final class GhostSession {
    private GhostSession() {}

    /** The client goes on to a new session. End the old one with {@code LocalZooKeeper.expire}. */
    public static void leaveBehind(CuratorFramework client) throws Exception {
        ZooKeeper handle = client.getZookeeperClient().getZooKeeper();
        // The event is queued before the handle is marked dead. A close in between, which takes this monitor, would
        // reach the server and end the session after all.
        synchronized (handle) {
            handle.getTestable().injectSessionExpiration();
        }
    }
}
