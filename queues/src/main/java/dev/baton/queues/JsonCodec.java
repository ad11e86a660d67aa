package dev.baton.queues;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.type.TypeReference;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JavaType;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.ObjectReader;
import com.fasterxml.jackson.databind.SerializationFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import java.lang.reflect.Type;

/** Codecs that store items as JSON. Add {@code com.fasterxml.jackson.core:jackson-databind} to use them. */
public final class JsonCodec {
    private static final ObjectMapper MAPPER = JsonMapper.builder()
            .findAndAddModules()
            .disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
            .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
            .disable(SerializationFeature.WRITE_DATES_AS_TIMESTAMPS)
            .build();

    private JsonCodec() {}

    /**
     * Uses the Jackson modules on the class path. It ignores properties that it does not know, so a producer can add one
     * before every consumer is upgraded.
     */
    public static <T> Codec<T> of(Class<T> type) {
        return of(MAPPER, type);
    }

    /** As {@link #of(Class)}, for a type that is known only at run time. The caller answers for {@code T}. */
    public static <T> Codec<T> of(Type type) {
        return of(MAPPER, MAPPER.constructType(requireNonNull(type, "type")));
    }

    /** Uses the mapper as it is configured. */
    public static <T> Codec<T> of(ObjectMapper mapper, Class<T> type) {
        return of(mapper, mapper.constructType(requireNonNull(type, "type")));
    }

    /** For a generic type, such as {@code List<Mail>}. */
    public static <T> Codec<T> of(ObjectMapper mapper, TypeReference<T> type) {
        return of(mapper, mapper.constructType(requireNonNull(type, "type")));
    }

    private static <T> Codec<T> of(ObjectMapper mapper, JavaType type) {
        ObjectReader reader = mapper.readerFor(type);
        return Codec.of(mapper.writerFor(type)::writeValueAsBytes, reader::readValue);
    }
}
