package dev.baton.integration.simulation;

import dev.baton.session.internal.client.Core;
import dev.baton.session.internal.wire.Op;
import dev.baton.session.internal.wire.Request;
import java.util.List;
import java.util.Optional;
import org.apache.zookeeper.CreateMode;

/** Keeps each client's slow link full of large reads and writes for as long as the faults last. */
final class BulkWorkload implements Workload {
    static final String ROOT = "/bulk";

    private static final byte[] LARGE = new byte[200_000];

    private final Stage stage;

    BulkWorkload(Stage stage) {
        this.stage = stage;
        stage.ensemble.writeByHand(Op.create(ROOT, LARGE, CreateMode.PERSISTENT));
    }

    @Override
    public void start(Client client) {
        client.host.limitBandwidth(10_000_000);
        client.core().takeTurns(ROOT);
        for (int i = 0; i < 16; i++) {
            repeat(
                    client,
                    i % 4 == 0
                            ? Request.write(Op.setData(ROOT, LARGE, Op.ANY_VERSION))
                            : new Request.GetMany(List.of(ROOT), LARGE.length));
        }
    }

    private void repeat(Client client, Request<?> request) {
        Core core = client.core();
        if (client.isUp() && !stage.isCalm()) {
            core.loop()
                    .execute(() -> core.session().send(request, result -> {
                        stage.world.count("bulk requests");
                        client.host.soon(() -> repeat(client, request));
                    }));
        }
    }

    @Override
    public void editByHand() {}

    @Override
    public Optional<String> owed() {
        return Optional.empty();
    }

    @Override
    public boolean keeps(String path) {
        return path.equals(ROOT);
    }
}
