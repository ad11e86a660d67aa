package dev.baton.session.internal.recipe;

import dev.baton.session.EndReason;
import dev.baton.session.Grant;
import dev.baton.session.GrantLostException;
import dev.baton.session.Subscription;
import dev.baton.session.Writes;
import dev.baton.session.internal.client.BlockingCall;
import dev.baton.session.internal.client.Call;
import dev.baton.session.internal.client.Session;
import dev.baton.session.internal.runtime.Deadline;
import dev.baton.session.internal.runtime.Futures;
import dev.baton.session.internal.wire.Op;
import dev.baton.session.internal.wire.Request;
import dev.baton.session.internal.wire.Result;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.zookeeper.KeeperException.Code;
import org.jspecify.annotations.Nullable;

/** A user's writes in one transaction with the guards of their grants. It is sent once, on the grants' own session. */
public final class GuardedWrite {
    private final List<LeasedGrant> grants;
    private final Session session;
    private final Request.Write request;
    private final int firstUserOp;
    private final BlockingCall<List<Op.Applied>> pending = new BlockingCall<>(true);

    private GuardedWrite(List<LeasedGrant> grants, List<Op> writes) {
        List<Op> ops = new ArrayList<>();
        grants.forEach(grant -> ops.addAll(grant.guards()));
        this.firstUserOp = ops.size();
        ops.addAll(writes);
        this.grants = grants;
        this.session = grants.get(0).session();
        this.request = new Request.Write(ops);
    }

    /** Blocks as {@link Grant#write} describes. Valid grants of one manager always share a session. */
    public static void apply(List<LeasedGrant> grants, Writes writes, Duration timeout) throws InterruptedException {
        Deadline deadline = Deadline.after(timeout);
        GuardedWrite write = new GuardedWrite(grants, ((WriteList) writes).ops());
        write.pending.admit(write.session.core(), write.request, deadline);
        write.start().await(deadline, "The write to " + write.request.subject());
    }

    /** Starts the write without blocking. Thread-safe. */
    public static CompletableFuture<?> start(LeasedGrant grant, Writes writes) {
        return new GuardedWrite(List.of(grant), ((WriteList) writes).ops())
                .start()
                .result();
    }

    private BlockingCall<List<Op.Applied>> start() {
        pending.start(session.core().loop(), () -> send(pending.result()));
        return pending;
    }

    private @Nullable Call<?> send(CompletableFuture<List<Op.Applied>> outcome) {
        GrantLostException lost = loss();
        if (lost != null) {
            outcome.completeExceptionally(lost);
            return null;
        }
        grants.forEach(grant -> grant.countUnsettledWrites(1));
        Call<?> call = session.send(request, result -> answered(result, outcome));
        // A write that is still waiting for a connection must not outlive its grant.
        List<Subscription> ends = grants.stream()
                .map(grant -> grant.onEnded(() -> {
                    if (call.cancel()) {
                        outcome.completeExceptionally(grant.lost());
                    }
                }))
                .toList();
        Futures.onDone(outcome, () -> session.core().loop().execute(() -> ends.forEach(Subscription::close)));
        return call;
    }

    private void answered(Result<List<Op.Applied>> result, CompletableFuture<List<Op.Applied>> outcome) {
        if (!result.inDoubt()) {
            grants.forEach(grant -> grant.countUnsettledWrites(-1));
        }
        if (result.isOk()) {
            outcome.complete(result.value());
            return;
        }
        boolean guardFailed = result.failedOp() < firstUserOp && (result.is(Code.NONODE) || result.is(Code.BADVERSION));
        if (guardFailed) {
            Op guard = request.ops().get(result.failedOp());
            grants.stream()
                    .filter(grant -> grant.guards().contains(guard))
                    .forEach(grant -> grant.end(EndReason.NODE_DELETED));
        }
        GrantLostException lost = (guardFailed || result.is(Code.SESSIONEXPIRED)) && !result.inDoubt() ? loss() : null;
        outcome.completeExceptionally(lost != null ? lost : session.core().error(request, result));
    }

    private @Nullable GrantLostException loss() {
        return grants.stream()
                .filter(grant -> !grant.isValid())
                .findFirst()
                .map(LeasedGrant::lost)
                .orElse(null);
    }
}
