package dev.baton.session.internal.line;

import dev.baton.session.Subscription;
import dev.baton.session.internal.client.Session;
import dev.baton.session.internal.recipe.WriteMerger;
import dev.baton.session.internal.runtime.FixedDelay;
import dev.baton.session.internal.wire.Op;
import dev.baton.session.internal.wire.Request;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.apache.zookeeper.KeeperException.Code;
import org.jspecify.annotations.Nullable;

/**
 * Removes the parents that one session made for its lines, once they have been idle for a few seconds. The server would
 * reap them too, but only 10,000 a minute. A parent that anyone else has used is left to the server, as is one that
 * cannot be deleted. On the loop.
 */
final class IdleParents {
    /** Curator retries a vanished parent only a few times, so parents must not vanish much more often than they did. */
    private static final long IDLE_TIME = TimeUnit.SECONDS.toNanos(3);

    private record Idle(OwnParent parent, Subscription removal) {}

    private final Session session;
    private final FixedDelay idleTime;
    private final Map<String, Idle> byPath = new HashMap<>();

    private IdleParents(Session session) {
        this.session = session;
        this.idleTime = new FixedDelay(session.core().loop(), IDLE_TIME);
    }

    static IdleParents of(Session session) {
        return session.shared(IdleParents.class, () -> new IdleParents(session));
    }

    void add(OwnParent parent) {
        Subscription removal = idleTime.add(() -> {
            byPath.remove(parent.path);
            removeIfUnused(parent);
        });
        byPath.put(parent.path, new Idle(parent, removal));
    }

    /** For a line that is in use again. */
    @Nullable
    OwnParent takeBack(String path) {
        Idle idle = byPath.remove(path);
        if (idle == null) {
            return null;
        }
        idle.removal().close();
        return idle.parent();
    }

    private void removeIfUnused(OwnParent parent) {
        session.retrying(new Request.Exists(parent.path, false), found -> {
            if (found.isOk() && parent.isUnusedByOthers(found.value())) {
                WriteMerger.of(session)
                        .send(
                                parent.path,
                                Request.write(Op.delete(parent.path, 0)),
                                result -> deleted(parent, result.code()));
            } else if (found.is(Code.NONODE)) {
                deleted(parent, Code.OK);
            }
        });
    }

    private void deleted(OwnParent parent, Code outcome) {
        if (outcome == Code.CONNECTIONLOSS) {
            removeIfUnused(parent);
        } else if (outcome == Code.OK && parent.above != null) {
            removeIfUnused(parent.above);
        }
    }
}
