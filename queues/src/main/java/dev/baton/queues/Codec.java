package dev.baton.queues;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.nio.ByteBuffer;
import java.nio.CharBuffer;

/**
 * Turns items into bytes and back. For users to implement, and it must be thread-safe. It runs on the caller's thread or
 * the callback executor.
 *
 * @param <T> the type of the items
 */
public interface Codec<T> {
    /** Throwing refuses the put. The array must not be changed afterwards. */
    byte[] encode(T item) throws Exception;

    /** An exception makes the item a dead letter at once, with its bytes intact. An {@link Error}, which says more about the
     * process than about the item, is an ordinary failed attempt. */
    T decode(byte[] bytes) throws Exception;

    /** Bytes as they are. */
    static Codec<byte[]> bytes() {
        return of(byte[]::clone, bytes -> bytes);
    }

    /** Text. What is not valid Unicode is refused rather than altered. */
    static Codec<String> utf8() {
        return of(
                text -> {
                    ByteBuffer encoded = UTF_8.newEncoder().encode(CharBuffer.wrap(text.toCharArray()));
                    byte[] bytes = new byte[encoded.remaining()];
                    encoded.get(bytes);
                    return bytes;
                },
                bytes -> UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes)).toString());
    }

    /** A codec from its two halves. For JSON there is {@link JsonCodec}. */
    static <T> Codec<T> of(Conversion<T, byte[]> encoder, Conversion<byte[], T> decoder) {
        requireNonNull(encoder, "encoder");
        requireNonNull(decoder, "decoder");
        return new Codec<>() {
            @Override
            public byte[] encode(T item) throws Exception {
                return encoder.apply(item);
            }

            @Override
            public T decode(byte[] bytes) throws Exception {
                return decoder.apply(bytes);
            }
        };
    }

    /**
     * One half of a codec. For users to implement.
     *
     * @param <A> what it takes
     * @param <B> what it gives
     */
    @FunctionalInterface
    interface Conversion<A, B> {
        B apply(A from) throws Exception;
    }
}
