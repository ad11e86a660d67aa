package dev.baton.registry.internal.model;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.baton.registry.Endpoint;
import dev.baton.registry.ServiceDescriptor;
import dev.baton.session.BatonException;
import dev.baton.session.InvalidInputException;
import dev.baton.session.LimitExceededException;
import dev.baton.session.internal.recipe.Names;
import dev.baton.session.internal.runtime.Text;
import dev.baton.session.internal.wire.Paths;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import java.util.regex.Pattern;

/** An instance node's data: the JSON of curator-x-discovery, with Baton's own fields under one more key. */
public final class InstanceJson {
    public static final int MAX_WEIGHT = 1_000_000;

    private static final String OURS = "baton";
    private static final String REGISTERED_AT = "registrationTimeUTC";
    private static final String SPRING_CLASS = "org.springframework.cloud.zookeeper.discovery.ZookeeperInstance";
    private static final String SPRING_STATUS = "instance_status";
    private static final String WEIGHT = "weight";
    private static final String ANY_OWNER = new UUID(0, 0).toString();
    private static final Pattern SMALL_NUMBER = Pattern.compile("\\d{1,6}");

    private InstanceJson() {}

    /** Who wrote a record, and when they first registered. The owner is empty unless a Baton provider did. */
    public record Stamp(String owner, long since, boolean newerFormat) {
        public static final Stamp NONE = new Stamp("", 0, false);
    }

    public static byte[] write(Instance instance, String owner, long since, RegistryOptions options) {
        Endpoint endpoint = instance.endpoint();
        ObjectNode json = Json.object()
                .put("name", instance.service())
                .put("id", instance.id())
                .put("address", endpoint.host())
                .put(endpoint.isSecure() ? "sslPort" : "port", endpoint.port())
                .putNull(endpoint.isSecure() ? "port" : "sslPort")
                .put(REGISTERED_AT, since)
                .put("serviceType", options.mode().isEphemeral() ? "DYNAMIC" : "PERMANENT")
                .put("enabled", !endpoint.isDraining());
        json.set("payload", options.springCloudPayload() ? springPayload(instance) : null);
        json.putObject("uriSpec")
                .putArray("parts")
                .addObject()
                .put("value", (endpoint.isSecure() ? "https://" : "http://") + endpoint.address())
                .put("variable", false);
        ObjectNode ours = Json.versioned().put("owner", owner);
        putDetails(ours, instance);
        instance.descriptor().accessToken().ifPresent(token -> ours.put("accessToken", token));
        json.set(OURS, ours);
        return Json.bytes(json);
    }

    /** With an owner and times as long as any. */
    public static void checkSize(ServiceDescriptor descriptor, Endpoint endpoint, RegistryOptions options) {
        Json.checkedSize(
                "The record of " + Text.quote(descriptor.id()),
                write(new Instance(descriptor, endpoint, Json.LATEST_MILLIS), ANY_OWNER, Json.LATEST_MILLIS, options));
    }

    /** What Curator's format has no place for, the access token aside. */
    static void putDetails(ObjectNode json, Instance instance) {
        instance.descriptor().routePath().ifPresent(path -> json.put("routePath", path));
        Json.putMap(json, "serviceMetadata", instance.descriptor().metadata());
        json.put("describedAt", instance.describedAt())
                .put(WEIGHT, instance.endpoint().weight());
        Json.putMap(json, "metadata", instance.endpoint().metadata());
    }

    static Instance withDetails(JsonNode json, String service, Endpoint endpoint) {
        ServiceDescriptor descriptor = ServiceDescriptor.of(service).withMetadata(Json.map(json, "serviceMetadata"));
        descriptor = Json.optionalText(json, "routePath")
                .map(descriptor::withRoutePath)
                .orElse(descriptor);
        descriptor = Json.optionalText(json, "accessToken")
                .map(descriptor::withAccessToken)
                .orElse(descriptor);
        return new Instance(
                descriptor,
                endpoint.withWeight((int) Json.number(json, WEIGHT, MAX_WEIGHT))
                        .withMetadata(Json.map(json, "metadata")),
                Json.number(json, "describedAt", Json.LATEST_MILLIS));
    }

