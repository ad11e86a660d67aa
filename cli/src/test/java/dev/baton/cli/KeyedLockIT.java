package dev.baton.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.baton.cli.common.Exit;
import dev.baton.locks.KeyedLocks;
import java.util.List;
import org.junit.jupiter.api.Test;

class KeyedLockIT extends OnOneServer {
    private static final String ODD = " order 17/ü\033[2J";
    private static final String LONG = "x".repeat(2_000);

    private final KeyedLocks locks = KeyedLocks.of(SESSION, path);

    @Test
    void aCommandRunsUnderAKeyThatTheLibraryLocksToo() throws Exception {
        keep(locks.readWriteForKey(ODD).readLock().acquire(PATIENCE));
        TestProcess taken = baton("lock PATH --timeout 0 --key", ODD, "--", "true");
        TestProcess shared = baton("lock PATH --shared --key", ODD, "--", "true");
        TestProcess other = baton("lock PATH --key other -- true");
        TestProcess kept = baton("lock PATH --key kept --keep-parents -- true");
        TestProcess empty = baton("lock PATH --key", "", "--", "true");

        assertThat(taken.error(Exit.BUSY)).contains("The lock on the key \" order 17/ü\\u001b[2J\" at " + path);
        for (TestProcess process : List.of(shared, other, kept)) {
            process.exits(0);
        }
        assertThat(empty.error(Exit.USAGE)).contains("key is empty");
        assertThat(SERVER.client().getChildren().forPath(path)).contains("kept").doesNotContain("other");
    }

    @Test
    void theListingAndTheStatusShowKeysAsTheyWereGiven() throws Exception {
        for (String key : List.of(ODD, LONG, "plain")) {
            keep(locks.forKey(key).acquire(PATIENCE));
        }
        TestProcess table = baton("keys PATH");
        TestProcess json = baton("keys PATH --json");
        TestProcess status = baton("status PATH --json");

        assertThat(table.output()).contains("\" order 17/ü\\u001b[2J\"").doesNotContain("\033");
        assertThat(json.json().findValuesAsText("key")).containsExactly(ODD, "plain", LONG);
        assertThat(json.json().at("/0/contenders").asInt()).isOne();
        JsonNode found = status.json();
        assertThat(found.at("/problems")).isEmpty();
        assertThat(found.at("/locks").findValuesAsText("key")).containsExactly(ODD, LONG, "null");
    }
}
