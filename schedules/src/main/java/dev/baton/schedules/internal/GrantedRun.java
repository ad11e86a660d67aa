package dev.baton.schedules.internal;

import dev.baton.schedules.Run;
import dev.baton.session.Grant;
import dev.baton.session.internal.recipe.ForwardingGrant;
import java.time.Instant;

/** A run as its task sees it. */
final class GrantedRun extends ForwardingGrant implements Run {
    private final Instant slot;
    private final int attempt;

    GrantedRun(Grant grant, Instant slot, int attempt) {
        super(grant);
        this.slot = slot;
        this.attempt = attempt;
    }

    @Override
    public Instant slot() {
        return slot;
    }

    @Override
    public int attempt() {
        return attempt;
    }
}
