package dev.baton.registry.internal.admin;

import static java.util.Objects.requireNonNull;

import dev.baton.session.BatonException;
import dev.baton.session.GrantLostException;
import dev.baton.session.OutcomeUnknownException;
import dev.baton.session.internal.client.BlockingClient;
import dev.baton.session.internal.client.Core;
import dev.baton.session.internal.recipe.OwnNode;
import dev.baton.session.internal.recipe.StoredFormat;
import dev.baton.session.internal.runtime.Backoff;
import dev.baton.session.internal.runtime.Retry;
import dev.baton.session.internal.runtime.Scope;
import dev.baton.session.internal.wire.Op;
import dev.baton.session.internal.wire.Paths;
import dev.baton.session.internal.wire.Request;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.KeeperException.Code;
import org.jspecify.annotations.Nullable;

/**
 * Keeps this process listed among a service's subscribers. The entry is an ephemeral node with a unique name. When it
 * is lost, as with its session, a new one is made and the old one deleted, so that the process is not listed twice. A
 * refusal fails the first creation, and is retried after that. On the loop.
 */
public final class SubscriberEntry implements OwnNode.Listener {
    private static final StoredFormat FORMAT = new StoredFormat("subscriber", 1);

    private final Core core;
    private final String folder;
    private final Retry retry;
    private final Scope timer = new Scope();
    private final CompletableFuture<Void> listed = new CompletableFuture<>();
    /** Earlier entries, which a session that was given up keeps until the server expires it. */
    private final Set<String> lost = new LinkedHashSet<>();

    private @Nullable OwnNode node;

    private boolean closed;

    public SubscriberEntry(Core core, String folder) {
        this.core = core;
        this.folder = folder;
        this.retry = core.newRetry(Backoff.REPAIR);
    }

    /** On the caller's thread. */
    public static List<String> read(BlockingClient client, String folder) throws InterruptedException {
        List<String> paths = client.synced().children(folder).stream()
                .map(name -> Paths.child(folder, name))
                .toList();
        return client.nodes(paths).entrySet().stream()
                .filter(each -> FORMAT.matches(each.getValue().data()))
                .map(each -> FORMAT.unwrapText(each.getKey(), each.getValue().data()))
                .sorted()
                .toList();
    }

    public CompletableFuture<Void> listed() {
        return listed;
    }

    public void create() {
        if (!core.isOpen()) {
            listed.completeExceptionally(core.whyNotOpen());
            return;
        }
        lost.forEach(path -> core.session().retrying(Request.write(Op.delete(path)), result -> {
            if (!result.is(Code.SESSIONEXPIRED)) {
                lost.remove(path);
            }
        }));
        Op.Create create = Op.create(
                Paths.child(folder, core.uniqueId()),
                FORMAT.wrap(core.settings().clientName()),
                CreateMode.EPHEMERAL);
        node = new OwnNode(core.session(), List.of(), create, "The subscriber at " + folder, this);
        node.create();
    }

    public void close() {
        closed = true;
        timer.reset();
        if (node != null) {
            node.remove();
        }
    }

    @Override
    public void created() {
        listed.complete(null);
    }

    @Override
    public void gone(@Nullable BatonException cause) {
        if (closed || cause == null) {
            return;
        }
        timer.reset();
        if (cause instanceof GrantLostException || cause instanceof OutcomeUnknownException) {
            retry.succeeded();
            lost.add(requireNonNull(node).path());
            timer.hold(core.loop().schedule(0, this::create));
            if (!core.isOpen()) {
                listed.completeExceptionally(core.whyNotOpen());
            }
        } else if (!listed.completeExceptionally(cause)) {
            retry.later(this::create);
            timer.hold(retry);
            if (retry.failures() == 1) {
                core.log(SubscriberEntry.class).warn("{}; the subscriber keeps trying", cause.getMessage());
            }
        }
    }
}
