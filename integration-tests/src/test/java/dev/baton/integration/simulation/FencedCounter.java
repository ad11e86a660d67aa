package dev.baton.integration.simulation;

import dev.baton.session.BatonException;
import dev.baton.session.ClosedException;
import dev.baton.session.DeadlineExceededException;
import dev.baton.session.EndReason;
import dev.baton.session.Grant;
import dev.baton.session.GrantLostException;
import dev.baton.session.OutcomeUnknownException;
import dev.baton.session.Writes;
import dev.baton.session.internal.client.Core;
import dev.baton.session.internal.recipe.GuardedWrite;
import dev.baton.session.internal.recipe.LeasedGrant;
import dev.baton.session.internal.runtime.Futures;
import dev.baton.session.internal.wire.Op;
import dev.baton.session.internal.wire.Request;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.zookeeper.CreateMode;

/** A holder that reads its resource's counter and writes it back one higher, with nothing but its grant for a guard. */
final class FencedCounter {
    private static final List<Class<? extends Throwable>> POSSIBLE = List.of(
            GrantLostException.class,
            OutcomeUnknownException.class,
            DeadlineExceededException.class,
            ClosedException.class);

    private final Stage stage;
    private final Client client;
    private final Tenure tenure;
    private final Grant grant;
    private final LeasedGrant inner;
    private final String path;

    /** Without the inner grant, which may be null, no write can be waited for. */
    FencedCounter(Stage stage, Client client, Tenure tenure, Grant grant, LeasedGrant inner) {
        this.stage = stage;
        this.client = client;
        this.tenure = tenure;
        this.grant = grant;
        this.inner = inner;
        this.path = FencingChecker.counterOf(tenure.resource());
    }

    static void create(Stage stage, String resource) {
        stage.ensemble.writeByHand(Op.create(FencingChecker.counterOf(resource), Op.NO_DATA, CreateMode.PERSISTENT));
    }

    /** Raises the counter once or more. The last step runs once a write is on its way, or none will be. */
    void raise(Runnable lastStep) {
        Core core = client.core();
        core.loop()
                .execute(() -> core.session().retrying(new Request.GetData(path, false), read -> {
                    // The time between the read and the write is the pause that no check of validity can cover.
                    long pause = stage.world.chance(0.5) ? 0 : stage.userTime();
                    client.host.after(
                            pause, read.isOk() ? () -> write(read.value().data(), lastStep) : lastStep);
                }));
    }

    private void write(byte[] read, Runnable lastStep) {
        FencingChecker.Increment increment = stage.fencing.after(read, tenure);
        Writes writes = Writes.transaction().setData(path, increment.toBytes());
        if (inner == null || stage.world.chance(0.3)) {
            writeWithoutWaiting(increment, writes);
            lastStep.run();
            return;
        }
        CompletableFuture<?> outcome = GuardedWrite.start(inner, writes);
        Futures.onDone(outcome, applied -> stage.fencing.confirmed(increment), error -> failed(increment, error));
        Runnable next = stage.world.chance(0.3) ? () -> raise(lastStep) : lastStep;
        Futures.onDone(outcome, () -> client.host.soon(next));
    }

    private void writeWithoutWaiting(FencingChecker.Increment increment, Writes writes) {
        try {
            grant.write(writes, Duration.ZERO);
            stage.fencing.confirmed(increment);
        } catch (BatonException | InterruptedException e) {
            failed(increment, e);
        }
    }

    private void failed(FencingChecker.Increment increment, Throwable error) {
        if (!(error instanceof GrantLostException lost && lost.reason() == EndReason.RELEASED)) {
            stage.failed("A guarded write of " + client, error, POSSIBLE);
        }
        if (!(error instanceof OutcomeUnknownException)) {
            stage.fencing.refused(increment);
        }
    }
}
