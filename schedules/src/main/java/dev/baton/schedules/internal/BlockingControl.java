package dev.baton.schedules.internal;

import static java.util.Objects.requireNonNull;

import dev.baton.schedules.Attempt;
import dev.baton.schedules.ScheduleControl;
import dev.baton.schedules.ScheduleStatus;
import dev.baton.session.InvalidInputException;
import dev.baton.session.WriteConflictException;
import dev.baton.session.internal.client.BlockingClient;
import dev.baton.session.internal.client.Core;
import dev.baton.session.internal.runtime.Deadline;
import dev.baton.session.internal.runtime.Text;
import dev.baton.session.internal.wire.Op;
import dev.baton.session.internal.wire.Request;
import dev.baton.session.internal.wire.Result;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.data.Stat;

/** An operator's reads and writes, on the caller's thread. Each write checks the version that it read, and starts over if it fails. */
public final class BlockingControl implements ScheduleControl {
    /** The records from one state of the tree. */
    private record Records(Stored<Orders> orders, Progress progress, boolean runnerAlive) {}

    private final Core core;
    private final ScheduleNodes nodes;

    public BlockingControl(Core core, ScheduleNodes nodes) {
        this.core = core;
        this.nodes = nodes;
    }

    @Override
    public ScheduleStatus status(Duration timeout) throws InterruptedException {
        BlockingClient client = client(timeout);
        Records records = read(client);
        return new Snapshot(records.orders().value(), records.progress(), records.runnerAlive(), members(client));
    }

    @Override
    public List<Attempt> history(Duration timeout) throws InterruptedException {
        Records records = read(client(timeout));
        return new Snapshot(records.orders().value(), records.progress(), records.runnerAlive(), List.of()).history();
    }

    @Override
    public Instant trigger(Duration timeout) throws InterruptedException {
        BlockingClient client = client(timeout);
        while (true) {
            Records records = read(client);
            Orders orders = records.orders().value();
            if (records.progress().awaitsTrigger(orders)) {
                return Instant.ofEpochMilli(orders.trigger());
            }
            // The first write changes nothing, and gives the ensemble's time.
            Result<List<Op.Applied>> touched =
                    write(client, orders, records.orders().version());
            if (touched.isOk()) {
                Stat stat = requireNonNull(touched.value().get(0).stat());
                long slot = Math.max(stat.getMtime(), records.progress().trigger() + 1) | 1;
                if (write(client, orders.withTrigger(slot), stat.getVersion()).isOk()) {
                    return Instant.ofEpochMilli(slot);
                }
            }
        }
    }

    @Override
    public void pause(Duration timeout) throws InterruptedException {
        setPaused(client(timeout), true);
    }

    @Override
    public void resume(Duration timeout) throws InterruptedException {
        setPaused(client(timeout), false);
    }

    private void setPaused(BlockingClient client, boolean paused) throws InterruptedException {
        Stored<Orders> orders;
        do {
            orders = read(client).orders();
        } while (orders.value().paused() != paused
                && !write(client, orders.value().withPaused(paused), orders.version())
                        .isOk());
    }

    /** It parses neither record, so that a damaged schedule can be deleted too. */
    @Override
    public void delete(Duration timeout) throws InterruptedException {
        BlockingClient client = client(timeout);
        while (nodes.exists(client)) {
            List<String> present = client.children(nodes.path()).stream()
                    .map(name -> nodes.path() + "/" + name)
                    .toList();
            refuseIfInUse(client);
            // One transaction, which fails if a member has joined since.
            List<Op> deletes = new ArrayList<>(List.of(Op.delete(nodes.orders())));
            if (!present.contains(nodes.members())) {
                deletes.add(Op.create(nodes.members(), Op.NO_DATA, CreateMode.PERSISTENT));
            }
            deletes.add(Op.delete(nodes.members()));
            if (present.contains(nodes.progress())) {
                deletes.add(Op.delete(nodes.progress()));
            }
            if (client.write(new Request.Write(deletes)).isOk()) {
                // The path itself stays if anything else is below it.
                client.write(Request.write(Op.delete(nodes.path())));
                return;
            }
        }
    }

    private void refuseIfInUse(BlockingClient client) throws InterruptedException {
        String cannot = "Cannot delete the schedule at " + nodes.path() + ": ";
        List<ScheduleStatus.Member> members = members(client);
        if (!members.isEmpty()) {
            throw new WriteConflictException(
                    cannot + Text.quote(members.get(0).clientName()) + " is a member, and would store it again."
                            + " Stop every member first; one that crashed stays for its session timeout");
        }
        for (String parent : List.of(nodes.progress(), nodes.members(), nodes.orders())) {
            List<String> children = client.children(parent);
            if (!children.isEmpty()) {
                throw new WriteConflictException(cannot + Text.quote(parent + "/" + children.get(0))
                        + " is in the way, as while a closed member finishes its run");
            }
        }
    }

    private BlockingClient client(Duration timeout) {
        return new BlockingClient(core, Deadline.after(timeout));
    }

    private Records read(BlockingClient client) throws InterruptedException {
        List<String> paths = List.of(nodes.orders(), nodes.progress(), nodes.running());
        List<Result<Request.Node>> results =
                client.synced().read(new Request.GetMany(paths)).orElseThrow();
        List<Optional<Request.Node>> found = new ArrayList<>();
        for (int i = 0; i < paths.size(); i++) {
            found.add(core.found(new Request.GetData(paths.get(i), false), results.get(i)));
        }
        Stored<Orders> orders = Stored.of(nodes.orders(), found.get(0).orElse(null), Orders::parse);
        if (orders == null) {
            throw new InvalidInputException("No schedule has been started at " + nodes.path());
        }
        Orders told = orders.value();
        Progress progress = found.get(1)
                .map(node -> Progress.parse(nodes.progress(), node.data()))
                .orElseGet(() -> Progress.startingAt(told.since(), told.first(), told));
        return new Records(orders, progress, found.get(2).isPresent());
    }

    private List<ScheduleStatus.Member> members(BlockingClient client) throws InterruptedException {
        List<String> paths = ScheduleNodes.membersAmong(client.children(nodes.members())).stream()
                .map(nodes::member)
                .toList();
        return client.nodes(paths).entrySet().stream()
                .filter(node -> MemberRecord.FORMAT.matches(node.getValue().data()))
                .sorted(Comparator.comparingLong(node -> node.getValue().stat().getCzxid()))
                .<ScheduleStatus.Member>map(node ->
                        MemberRecord.parse(node.getKey(), node.getValue().data()))
                .toList();
    }

    private Result<List<Op.Applied>> write(BlockingClient client, Orders orders, int version)
            throws InterruptedException {
        return client.write(Request.write(Op.setData(nodes.orders(), orders.toBytes(), version)));
    }
}
