package dev.baton.integration.simulation;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.baton.registry.Endpoint;
import dev.baton.registry.ServiceDescriptor;
import dev.baton.registry.ServiceRoute;
import dev.baton.session.internal.wire.Op;
import java.util.List;
import java.util.Optional;
import org.apache.zookeeper.CreateMode;
import org.junit.jupiter.api.Test;

/** Bad histories of a registry. */
class RouteCheckerTest {
    private static final String INSTANCE = "/s/orders/one";

    private final History history = new History();
    private final RouteChecker routes = new RouteChecker(history.world, "/s", true);
    private final RouteChecker.Author author = new RouteChecker.Author(INSTANCE);
    private final RouteChecker.View view = routes.new View(false);

    RouteCheckerTest() {
        history.watchedBy(routes::committed, "/s", "/s/orders");
        history.commit(1, Op.create(INSTANCE, record(routes.nextEdition(author)), CreateMode.EPHEMERAL));
        store(routes.nextEdition(author));
    }

    private static byte[] record(int edition) {
        return ("{\"edition\":\"" + edition + "\"}").getBytes(UTF_8);
    }

    private void store(int edition) {
        history.commit(1, Op.setData(INSTANCE, record(edition), Op.ANY_VERSION));
    }

    private static Optional<ServiceRoute> route(int edition) {
        Endpoint endpoint = Endpoint.of("host", 1).withId("one").withMetadata(RouteChecker.EDITION, "" + edition);
        return Optional.of(ServiceRoute.of(ServiceDescriptor.of("orders"), List.of(endpoint)));
    }

    @Test
    void tableMovesBackwards() {
        view.changed("orders", Optional.empty(), route(1));
        history.isCaughtBy("table", () -> view.changed("orders", route(1), route(0)));
    }

    @Test
    void tableShowsAGapThatNeverWas() {
        view.changed("orders", Optional.empty(), route(0));
        history.isCaughtBy("table", () -> view.changed("orders", route(0), Optional.empty()));
    }

    @Test
    void eventDoesNotFollowTheLast() {
        history.isCaughtBy("events", () -> view.changed("orders", route(0), route(1)));
    }

    @Test
    void replicaDiffersFromItsTable() {
        routes.replicated(true, List.of(route(1).get()), List.of(route(1).get()));
        history.isCaughtBy("replica", () -> routes.replicated(true, List.of(route(0).get()), List.of(route(1).get())));
    }

    @Test
    void olderIntentOverwritesANewer() {
        history.isCaughtBy("registration", () -> store(0));
    }

    @Test
    void outsiderBringsBackAnOlderIntent() {
        history.commit(Txn.OUTSIDER, Op.setData(INSTANCE, record(1), Op.ANY_VERSION));
        history.isCaughtBy(
                "registration", () -> history.commit(Txn.OUTSIDER, Op.setData(INSTANCE, record(0), Op.ANY_VERSION)));
    }

    @Test
    void anothersInstanceRemoved() {
        history.isCaughtBy("registration", () -> history.commit(2, Op.delete(INSTANCE)));
    }

    @Test
    void supersededByNobody() {
        history.isCaughtBy("registration", () -> routes.superseded(author));
    }

    @Test
    void updateConfirmedButNotStored() {
        routes.confirmed(author, 0);
        history.isCaughtBy("outcome", () -> routes.confirmed(author, routes.nextEdition(author)));
    }

    @Test
    void removalConfirmedButNotDone() {
        history.isCaughtBy("outcome", () -> routes.removalConfirmed(author));
    }

    @Test
    void permanentInstanceAppearsAfterItsRemoval() {
        author.leaving = true;
        history.commit(1, Op.delete(INSTANCE));
        routes.removalConfirmed(author);
        history.isCaughtBy("outcome", () -> history.commit(1, Op.create(INSTANCE, record(1), CreateMode.PERSISTENT)));
    }

    @Test
    void instanceLostToABlip() {
        history.isCaughtBy("blip", () -> history.expire(1));
    }
}
