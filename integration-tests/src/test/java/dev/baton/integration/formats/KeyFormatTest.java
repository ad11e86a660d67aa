package dev.baton.integration.formats;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.baton.locks.KeyedLocks;
import dev.baton.session.IncompatibleException;
import dev.baton.session.Participant;
import dev.baton.session.SessionManager;
import dev.baton.testkit.LocalZooKeeper;
import dev.baton.testkit.ZooKeeperExtension;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** A key must lead to the same node in every release, or two releases would not exclude each other. */
@ExtendWith(ZooKeeperExtension.class)
class KeyFormatTest {
    private static final Duration WAIT = Duration.ofSeconds(60);
    private static final List<String> KEYS = List.of("order 17", "a/b 100% \uD83D\uDE00", "..", "x".repeat(1025));

    @Test
    void keysThatVersionOneLockedAreListedAndTaken(LocalZooKeeper zooKeeper) throws Exception {
        for (String line : Files.readAllLines(Path.of("src/test/resources/formats/keys-v1.txt"))) {
            if (!line.startsWith("#")) {
                StoredNode node = StoredNode.parse(line);
                node.create(zooKeeper.client(), node.childrenMade());
            }
        }
        try (SessionManager session =
                SessionManager.builder(zooKeeper.connectString()).build()) {
            KeyedLocks locks = KeyedLocks.of(session, "/keys");
            assertThat(locks.keys(WAIT)).containsExactlyInAnyOrderElementsOf(KEYS);
            for (String key : KEYS) {
                assertThat(locks.forKey(key).participants(WAIT))
                        .extracting(Participant::label)
                        .containsExactly("holder");
                assertThat(locks.forKey(key).tryAcquire()).isEmpty();
            }

            byte[] newer = "baton-lock-key/2\n".getBytes(StandardCharsets.UTF_8);
            zooKeeper.client().setData().forPath(locks.forKey(KEYS.get(3)).path(), newer);
            assertThatThrownBy(() -> locks.keys(WAIT))
                    .isInstanceOf(IncompatibleException.class)
                    .hasMessageContaining("baton-lock-key/2");
        }
    }
}