    private static ObjectNode springPayload(Instance instance) {
        Endpoint endpoint = instance.endpoint();
        Map<String, String> metadata = new LinkedHashMap<>(instance.descriptor().metadata());
        metadata.putAll(endpoint.metadata());
        metadata.put(WEIGHT, String.valueOf(endpoint.weight()));
        metadata.put(SPRING_STATUS, endpoint.isDraining() ? "OUT_OF_SERVICE" : "UP");
        ObjectNode payload = Json.object()
                .put("@class", SPRING_CLASS)
                .put("id", instance.id())
                .put("name", instance.service());
        Json.putMap(payload, "metadata", metadata);
        return payload;
    }

    /**
     * Reads any library's record. The node's path names the service and the instance, whatever the data says.
     *
     * @throws BatonException if it is not a usable record
     */
    public static Instance read(String path, byte[] data) {
        JsonNode json = Json.parse(data);
        if (json.has(OURS)) {
            Json.checkFormat(json.path(OURS));
        }
        String service = Names.decode(Paths.name(Paths.parent(path)));
        boolean secure = json.hasNonNull("sslPort");
        Endpoint endpoint = Endpoint.of(
                        Json.text(json, "address"), (int) Json.number(json, secure ? "sslPort" : "port", 65_535))
                .withId(Names.decode(Paths.name(path)))
                .withSecure(secure)
                .withDraining(json.hasNonNull("enabled") && !Json.flag(json, "enabled"));
        return json.has(OURS)
                ? withDetails(json.path(OURS), service, endpoint)
                : new Instance(ServiceDescriptor.of(service), withPayload(endpoint, json.path("payload")), 0);
    }

    /** A payload is another application's own, so what does not fit is left out rather than refused. */
    private static Endpoint withPayload(Endpoint endpoint, JsonNode payload) {
        Map<String, String> metadata = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        if (payload.isValueNode() && !payload.isNull()) {
            putIfItFits(metadata, "payload", payload.asText());
        }
        boolean nested = payload.path("metadata").isObject()
                || SPRING_CLASS.equals(payload.path("@class").textValue());
        for (Map.Entry<String, JsonNode> field : (nested ? payload.path("metadata") : payload).properties()) {
            String key = field.getKey().strip();
            JsonNode value = field.getValue();
            if (value.isValueNode() && !value.isNull() && !key.equals("@class")) {
                putIfItFits(metadata, key, value.asText());
            }
        }
        String status = metadata.getOrDefault(SPRING_STATUS, "").strip();
        String weight = metadata.getOrDefault(WEIGHT, "").strip();
        return endpoint.withMetadata(metadata)
                .withWeight(SMALL_NUMBER.matcher(weight).matches() ? Integer.parseInt(weight) : 1)
                .withDraining(endpoint.isDraining() || !(status.isEmpty() || status.equalsIgnoreCase("UP")));
    }

    private static void putIfItFits(Map<String, String> metadata, String key, String value) {
        try {
            metadata.putIfAbsent(Names.checked("key", key), Names.wellFormed("value", value));
        } catch (InvalidInputException | LimitExceededException leftOut) {
            // The instance is of use without it.
        }
    }

    /** Never fails: garbage is nobody's, and older than any registration. */
    public static Stamp stamp(byte[] data) {
        try {
            JsonNode json = Json.parse(data);
            long since = json.path(REGISTERED_AT).asLong();
            return new Stamp(
                    json.path(OURS).path("owner").asText(""),
                    since < 0 || since >= Json.LATEST_MILLIS ? 0 : since,
                    Json.isNewer(json.path(OURS)));
        } catch (InvalidInputException garbage) {
            return Stamp.NONE;
        }
    }
}
