package dev.baton.session.internal.recipe;

import dev.baton.session.EndReason;
import dev.baton.session.Grant;
import dev.baton.session.Writes;
import java.time.Duration;
import java.util.concurrent.CompletionStage;

/** The base of the grants that users see, which hides what only recipes may call. Thread-safe. */
public class ForwardingGrant implements Grant {
    private final Grant grant;

    public ForwardingGrant(Grant grant) {
        this.grant = grant;
    }

    /** What a recipe's grant stands for, for Baton's own tools. */
    public static Grant unwrap(Grant shown) {
        return shown instanceof ForwardingGrant view ? unwrap(view.grant) : shown;
    }

    @Override
    public final long token() {
        return grant.token();
    }

    @Override
    public final boolean isValid() {
        return grant.isValid();
    }

    @Override
    public final Duration timeLeft() {
        return grant.timeLeft();
    }

    @Override
    public final CompletionStage<EndReason> whenEnded() {
        return grant.whenEnded();
    }

    @Override
    public final void write(Writes writes, Duration timeout) throws InterruptedException {
        grant.write(writes, timeout);
    }

    @Override
    public String toString() {
        return grant.toString();
    }
}
