package dev.baton.registry.internal.model;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.baton.registry.Endpoint;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A table's digest is the sum of its instances' hashes, so a change updates it in constant time. Clients in other
 * languages compute it too: the method is documented and must not change. It leaves out the access token, which they
 * never get.
 */
public final class Digest {
    private static final Comparator<String> BY_UTF8 =
            Comparator.comparing(key -> key.getBytes(UTF_8), Arrays::compareUnsigned);

    private Digest() {}

    public static long of(@Nullable Instance instance) {
        if (instance == null) {
            return 0;
        }
        Endpoint endpoint = instance.endpoint();
        MessageDigest sha = sha256();
        add(sha, instance.service(), instance.descriptor().routePath().orElse(""));
        add(sha, instance.descriptor().metadata());
        add(sha, instance.describedAt(), endpoint.id(), endpoint.host(), endpoint.port());
        add(sha, endpoint.isSecure(), endpoint.weight(), endpoint.isDraining());
        add(sha, endpoint.metadata());
        return ByteBuffer.wrap(sha.digest()).getLong();
    }

    public static String text(long digest) {
        return HexFormat.of().toHexDigits(digest);
    }

    private static void add(MessageDigest sha, Map<String, String> metadata) {
        add(sha, metadata.size());
        metadata.entrySet().stream()
                .sorted(Map.Entry.comparingByKey(BY_UTF8))
                .forEach(pair -> add(sha, pair.getKey(), pair.getValue()));
    }

    private static void add(MessageDigest sha, Object... fields) {
        for (Object field : fields) {
            byte[] bytes = field.toString().getBytes(UTF_8);
            sha.update(ByteBuffer.allocate(Integer.BYTES).putInt(bytes.length).array());
            sha.update(bytes);
        }
    }

    private static MessageDigest sha256() {
        try {
            return MessageDigest.getInstance("SHA-256");
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("Every Java runtime has SHA-256", e);
        }
    }
}
