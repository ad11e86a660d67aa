package dev.baton.registry.internal.provider;

import dev.baton.registry.internal.model.InstanceJson;
import dev.baton.registry.internal.model.InstanceJson.Stamp;
import dev.baton.registry.internal.model.Json;
import dev.baton.session.internal.wire.Op;
import dev.baton.session.internal.wire.Paths;
import dev.baton.session.internal.wire.Request;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.data.Stat;
import org.jspecify.annotations.Nullable;

/**
 * An instance node and its companions as a provider last read them, and the operations that succeed only if the
 * companions are still the same.
 *
 * <p>An instance's companions share a folder. A takeover deletes those that it saw and then the folder, which fails
 * if another has appeared. So an instance has at most one companion, and a write that checks it cannot touch a
 * successor's node. The folder may also hold bids (see {@link Ownership#needsBid}), which give no right to the instance
 * and are deleted by the next takeover.
 *
 * @param companions with the bids, or null if the folder is missing
 */
public record ObservedNodes(
        String folder, @Nullable List<String> companions, Request.@Nullable Node node, Stamp stamp) {
    private static final Pattern COMPANION = Pattern.compile("(\\d{1,16})_.*");
    private static final String BID = "bid_";

    static ObservedNodes of(String folder, Optional<Request.Children> companions, Optional<Request.Node> node) {
        List<String> names = companions
                .map(found -> found.names().stream().sorted().toList())
                .orElse(null);
        Stamp stamp = node.map(found -> InstanceJson.stamp(found.data())).orElse(Stamp.NONE);
        return new ObservedNodes(folder, names, node.orElse(null), stamp);
    }

    static String bid(String owner, long session) {
        return BID + owner + "_" + Long.toHexString(session);
    }

    boolean isHeldBy(String companion) {
        return withoutBids().toList().equals(List.of(companion));
    }

    /** From any of the owner's sessions. */
    boolean hasCompanionOf(String owner) {
        return withoutBids().anyMatch(name -> name.contains(owner));
    }

    /** The owner's companions and bids, from any of its sessions. */
    List<String> marksOf(String owner) {
        return names().filter(name -> name.contains(owner)).toList();
    }

    /** When the latest other owner of a companion registered, or -1 if there is none. */
    long latestRival(String owner) {
        return names().filter(name -> !name.contains(owner))
                .map(COMPANION::matcher)
                .filter(Matcher::matches)
                .mapToLong(name -> Long.parseLong(name.group(1)))
                .filter(since -> since < Json.LATEST_MILLIS)
                .max()
                .orElse(-1);
    }

    /** Makes the companion the only one, or checks that it is. */
    List<Op> makeSoleCompanion(String companion) {
        String path = Paths.child(folder, companion);
        if (isHeldBy(companion)) {
            return List.of(Op.check(path));
        }
        List<Op> ops = new ArrayList<>(companions == null ? List.of() : vacate());
        ops.add(createFolder());
        ops.add(Op.create(path, Op.NO_DATA, CreateMode.EPHEMERAL));
        return ops;
    }

    /** Adds a bid, and disturbs nobody. */
    List<Op> place(String bid) {
        Op create = Op.create(Paths.child(folder, bid), Op.NO_DATA, CreateMode.EPHEMERAL);
        return companions == null ? List.of(createFolder(), create) : List.of(create);
    }

    /** Leaves neither a companion nor the folder. */
    List<Op> vacate() {
        List<Op> ops = new ArrayList<>(companions == null ? List.of(createFolder()) : deletes(companions));
        ops.add(Op.delete(folder));
        return ops;
    }

    List<Op> deletes(List<String> names) {
        return names.stream().map(name -> Op.delete(Paths.child(folder, name))).toList();
    }

    /** Deletes an instance node so that readers can tell it from an expiry: its data changes in the same transaction. */
    public static List<Op> withdrawal(String path, Stat stat) {
        return List.of(Op.setData(path, Op.NO_DATA, stat.getVersion()), Op.delete(path));
    }

    private Op createFolder() {
        return Op.create(folder, Op.NO_DATA, CreateMode.CONTAINER);
    }

    private Stream<String> withoutBids() {
        return names().filter(name -> !name.startsWith(BID));
    }

    private Stream<String> names() {
        return companions == null ? Stream.empty() : companions.stream();
    }
}
