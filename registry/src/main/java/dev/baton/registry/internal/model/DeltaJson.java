package dev.baton.registry.internal.model;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.baton.registry.Endpoint;
import dev.baton.registry.InstanceChange;
import dev.baton.registry.RouteDelta;
import dev.baton.session.InvalidInputException;
import dev.baton.session.LimitExceededException;
import dev.baton.session.internal.runtime.Text;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A delta as text, for clients with no ZooKeeper library. */
public final class DeltaJson {
    private DeltaJson() {}

    public static String write(ApiAccess api, RouteDelta delta, @Nullable String since) {
        ObjectNode json = Json.versioned()
                .put("full", delta.isFullSnapshot())
                .put("since", since)
                .put("cursor", delta.cursor())
                .put("digest", delta.digest());
        ArrayNode changes = json.putArray("changes");
        for (InstanceChange change : delta.changes()) {
            Endpoint endpoint = change.endpoint();
            InstanceJson.putDetails(
                    changes.addObject()
                            .put("op", Text.tag(change.type()))
                            .put("service", change.descriptor().id())
                            .put("id", endpoint.id())
                            .put("host", endpoint.host())
                            .put("port", endpoint.port())
                            .put("secure", endpoint.isSecure())
                            .put("draining", endpoint.isDraining()),
                    api.instanceOf(change));
        }
        return json.toString();
    }

    public static RouteDelta read(ApiAccess api, String text) {
        try {
            JsonNode json = Json.parse(text.getBytes(UTF_8));
            Json.checkFormat(json);
            Map<Instance.Key, InstanceChange> changes = new LinkedHashMap<>();
            for (JsonNode each : Json.array(json, "changes")) {
                InstanceChange change = change(api, each);
                if (changes.put(api.instanceOf(change).key(), change) != null) {
                    throw new InvalidInputException("It has two changes for one instance");
                }
            }
            return api.delta(
                    Json.flag(json, "full") ? null : Json.text(json, "since"),
                    Json.text(json, "cursor"),
                    Json.text(json, "digest"),
                    List.copyOf(changes.values()));
        } catch (InvalidInputException | LimitExceededException e) {
            throw new InvalidInputException("Cannot read the delta. " + e.getMessage(), e);
        }
    }

    private static InstanceChange change(ApiAccess api, JsonNode json) {
        InstanceChange.Type type = switch (Json.text(json, "op")) {
            case "register" -> InstanceChange.Type.REGISTER;
            case "update" -> InstanceChange.Type.UPDATE;
            case "remove" -> InstanceChange.Type.REMOVE;
            default -> throw new InvalidInputException("Its field \"op\" must be register, update or remove");
        };
        Endpoint endpoint = Endpoint.of(Json.text(json, "host"), (int) Json.number(json, "port", 65_535))
                .withId(Json.text(json, "id"))
                .withSecure(Json.flag(json, "secure"))
                .withDraining(Json.flag(json, "draining"));
        return api.change(type, InstanceJson.withDetails(json, Json.text(json, "service"), endpoint));
    }
}
