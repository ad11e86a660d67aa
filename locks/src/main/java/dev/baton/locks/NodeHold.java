package dev.baton.locks;

import dev.baton.session.internal.line.Contender;
import dev.baton.session.internal.line.Role;
import dev.baton.session.internal.recipe.ForwardingGrant;
import dev.baton.session.internal.recipe.LeasedGrant;
import dev.baton.session.internal.runtime.Deadline;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** A hold that rests on one node. */
final class NodeHold extends ForwardingGrant implements Hold {
    private final LeasedGrant grant;
    private final String path;
    private final Role role;
    private final @Nullable Contender contender;

    NodeHold(LeasedGrant grant, String path, Role role, @Nullable Contender contender) {
        super(grant);
        this.grant = grant;
        this.path = path;
        this.role = role;
        this.contender = contender;
    }

    @Override
    public void close() {
        grant.release();
    }

    @Override
    public void release(Duration timeout) throws InterruptedException {
        grant.release(Deadline.after(timeout));
    }

    boolean isOn(FairLock lock) {
        return role == lock.role()
                && path.equals(lock.path())
                && grant.session().core().equals(lock.core());
    }

    LeasedGrant grant() {
        return grant;
    }

    String path() {
        return path;
    }

    Role role() {
        return role;
    }

    /** Null for a hold that did not come from standing in line. */
    @Nullable
    Contender contender() {
        return contender;
    }
}
