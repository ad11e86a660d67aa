package dev.baton.election.internal;

import dev.baton.session.ReleaseOutcome;
import dev.baton.session.internal.client.BlockingClient;
import dev.baton.session.internal.client.Core;
import dev.baton.session.internal.recipe.ReleaseRequest;
import dev.baton.session.internal.runtime.Deadline;
import dev.baton.session.internal.wire.Op;
import dev.baton.session.internal.wire.Paths;
import dev.baton.session.internal.wire.Request;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.zookeeper.CreateMode;

/**
 * The master with one token, and the two ways in which an operator ends its term. The master node has the same name in every
 * term, so both go through the term's companion, whose name is unique.
 */
public record NamedMaster(Core core, ElectionNodes nodes, long token, Deadline deadline) {
    public ReleaseOutcome ask() throws InterruptedException {
        Optional<Request.Node> master = master();
        if (master.isEmpty()) {
            return ReleaseOutcome.NOT_HELD;
        }
        ReleaseOutcome outcome = ReleaseRequest.ask(core, nodes.companion(recordIn(master.get())), deadline);
        boolean onlyCompanionGone = outcome == ReleaseOutcome.RELEASED && master().isPresent();
        return onlyCompanionGone ? ReleaseOutcome.NO_ANSWER : outcome;
    }

    /** The epoch's version shows that nobody has won since it was read, even if the companion was deleted by hand. */
    public boolean delete() throws InterruptedException {
        BlockingClient client = new BlockingClient(core, deadline);
        while (true) {
            Optional<Request.Node> epoch = client.synced().read(new Request.GetData(nodes.epoch(), false));
            Optional<Request.Node> master = master();
            if (master.isEmpty()) {
                return false;
            }
            List<Op> ops = new ArrayList<>();
            if (epoch.isPresent()) {
                ops.add(Op.check(nodes.epoch(), epoch.get().stat().getVersion()));
            } else {
                // Any winner would have made the epoch again.
                ops.add(Op.create(nodes.epoch(), ElectionNodes.claimedEpoch(), CreateMode.PERSISTENT));
            }
            ops.add(Op.delete(nodes.master()));
            long owner = master.get().stat().getEphemeralOwner();
            for (String path : otherNodes(recordIn(master.get()), epoch)) {
                client.read(new Request.Exists(path, false))
                        .filter(stat -> stat.getEphemeralOwner() == owner)
                        .ifPresent(stat -> ops.add(Op.delete(path)));
            }
            if (client.write(new Request.Write(ops)).isOk()) {
                return true;
            }
        }
    }

    /** The term's companion, and its place in a latch, which would keep every successor waiting. */
    private List<String> otherNodes(CandidateRecord record, Optional<Request.Node> epoch) {
        List<String> paths = new ArrayList<>(List.of(nodes.companion(record)));
        epoch.flatMap(nodes::latchNodeIn)
                .filter(path -> path.contains("/" + LatchNode.prefixFor(record)))
                .map(Paths::checked)
                .ifPresent(paths::add);
        return paths;
    }

    /** The master node, if it has this token. */
    private Optional<Request.Node> master() throws InterruptedException {
        return new BlockingClient(core, deadline)
                .synced()
                .read(new Request.GetData(nodes.master(), false))
                .filter(master -> master.stat().getCzxid() == token);
    }

    private CandidateRecord recordIn(Request.Node master) {
        return CandidateRecord.parse(nodes.master(), master.data());
    }
}
