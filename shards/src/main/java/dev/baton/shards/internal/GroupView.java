package dev.baton.shards.internal;

import dev.baton.session.internal.client.BlockingClient;
import dev.baton.session.internal.wire.Paths;
import dev.baton.shards.MemberState;
import dev.baton.shards.ShardMember;
import dev.baton.shards.ShardView;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Who owns what, put together from the members' and the owners' nodes. Immutable. */
public final class GroupView implements ShardView {
    static final GroupView UNREAD = new GroupView(false, List.of(), List.of());

    private record Listed(
            String id,
            String data,
            MemberState state,
            List<Integer> shards,
            List<Integer> declined,
            Instant joinedAt,
            long sessionId)
            implements ShardMember {}

    /** The owner's place among the members, and its token. */
    private record Slot(int member, long token) {}

    private final boolean current;
    private final List<ShardMember> members;
    private final List<Optional<Slot>> slots;

    private GroupView(boolean current, List<ShardMember> members, List<Optional<Slot>> slots) {
        this.current = current;
        this.members = members;
        this.slots = slots;
    }

    public static Optional<ShardView> read(GroupNodes nodes, BlockingClient client) throws InterruptedException {
        int count = nodes.readCount(client);
        if (count == 0) {
            return Optional.empty();
        }
        // Owners first: a member's node is older than its shards', so each owner that lives on is found.
        Map<String, GroupNodes.Owner> owners =
                readChildren(client, nodes.owners(), GroupNodes.SMALL_NODE_BYTES, GroupNodes::parseOwner);
        return Optional.of(of(
                count,
                readChildren(client, nodes.members(), MemberRecord.MOST_BYTES, MemberList.Entry::parse),
                owners));
    }

    private static <T> Map<String, T> readChildren(
            BlockingClient client, String folder, int largestNode, FollowedChildren.Parser<T> parser)
            throws InterruptedException {
        Map<String, T> children = new HashMap<>();
        List<String> paths = client.children(folder).stream()
                .map(name -> folder + "/" + name)
                .toList();
        client.nodes(paths, largestNode).forEach((path, node) -> {
            T child = parser.parse(path, node);
            if (child != null) {
                children.put(Paths.name(path), child);
            }
        });
        return children;
    }

    /** The maps are by node name. A shard whose owner is not among the members counts as having none. */
    static GroupView of(int count, Map<String, MemberList.Entry> entries, Map<String, GroupNodes.Owner> owners) {
        Map<String, List<Integer>> shardsOf = new HashMap<>();
        long[] tokens = new long[count];
        for (int shard = 0; shard < count; shard++) {
            GroupNodes.Owner owner = owners.get(Integer.toString(shard));
            if (owner != null) {
                shardsOf.computeIfAbsent(owner.member(), name -> new ArrayList<>())
                        .add(shard);
                tokens[shard] = owner.token();
            }
        }
        MemberList list = new MemberList(count, entries.values());
        List<ShardMember> members = new ArrayList<>();
        List<Optional<Slot>> slots = new ArrayList<>(Collections.nCopies(count, Optional.empty()));
        for (MemberList.Entry entry : list.members()) {
            List<Integer> shards = List.copyOf(shardsOf.getOrDefault(entry.name(), List.of()));
            shards.forEach(shard -> slots.set(shard, Optional.of(new Slot(members.size(), tokens[shard]))));
            members.add(new Listed(
                    entry.record().id(),
                    entry.record().data(),
                    list.stateOf(entry),
                    shards,
                    entry.record().declined().stream().boxed().toList(),
                    Instant.ofEpochMilli(entry.stat().getCtime()),
                    entry.stat().getEphemeralOwner()));
        }
        return new GroupView(true, List.copyOf(members), slots);
    }

    GroupView outOfDate() {
        return current ? new GroupView(false, members, slots) : this;
    }

    @Override
    public boolean isCurrent() {
        return current;
    }

    @Override
    public int count() {
        return slots.size();
    }

    @Override
    public List<ShardMember> members() {
        return members;
    }

    @Override
    public Optional<ShardMember> ownerOf(int index) {
        return slot(index).map(slot -> members.get(slot.member()));
    }

    @Override
    public Optional<ShardMember> ownerFor(String key) {
        return ownerOf(GroupNodes.indexFor(key, count()));
    }

    @Override
    public OptionalLong tokenOf(int index) {
        return slot(index).map(slot -> OptionalLong.of(slot.token())).orElse(OptionalLong.empty());
    }

    @Override
    public List<Integer> unowned() {
        return IntStream.range(0, count())
                .filter(index -> slot(index).isEmpty())
                .boxed()
                .toList();
    }

    private Optional<Slot> slot(int index) {
        return index >= 0 && index < count() ? slots.get(index) : Optional.empty();
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof GroupView view
                && current == view.current
                && members.equals(view.members)
                && slots.equals(view.slots);
    }

    @Override
    public int hashCode() {
        return Objects.hash(current, members, slots);
    }

    @Override
    public String toString() {
        return "ShardView[" + count() + " shards, " + unowned().size() + " without an owner, " + members.size()
                + " members" + (current ? "]" : ", not current]");
    }
}
