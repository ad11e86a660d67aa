package dev.baton.cli.common;

import dev.baton.session.SessionManager;
import dev.baton.session.internal.runtime.Deadline;
import dev.baton.session.internal.wire.Request;
import java.time.Duration;
import java.util.List;

/** A node that a status search has reached, with what a {@link StatusSection} needs to read more. */
public record VisitedNode(
        SessionManager session, Deadline deadline, String path, Request.Node content, List<String> children) {
    public boolean hasData() {
        return content.data().length > 0;
    }

    /** Whether it has children and is not the root, where no recipe can live. */
    public boolean isParentBelowRoot() {
        return !children.isEmpty() && !path.equals("/");
    }

    public Duration timeLeft() {
        return Duration.ofNanos(deadline.nanosLeft());
    }
}
