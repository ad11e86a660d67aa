package dev.baton.registry.internal.admin;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.baton.registry.ServiceSettings;
import dev.baton.registry.internal.model.ApiAccess;
import dev.baton.registry.internal.model.Json;
import dev.baton.registry.internal.model.Metadata;
import dev.baton.session.BatonException;
import dev.baton.session.IncompatibleException;
import dev.baton.session.WriteConflictException;
import dev.baton.session.internal.client.BlockingClient;
import dev.baton.session.internal.runtime.Text;
import dev.baton.session.internal.wire.Op;
import dev.baton.session.internal.wire.Paths;
import dev.baton.session.internal.wire.Request;
import dev.baton.session.internal.wire.Result;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.KeeperException.Code;
import org.apache.zookeeper.data.Stat;

/** Where one service's settings are stored, and the calls that read and write them on the caller's thread. */
public record SettingsNode(ApiAccess api, String service, String path) {
    public ServiceSettings of(Optional<Request.Node> node) {
        if (node.isEmpty()) {
            return api.settings(service, Metadata.NONE, 0);
        }
        try {
            JsonNode json = Json.parse(node.get().data());
            Json.checkFormat(json);
            long revision = node.get().stat().getMzxid();
            return api.settings(service, Metadata.of(Json.map(json, "values")), revision);
        } catch (BatonException e) {
            throw new IncompatibleException(
                    "Cannot read the settings at " + Text.printable(path) + ". " + e.getMessage(), e);
        }
    }

    public ServiceSettings read(BlockingClient client) throws InterruptedException {
        return of(fetch(client));
    }

    /** The revision is a zxid, since a version starts again when the node is deleted and made anew. */
    public ServiceSettings compareAndSet(BlockingClient client, long expected, Map<String, String> values)
            throws InterruptedException {
        Map<String, String> checked = Metadata.of(values);
        ObjectNode json = Json.versioned();
        Json.putMap(json, "values", checked);
        byte[] data = Json.checkedSize("The settings of " + Text.quote(service), Json.bytes(json));
        while (true) {
            Optional<Request.Node> node = fetch(client);
            long revision = of(node).revision();
            if (revision != expected) {
                throw new WriteConflictException("The settings of " + Text.quote(service) + " are at revision "
                        + revision + ", not " + expected + "; read them again");
            }
            Result<List<Op.Applied>> result = client.write(Request.write(
                    node.isEmpty()
                            ? Op.create(path, data, CreateMode.PERSISTENT)
                            : Op.setData(path, data, node.get().stat().getVersion())));
            if (result.isOk()) {
                Stat written = requireNonNull(result.value().get(0).stat());
                return api.settings(service, checked, written.getMzxid());
            }
            if (node.isEmpty() && result.is(Code.NONODE)) {
                makeContainer(client, Paths.parent(path));
            }
        }
    }

    private Optional<Request.Node> fetch(BlockingClient client) throws InterruptedException {
        return client.synced().read(new Request.GetData(path, false));
    }

    /** Makes the highest missing ancestor; the caller's next try finds out whether more are needed. */
    private static void makeContainer(BlockingClient client, String folder) throws InterruptedException {
        Request.Write create = Request.write(Op.create(folder, Op.NO_DATA, CreateMode.CONTAINER));
        if (client.write(create).is(Code.NONODE) && !folder.equals("/")) {
            makeContainer(client, Paths.parent(folder));
        }
    }
}
