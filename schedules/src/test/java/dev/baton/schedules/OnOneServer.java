package dev.baton.schedules;

import dev.baton.testkit.LocalZooKeeper;
import dev.baton.testkit.ZooKeeperExtension;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** Gives each test a schedule of its own on its class's server, and checks afterwards that no runs overlapped or repeated. */
@ExtendWith(ZooKeeperExtension.class)
@Execution(ExecutionMode.CONCURRENT)
abstract class OnOneServer {
    Cast cast;

    @BeforeEach
    void openCast(LocalZooKeeper zooKeeper) {
        cast = new Cast(zooKeeper);
    }

    @AfterEach
    void closeCast() throws Exception {
        cast.close();
    }
}
