package dev.baton.shards.internal;

import dev.baton.session.BatonException;
import dev.baton.session.EndReason;
import dev.baton.session.GrantLostException;
import dev.baton.session.internal.client.Call;
import dev.baton.session.internal.client.Session;
import dev.baton.session.internal.recipe.OwnNode;
import dev.baton.session.internal.runtime.Scope;
import dev.baton.session.internal.wire.Op;
import dev.baton.session.internal.wire.Request;
import dev.baton.shards.internal.MemberRecord.Phase;
import java.util.BitSet;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.KeeperException.Code;
import org.jspecify.annotations.Nullable;

/** A member's own node for one try. It lists the member, carries its record, and keeps the lease renewed. */
final class MemberNode {
    /** Nothing is called after {@link #remove}. */
    interface Listener {
        void created(MemberNode node);

        void lost(EndReason reason);

        void failed(BatonException cause);
    }

    private final Member member;
    private final Session session;
    private final Listener listener;
    private final String name;
    private final OwnNode node;
    private final Scope writing = new Scope();
    private final CompletableFuture<Void> gone = new CompletableFuture<>();
    private MemberRecord wanted;
    private boolean left;

    MemberNode(Member member, Session session, boolean draining, Listener listener) {
        this.member = member;
        this.session = session;
        this.listener = listener;
        this.name = member.core().uniqueId();
        Phase phase = draining ? Phase.DRAINING : firstPhase(member);
        this.wanted = record(phase, member.declines().declined(), false, 0);
        String path = member.nodes().members() + "/" + name;
        this.node = new OwnNode(
                session,
                List.of(),
                Op.create(path, wanted.toBytes(), CreateMode.EPHEMERAL),
                "The membership of " + member.nodes().path(),
                new NodeEvents());
    }

    static Phase firstPhase(Member member) {
        return member.settings().rebalanceDelay() == 0 ? Phase.ACTIVE : Phase.JOINING;
    }

    Session session() {
        return session;
    }

    String name() {
        return name;
    }

    void create() {
        node.create();
    }

    /** Brings the node's record in line with this, if it differs. */
    void publish(Phase phase, BitSet declined, boolean covering, long askedUpTo) {
        MemberRecord next = record(phase, declined, covering, askedUpTo);
        if (!next.equals(wanted) && !left) {
            wanted = next;
            if (writing.isEmpty()) {
                write(next);
            }
        }
    }

    /** The others count this member as active without being told, and every write costs each of them a read. */
    void countAsActive() {
        if (wanted.phase() == Phase.READY) {
            wanted = record(Phase.ACTIVE, wanted.declined(), wanted.covering(), wanted.askedUpTo());
        }
    }

    /** Puts the record back after someone else has written over it. */
    void rewrite() {
        if (!left && writing.isEmpty()) {
            write(wanted);
        }
    }

    /** One of the group's folders has been deleted. Joining again makes it anew. */
    void folderGone() {
        if (!left) {
            listener.lost(EndReason.NODE_DELETED);
        }
    }

    /** Completes when the node is gone. */
    CompletableFuture<Void> remove() {
        left = true;
        writing.reset();
        node.remove();
        return gone;
    }

    private MemberRecord record(Phase phase, BitSet declined, boolean covering, long askedUpTo) {
        GroupBuilder.Settings settings = member.settings();
        return new MemberRecord(phase, declined, covering, askedUpTo, settings.id(), settings.data());
    }

    /** One write at a time, since a retry could otherwise put an older record over a newer one. */
    private void write(MemberRecord record) {
        Request.Write request = Request.write(Op.setData(node.path(), record.toBytes(), Op.ANY_VERSION));
        Call<?> call = session.retrying(request, writing.untilReset(result -> {
            writing.reset();
            if (result.isOk() && !record.equals(wanted)) {
                write(wanted);
            } else if (!result.isOk() && !result.is(Code.NONODE) && !session.hasEnded()) {
                listener.failed(session.core().error(request, result));
            }
        }));
        writing.hold(call::cancel);
    }

    private final class NodeEvents implements OwnNode.Listener {
        @Override
        public void created() {
            listener.created(MemberNode.this);
        }

        @Override
        public void stuck(BatonException why) {
            member.status().failedToJoin(why);
        }

        @Override
        public void gone(@Nullable BatonException cause) {
            if (!left && cause != null) {
                left = true;
                if (cause instanceof GrantLostException lost) {
                    listener.lost(lost.reason());
                } else {
                    listener.failed(cause);
                }
            }
            gone.complete(null);
        }
    }
}
