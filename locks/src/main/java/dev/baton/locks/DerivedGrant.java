package dev.baton.locks;

import static java.util.Objects.requireNonNull;

import dev.baton.session.BatonException;
import dev.baton.session.EndReason;
import dev.baton.session.Subscription;
import dev.baton.session.WriteConflictException;
import dev.baton.session.internal.client.Lease;
import dev.baton.session.internal.recipe.LeasedGrant;
import dev.baton.session.internal.recipe.LongHold;
import dev.baton.session.internal.recipe.OwnNode;
import dev.baton.session.internal.wire.Op;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import org.apache.zookeeper.CreateMode;
import org.jspecify.annotations.Nullable;

/**
 * A grant that needs no waiting, because another grant vouches for it: a writer's read hold, or the permits that the head
 * of a line takes. Its node is made only if the other's still stands, and it inherits the token. Runs on the loop.
 */
final class DerivedGrant implements OwnNode.Listener {
    private final LeasedGrant source;
    private final byte[] data;
    final CompletableFuture<LeasedGrant> granted = new CompletableFuture<>();
    private String what = "";
    private @Nullable OwnNode node;
    private @Nullable LeasedGrant grant;
    private Subscription awaitingLease = () -> {};
    private Subscription longHold = () -> {};

    DerivedGrant(LeasedGrant source, byte[] data) {
        this.source = source;
        this.data = data;
    }

    void start(String path, String what) {
        if (!source.isValid()) {
            granted.completeExceptionally(source.lost());
            return;
        }
        this.what = what;
        node = new OwnNode(source.session(), source.guards(), Op.create(path, data, CreateMode.EPHEMERAL), what, this);
        node.create();
    }

    /** Does nothing once granted. */
    void abandon() {
        if (grant == null && node != null) {
            awaitingLease.close();
            node.remove();
        }
    }

    @Override
    public void created() {
        OwnNode own = requireNonNull(node);
        Lease lease = source.session().lease();
        if (lease.canGrant()) {
            grant = LeasedGrant.begin(source.session(), what, source.token(), List.of(Op.check(own.path())), reason -> {
                longHold.close();
                own.remove();
            });
            longHold = LongHold.begin(grant, own.path(), null);
            granted.complete(grant);
        } else {
            awaitingLease = lease.whenGrantable(this::created);
        }
    }

    @Override
    public void stuck(BatonException why) {
        if (grant != null) {
            grant.nodeStuck(why);
        }
    }

    @Override
    public void gone(@Nullable BatonException cause) {
        awaitingLease.close();
        longHold.close();
        if (grant != null) {
            grant.nodeGone(cause);
        } else if (cause instanceof WriteConflictException) {
            source.end(EndReason.NODE_DELETED);
            granted.completeExceptionally(source.lost());
        } else {
            granted.completeExceptionally(cause != null ? cause : new CancellationException());
        }
    }
}
