package dev.baton.schedules.internal;

import dev.baton.session.internal.wire.Request;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/** A record as it was read, with the version that a write which rests on it must find. */
record Stored<T>(T value, int version) {
    static <T> @Nullable Stored<T> of(String path, Request.@Nullable Node node, BiFunction<String, byte[], T> parser) {
        return node == null
                ? null
                : new Stored<>(parser.apply(path, node.data()), node.stat().getVersion());
    }
}
