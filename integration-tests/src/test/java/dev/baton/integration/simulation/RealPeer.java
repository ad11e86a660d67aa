package dev.baton.integration.simulation;

import dev.baton.session.internal.wire.Wire;
import dev.baton.session.internal.wire.WireDriver;
import dev.baton.testkit.Link;
import dev.baton.testkit.LocalZooKeeper;
import dev.baton.testkit.SeenRequest;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.function.BooleanSupplier;
import org.awaitility.Awaitility;

/** A bare session on a real server. */
final class RealPeer extends Peer {
    private final Link link;
    private final WireDriver driver;

    RealPeer(LocalZooKeeper zooKeeper) {
        link = zooKeeper.newLink();
        try {
            driver = new WireDriver(link.connectString(), Duration.ofSeconds(40), this);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        await(() -> connected);
    }

    @Override
    Wire wire() {
        return driver.wire();
    }

    @Override
    void await(BooleanSupplier condition) {
        Awaitility.await()
                .dontCatchUncaughtExceptions()
                .pollInSameThread()
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(1))
                .atMost(Duration.ofSeconds(60))
                .until(condition::getAsBoolean);
    }

    @Override
    void cut() {
        link.cut();
    }

    @Override
    void heal() {
        link.heal();
    }

    @Override
    void loseNextReply() {
        link.loseReply(SeenRequest::isWrite);
    }

    @Override
    void giveUp() {
        driver.giveUp();
    }

    @Override
    void close() {
        driver.close();
        link.close();
    }
}
