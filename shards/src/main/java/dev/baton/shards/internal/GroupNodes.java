package dev.baton.shards.internal;

import static java.util.Objects.requireNonNull;

import dev.baton.session.BatonException;
import dev.baton.session.IncompatibleException;
import dev.baton.session.Subscription;
import dev.baton.session.internal.client.BlockingClient;
import dev.baton.session.internal.client.Core;
import dev.baton.session.internal.client.Session;
import dev.baton.session.internal.recipe.ExclusiveNode;
import dev.baton.session.internal.recipe.KeySlots;
import dev.baton.session.internal.recipe.StoredFormat;
import dev.baton.session.internal.runtime.Scope;
import dev.baton.session.internal.runtime.Text;
import dev.baton.session.internal.wire.Request;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The nodes of one group, and its small records. */
public record GroupNodes(String path) {
    static final int MOST_SHARDS = 4096;
    static final int MOST_MEMBERS = 1000;
    static final int CHECKPOINT_BYTES = 16 << 10;

    /** More than an owner's node adds to a request or its reply. */
    static final int SMALL_NODE_BYTES = 2 << 10;

    public static final StoredFormat ROOT = new StoredFormat("shards", 1);
    private static final StoredFormat OWNER = new StoredFormat("shard-owner", 1);
    private static final StoredFormat EPOCH = new StoredFormat("shard-epoch", 1);
    private static final StoredFormat CHECKPOINT = new StoredFormat("checkpoint", 1);

    /** An owner's node: the name of its member's node, and its token. */
    record Owner(String member, long token) {}

    /** The persistent nodes below the root that every group has, parents first. */
    List<String> folders() {
        return List.of(live(), members(), owners(), epochs(), checkpoints());
    }

    /** All that an observer follows, so that one watch covers it and hears of no checkpoint. */
    String live() {
        return path + "/live";
    }

    String members() {
        return live() + "/members";
    }

    String owners() {
        return live() + "/owners";
    }

    String owner(int shard) {
        return owners() + "/" + shard;
    }

    String epochs() {
        return path + "/epochs";
    }

    String epoch(int shard) {
        return epochs() + "/" + shard;
    }

    String checkpoints() {
        return path + "/checkpoints";
    }

    String checkpoint(int shard) {
        return checkpoints() + "/" + shard;
    }

    ExclusiveNode ownerNode(Session session, int shard, String member, ExclusiveNode.Listener listener) {
        String nonce = session.core().uniqueId();
        var nodes = new ExclusiveNode.Nodes(owner(shard), epoch(shard), epoch(shard) + "/" + nonce);
        return new ExclusiveNode(session, nodes, OWNER.wrap(member + "\n" + nonce), EPOCH.wrap(""), listener);
    }

    /** Null for a node that no member made, or that this release cannot read. */
    static @Nullable Owner parseOwner(String nodePath, Request.Node node) {
        try {
            String member = OWNER.unwrapText(nodePath, node.data()).split("\n", 2)[0];
            return new Owner(member, node.stat().getCzxid());
        } catch (IncompatibleException unreadable) {
            return null;
        }
    }

    /** The shards that have no node among these children of {@link #owners}. */
    static BitSet missingFrom(List<String> names, int count) {
        BitSet missing = new BitSet(count);
        missing.set(0, count);
        for (String name : names) {
            int shard = parseIndex(name);
            if (shard >= 0) {
                missing.clear(shard);
            }
        }
        return missing;
    }

    /** The number below {@link #MOST_SHARDS} that the text is the plain decimal form of, or else -1. */
    static int parseIndex(String text) {
        if (text.isEmpty() || text.length() > 4 || (text.length() > 1 && text.charAt(0) == '0')) {
            return -1;
        }
        int index = 0;
        for (int i = 0; i < text.length(); i++) {
            char digit = text.charAt(i);
            if (digit < '0' || digit > '9') {
                return -1;
            }
            index = index * 10 + digit - '0';
        }
        return index < MOST_SHARDS ? index : -1;
    }

    /** Counts about what a member or an observer takes before it owns anything. Ownership is bounded by the session's nodes. */
    Subscription countOpen(Core core, int shards) {
        return core.admission().countOpen(path, (20 << 10) + 16L * shards);
    }

    public static int indexFor(String key, int count) {
        return KeySlots.partition(KeySlots.slot(requireNonNull(key, "key")), count);
    }

    static byte[] rootRecord(int count) {
        return ROOT.wrap(Integer.toString(count));
    }

    /** The stored count, or 0 if there is none yet. Throws {@link IncompatibleException} for any other data. */
    int parseCount(Request.@Nullable Node root) {
        if (root == null || root.data().length == 0) {
            return 0;
        }
        String text = ROOT.unwrapText(path, root.data()).strip();
        if (!text.matches("[1-9]\\d{0,3}") || Integer.parseInt(text) > MOST_SHARDS) {
            throw new IncompatibleException(
                    path + " holds the count " + Text.quote(text) + ", and not one from 1 to " + MOST_SHARDS);
        }
        return Integer.parseInt(text);
    }

    static byte[] checkpointRecord(String checkpoint) {
        return CHECKPOINT.wrap(checkpoint);
    }

    String parseCheckpoint(int shard, Request.Node node) {
        return CHECKPOINT.unwrapText(checkpoint(shard), node.data());
    }

    /** The stored count, or 0 if the path holds no group. */
    int readCount(BlockingClient client) throws InterruptedException {
        return client.synced()
                .read(new Request.GetData(path, false))
                .filter(root -> ROOT.matches(root.data()))
                .map(this::parseCount)
                .orElse(0);
    }

    /** Reads some nodes from one state of the tree, as {@link Session#read} does one. At most one is a checkpoint. Those that are missing are left out. */
    static void readTogether(
            Session session,
            Scope scope,
            List<String> paths,
            Consumer<BatonException> onError,
            Consumer<Map<String, Request.Node>> onFound) {
        session.read(scope, new Request.GetMany(paths, CHECKPOINT_BYTES), onError, results -> {
            Map<String, Request.Node> found = new HashMap<>();
            for (int i = 0; i < paths.size(); i++) {
                String each = paths.get(i);
                session.core()
                        .found(
                                new Request.GetData(each, false),
                                requireNonNull(results).get(i))
                        .ifPresent(node -> found.put(each, node));
            }
            onFound.accept(found);
        });
    }
}
