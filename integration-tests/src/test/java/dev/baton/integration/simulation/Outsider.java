package dev.baton.integration.simulation;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.baton.session.internal.line.Contender;
import dev.baton.session.internal.wire.Op;
import dev.baton.session.internal.wire.Paths;
import java.util.ArrayList;
import java.util.List;
import org.apache.zookeeper.CreateMode;

/** Someone with a shell on the ensemble. */
final class Outsider {
    static final String FOREIGN = "notes";

    private final Ensemble ensemble;
    private final World world;

    Outsider(Ensemble ensemble) {
        this.ensemble = ensemble;
        this.world = ensemble.world;
    }

    /** The root and all below it, each node after its children. */
    List<String> below(String root) {
        List<String> paths = new ArrayList<>();
        Znode node = ensemble.tree().get(root);
        if (node != null) {
            node.children().forEach(child -> paths.addAll(below(Paths.child(root, child))));
            paths.add(root);
        }
        return paths;
    }

    /** Deletes one node or all, saves a node unchanged, asks holders to release, or adds one that is not Baton's. */
    void meddle(String root) {
        List<String> paths = below(root);
        if (paths.isEmpty()) {
            return;
        }
        switch (world.between(0, 6)) {
            case 0, 1 -> ensemble.writeByHand(Op.delete(world.pick(paths)));
            case 2, 3 -> paths.forEach(path -> ensemble.writeByHand(Op.delete(path)));
            case 4 -> addForeignNode(root);
            case 5 -> paths.stream().filter(path -> world.chance(0.6)).forEach(this::rewrite);
            default -> paths.stream().filter(path -> world.chance(0.6)).forEach(this::askToRelease);
        }
    }

    void rewrite(String path) {
        // Not what is committed: a takeover may be on its way, and its new node can have the old one's version.
        Znode node = ensemble.proposed(path);
        if (node != null) {
            ensemble.writeByHand(Op.setData(path, node.data(), node.version()));
        }
    }

    /** No node is deleted, so every promise still holds for whoever is asked. Other nodes are saved unchanged. */
    private void askToRelease(String path) {
        Znode node = ensemble.proposed(path);
        boolean isCompanion = node != null && node.data().length == 0 && path.contains("/epoch/");
        if (node == null || !(isCompanion || Contender.FORMAT.matches(node.data()))) {
            rewrite(path);
            return;
        }
        byte[] asked = (new String(node.data(), UTF_8) + "\n(asked to release)").getBytes(UTF_8);
        ensemble.writeByHand(Op.setData(path, asked, node.version()));
    }

    void addForeignNode(String parent) {
        ensemble.writeByHand(Op.create(Paths.child(parent, FOREIGN), Op.NO_DATA, CreateMode.PERSISTENT));
    }
}
