package dev.baton.session.internal.line;

import dev.baton.session.internal.client.Session;
import dev.baton.session.internal.recipe.WriteMerger;
import dev.baton.session.internal.runtime.Loop;
import dev.baton.session.internal.wire.Op;
import dev.baton.session.internal.wire.Request;
import java.util.Iterator;
import java.util.LinkedHashMap;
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

    private record Idle(OwnParent parent, long due) {}

    private final Session session;
    private final Loop loop;

    /** The longest idle first. */
    private final Map<String, Idle> byPath = new LinkedHashMap<>();

    private boolean scheduled;

    private IdleParents(Session session) {
        this.session = session;
        this.loop = session.core().loop();
    }

    static IdleParents of(Session session) {
        return session.shared(IdleParents.class, () -> new IdleParents(session));
    }

    void add(OwnParent parent) {
        byPath.put(parent.path, new Idle(parent, loop.now() + IDLE_TIME));
        scheduleNext();
    }

    /** For a line that is in use again. */
    @Nullable
    OwnParent takeBack(String path) {
        Idle idle = byPath.remove(path);
        return idle == null ? null : idle.parent();
    }

    private void scheduleNext() {
        if (!scheduled && !byPath.isEmpty() && !session.hasEnded()) {
            scheduled = true;
            loop.schedule(byPath.values().iterator().next().due() - loop.now(), this::removeDue);
        }
    }

    private void removeDue() {
        scheduled = false;
        for (Iterator<Idle> oldest = byPath.values().iterator(); oldest.hasNext(); ) {
            Idle idle = oldest.next();
            if (idle.due() - loop.now() > 0) {
                break;
            }
            oldest.remove();
            removeIfUnused(idle.parent());
        }
        scheduleNext();
    }

    private void removeIfUnused(OwnParent parent) {
        session.retrying(new Request.Exists(parent.path, false), found -> {
            if (found.isOk() && parent.isUnusedByOthers(found.value())) {
                WriteMerger.of(session)
                        .send(
                                parent.path,
                                Request.write(Op.delete(parent.path)),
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
