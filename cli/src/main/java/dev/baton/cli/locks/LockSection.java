package dev.baton.cli.locks;

import dev.baton.cli.common.LineSection;
import dev.baton.cli.common.VisitedNode;
import dev.baton.locks.FairSemaphore;
import dev.baton.locks.internal.KeyNodes;
import dev.baton.session.Participant;
import dev.baton.session.internal.line.Role;
import dev.baton.session.internal.wire.Paths;
import java.util.List;
import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;

/** The locks and semaphores in a status. */
public final class LockSection extends LineSection {
    public LockSection() {
        super("locks", "Locks");
    }

    @Override
    public boolean visit(VisitedNode node) throws InterruptedException {
        OptionalInt permits = node.isParentBelowRoot() && node.hasData()
                ? FairSemaphore.limitAt(node.session(), node.path(), node.timeLeft())
                : OptionalInt.empty();
        List<Role> roles = rolesAt(node);
        if (permits.isPresent()) {
            FairSemaphore semaphore = FairSemaphore.of(node.session(), node.path(), permits.getAsInt());
            List<Participant> all = semaphore.participants(node.timeLeft());
            addLine(node.path(), null, "semaphore", permits.getAsInt(), all, all.size());
        } else if (!roles.contains(Role.TURN) && (roles.contains(Role.READER) || roles.contains(Role.WRITER))) {
            readLine(node, hiddenKey(node), "read-write");
        } else if (!roles.contains(Role.TURN) && roles.contains(Role.MUTEX)) {
            readLine(node, hiddenKey(node), "mutex");
        }
        return permits.isPresent();
    }

    private static @Nullable String hiddenKey(VisitedNode node) {
        return KeyNodes.keyOf(node.path(), node.content().data())
                .filter(key -> !key.equals(Paths.name(node.path())))
                .orElse(null);
    }
}
