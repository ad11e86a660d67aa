package dev.baton.redis;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.baton.queues.Codec;
import dev.baton.queues.WorkQueue;
import dev.baton.redis.internal.Keys;
import dev.baton.session.AccessDeniedException;
import dev.baton.session.DeadlineExceededException;
import dev.baton.session.IncompatibleException;
import dev.baton.session.InvalidInputException;
import dev.baton.session.internal.recipe.KeySlots;
import dev.baton.testkit.LocalZooKeeper;
import dev.baton.testkit.SelfSignedStore;
import io.lettuce.core.cluster.SlotHash;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

@Execution(ExecutionMode.CONCURRENT)
class RedisStoreTest {
    private static final Duration LONG = Duration.ofSeconds(45);

    @TempDir
    Path directory;

    private static void assertWorks(RedisStore.Builder builder) throws InterruptedException {
        try (RedisStore store = builder.build();
                WorkQueue<String> queue =
                        store.workQueue("jobs", Codec.utf8()).maxAttempts(1).build()) {
            queue.putAll(List.of("good", "bad"), LONG);
            queue.poll(LONG).orElseThrow().ack(LONG);
            queue.poll(LONG).orElseThrow().retry("no", LONG);
            assertThat(queue.deadLetters().purgeAll(LONG)).isOne();
            assertThat(queue.stats(LONG).isEmpty()).isTrue();
        }
    }

    private static void put(RedisStore.Builder builder) throws InterruptedException {
        try (RedisStore store = builder.build()) {
            store.workQueue("jobs", Codec.utf8()).build().put("item", LONG);
        }
    }

    @Test
    void passwordsAndUsersAreChecked() throws Exception {
        try (LocalRedis redis = new LocalRedis(
                directory,
                "requirepass secret",
                "user worker on >hidden ~baton:* &baton:* +@all -@dangerous",
                "user stranger on >hidden ~other:* +@all")) {
            assertWorks(RedisStore.server(redis.uri()).password("secret"));
            assertWorks(RedisStore.server(" REDIS://:secret@127.0.0.1:" + redis.port + "/3\r\n"));
            assertWorks(RedisStore.server(redis.uri()).credentials("worker", "hidden"));

            for (RedisStore.Builder refused : List.of(
                    RedisStore.server(redis.uri()),
                    RedisStore.server(redis.uri()).password("hidden"),
                    RedisStore.cluster(redis.uri()).password("hidden"),
                    RedisStore.server(redis.uri()).credentials("stranger", "hidden"))) {
                assertThatThrownBy(() -> put(refused))
                        .isInstanceOf(AccessDeniedException.class)
                        .hasMessageNotContaining("hidden");
            }
            assertThatThrownBy(() -> put(RedisStore.cluster(redis.uri()).password("secret")))
                    .isInstanceOf(IncompatibleException.class)
                    .hasMessageContaining("RedisStore.server");
        }
    }

    @Test
    void clusterWorksOverMutualTlsWithAPasswordAndAnUntrustedCertificateIsNamed() throws Exception {
        Path keys = SelfSignedStore.create(directory.resolve("keys.p12"), "changeit");
        KeyStore store = KeyStore.getInstance(keys.toFile(), "changeit".toCharArray());
        Path certificate = pem("CERTIFICATE", store.getCertificate("key").getEncoded());
        int port = LocalZooKeeper.freePort();
        try (LocalRedis redis = new LocalRedis(
                directory,
                "cluster-enabled yes",
                "cluster-port " + LocalZooKeeper.freePort(),
                "cluster-announce-ip 127.0.0.1",
                "tls-cluster yes",
                "tls-port " + port,
                "tls-cert-file " + certificate,
                "tls-ca-cert-file " + certificate,
                "tls-key-file "
                        + pem(
                                "PRIVATE KEY",
                                store.getKey("key", "changeit".toCharArray()).getEncoded()))) {
            redis.admin().clusterAddSlots(IntStream.range(0, KeySlots.SLOTS).toArray());
            redis.admin().configSet("requirepass", "secret");
            String uri = "rediss://127.0.0.1:" + port;
            UnaryOperator<RedisStore.Builder> secured = builder -> builder.trustStore(keys, "changeit")
                    .keyStore(keys, "changeit")
                    .password("secret");

            assertWorks(secured.apply(RedisStore.cluster(uri + " ,")));
            assertWorks(secured.apply(RedisStore.server(uri)));
            try (RedisStore untrusting = RedisStore.server(uri).build()) {
                LocalRedis.until(() -> assertThatThrownBy(() -> untrusting.awaitConnected(Duration.ofMillis(300)))
                        .isInstanceOf(DeadlineExceededException.class)
                        .hasMessageContaining("certification path"));
            }
            assertThatThrownBy(() -> RedisStore.server(uri).trustStore(keys, "wrong"))
                    .isInstanceOf(InvalidInputException.class)
                    .hasMessageContaining("password");
        }
    }

    private Path pem(String label, byte[] der) throws IOException {
        return Files.writeString(
                directory.resolve(label.replace(' ', '-')),
                "-----BEGIN " + label + "-----\n" + Base64.getMimeEncoder().encodeToString(der) + "\n-----END " + label
                        + "-----\n");
    }

    @Test
    void badSettingsAreRefusedWithoutRepeatingAPassword() {
        for (String uri : List.of(
                "",
                "127.0.0.1:1",
                "redis://",
                "redis://:se cret@127.0.0.1:1",
                "redis://:secret@127.0.0.1:x",
                "redis://:secret@127.0.0.1:1/x",
                "redis://127.0.0.1:1,127.0.0.1:2")) {
            assertThatThrownBy(() -> RedisStore.server(uri), uri)
                    .isInstanceOf(InvalidInputException.class)
                    .hasMessageNotContaining("cret")
                    .hasNoCause();
        }
        for (String uris : List.of(" , ", "redis://127.0.0.1:1,rediss://127.0.0.1:2", "redis://127.0.0.1:1/2")) {
            assertThatThrownBy(() -> RedisStore.cluster(uris), uris).isInstanceOf(InvalidInputException.class);
        }
        // Nothing here connects.
        RedisStore.Builder builder = RedisStore.server("redis://127.0.0.1:" + LocalZooKeeper.freePort());
        assertThatThrownBy(() -> builder.claimTimeout(Duration.ZERO)).isInstanceOf(InvalidInputException.class);
        assertThatThrownBy(() -> builder.trustStore(directory, "")).hasMessageContaining("rediss://");
        try (RedisStore store = builder.build()) {
            for (String name : List.of("", "two words", "line\n", "x".repeat(201))) {
                assertThatThrownBy(() -> store.workQueue(name, Codec.utf8())).isInstanceOf(InvalidInputException.class);
            }
        }
    }

    @Test
    void partitionsLieEvenlyAroundTheSlotsWhateverTheName() {
        for (String name : List.of("mail", "/queues/{odd}/ключ", "}{")) {
            for (int count : new int[] {1, 3, 16, 128}) {
                for (int index = 0; index < count; index++) {
                    int slot =
                            (SlotHash.getSlot(name.getBytes(UTF_8)) + index * KeySlots.SLOTS / count) % KeySlots.SLOTS;
                    assertThat(new Keys(name).ofPartition(index, count))
                            .allMatch(key -> SlotHash.getSlot(key.getBytes(UTF_8)) == slot);
                }
            }
        }
    }
}
