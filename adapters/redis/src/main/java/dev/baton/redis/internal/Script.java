package dev.baton.redis.internal;

import static java.util.Objects.requireNonNull;

import io.lettuce.core.codec.Base16;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;

/** The Lua scripts, which are the only commands that touch a queue. Each says what it takes and returns. */
@SuppressWarnings("ImmutableEnumChecker") // The source is only ever read.
public enum Script {
    SETTINGS("settings"),
    REPLACE_SETTINGS("replace-settings"),
    CREATE("create"),
    CONFIRM("confirm"),
    DELETE_QUEUE("delete-queue"),
    DELETE_PARTITION("wake", "delete-partition"),
    PUT("wake", "partition", "put"),
    VISIT("wake", "partition", "visit"),
    LEAVE("wake", "partition", "leave"),
    STATS("wake", "partition", "stats"),
    PEEK("wake", "partition", "peek"),
    WORKERS("wake", "partition", "workers"),
    ANNOUNCE("wake", "partition", "announce"),
    REMOVE("wake", "partition", "remove"),
    PURGE("wake", "partition", "purge"),
    INDEX("wake", "partition", "index"),
    READ("wake", "partition", "read"),
    PURGE_LETTERS("wake", "partition", "purge-letters");

    public final byte[] source;
    public final String digest;

    Script(String... files) {
        ByteArrayOutputStream joined = new ByteArrayOutputStream();
        for (String file : files) {
            try (InputStream in = requireNonNull(Script.class.getResourceAsStream(file + ".lua"), file)) {
                in.transferTo(joined);
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
        source = joined.toByteArray();
        digest = Base16.digest(source);
    }
}
