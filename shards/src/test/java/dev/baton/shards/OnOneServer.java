package dev.baton.shards;

import dev.baton.testkit.LocalZooKeeper;
import dev.baton.testkit.ZooKeeperExtension;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** Gives each test a group of its own on its class's server, and checks afterwards that no shard had two owners. */
@ExtendWith(ZooKeeperExtension.class)
@Execution(ExecutionMode.CONCURRENT)
abstract class OnOneServer {
    Fleet fleet;

    @BeforeEach
    void openFleet(LocalZooKeeper zooKeeper) {
        fleet = new Fleet(zooKeeper);
    }

    @AfterEach
    void closeFleet() throws Exception {
        fleet.close();
    }
}
