package dev.baton.cli.turns;

import dev.baton.cli.common.LineSection;
import dev.baton.cli.common.VisitedNode;
import dev.baton.session.internal.line.Role;

/** The turn queues in a status. */
public final class TurnSection extends LineSection {
    public TurnSection() {
        super("turns", "Turn queues");
    }

    @Override
    public boolean visit(VisitedNode node) throws InterruptedException {
        if (rolesAt(node).contains(Role.TURN)) {
            readLine(node, "turn");
        }
        return false;
    }
}
