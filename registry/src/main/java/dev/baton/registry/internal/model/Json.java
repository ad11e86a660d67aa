package dev.baton.registry.internal.model;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.baton.session.IncompatibleException;
import dev.baton.session.InvalidInputException;
import dev.baton.session.LimitExceededException;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;

/** Strict access to JSON from outside. No message repeats a value, since it may be an access token. */
public final class Json {
    /** The latest time that every language's numbers hold exactly. */
    public static final long LATEST_MILLIS = (1L << 53) - 1;

    private static final int FORMAT = 1;
    public static final int RECORD_BYTES = 64_000;
    private static final JsonMapper MAPPER = JsonMapper.builder()
            .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
            .build();

    private Json() {}

    public static ObjectNode object() {
        return MAPPER.createObjectNode();
    }

    public static ObjectNode versioned() {
        return object().put("format", FORMAT);
    }

    public static byte[] bytes(JsonNode json) {
        return json.toString().getBytes(UTF_8);
    }

    public static byte[] checkedSize(String what, byte[] record) {
        if (record.length > RECORD_BYTES) {
            throw new LimitExceededException(
                    what + " would take " + record.length + " bytes; the limit is " + RECORD_BYTES);
        }
        return record;
    }

    public static JsonNode parse(byte[] data) {
        try {
            JsonNode json = MAPPER.readTree(data);
            if (json.isObject()) {
                return json;
            }
        } catch (IOException quotesItsInput) {
            throw new InvalidInputException("It is not valid JSON");
        }
        throw new InvalidInputException("It is not a JSON object");
    }

    public static boolean isNewer(JsonNode versioned) {
        return versioned.path("format").asLong() > FORMAT;
    }

    public static void checkFormat(JsonNode versioned) {
        long format = number(versioned, "format", Integer.MAX_VALUE);
        if (format > FORMAT) {
            throw new IncompatibleException(
                    "It is in format " + format + ", and this Baton reads up to format " + FORMAT + "; upgrade it");
        }
    }

    public static String text(JsonNode json, String field) {
        return expect(json.path(field), JsonNode::isTextual, field, "text").textValue();
    }

    public static Optional<String> optionalText(JsonNode json, String field) {
        return json.hasNonNull(field) ? Optional.of(text(json, field)) : Optional.empty();
    }

    public static boolean flag(JsonNode json, String field) {
        return expect(json.path(field), JsonNode::isBoolean, field, "true or false")
                .booleanValue();
    }

    public static long number(JsonNode json, String field, long highest) {
        JsonNode value = json.path(field);
        if (!value.isIntegralNumber() || !value.canConvertToLong() || value.asLong() < 0 || value.asLong() > highest) {
            throw wrong(field, "a whole number from 0 to " + highest);
        }
        return value.asLong();
    }

    public static JsonNode array(JsonNode json, String field) {
        return expect(json.path(field), JsonNode::isArray, field, "an array");
    }

    /** An object of texts, which may be left out. */
    public static Map<String, String> map(JsonNode json, String field) {
        Map<String, String> map = new LinkedHashMap<>();
        if (json.hasNonNull(field)) {
            expect(json.path(field), JsonNode::isObject, field, "an object")
                    .properties()
                    .forEach(pair -> map.put(
                            pair.getKey(),
                            expect(pair.getValue(), JsonNode::isTextual, field, "an object of texts")
                                    .textValue()));
        }
        return map;
    }

    public static void putMap(ObjectNode json, String field, Map<String, String> map) {
        ObjectNode object = json.putObject(field);
        map.forEach(object::put);
    }

    private static JsonNode expect(JsonNode value, Predicate<JsonNode> test, String field, String kind) {
        if (!test.test(value)) {
            throw wrong(field, kind);
        }
        return value;
    }

    private static InvalidInputException wrong(String field, String kind) {
        return new InvalidInputException("Its field \"" + field + "\" must be " + kind);
    }
}
