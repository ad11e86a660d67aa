package dev.baton.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.baton.cli.common.Exit;
import dev.baton.queues.Codec;
import dev.baton.queues.PutOptions;
import dev.baton.queues.WorkQueue;
import dev.baton.redis.RedisStore;
import dev.baton.testkit.LocalZooKeeper;
import java.nio.file.Files;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The commands for priorities, de-duplication and control. */
class QueueControlIT extends OnOneServer {
    private String where = "";
    private Process server;

    private TestProcess queue(String line, String... more) throws Exception {
        return baton("queue " + line.replace("PATH", "PATH" + where), more);
    }

    private WorkQueue.Builder<String> onRedis() throws Exception {
        int port = LocalZooKeeper.freePort();
        server = new ProcessBuilder(
                        tool("redis-server"),
                        "--bind",
                        "127.0.0.1",
                        "--port",
                        "" + port,
                        "--save",
                        "",
                        "--requirepass",
                        "secret")
                .directory(directory.toFile())
                .redirectOutput(ProcessBuilder.Redirect.DISCARD)
                .start();
        keep(() -> server.destroyForcibly().waitFor());
        where = " --redis redis://127.0.0.1:" + port;
        environment.put("BATON_REDIS_PASSWORD", "secret");
        return keep(RedisStore.server("redis://127.0.0.1:" + port)
                        .password("secret")
                        .build())
                .workQueue(path, Codec.utf8());
    }

    @Test
    void prioritiesHeadersAndTheCommandsChoicesWorkOnRedis() throws Exception {
        WorkQueue<String> queue = keep(onRedis().mustExist().build());
        assertThat(queue("put PATH --priority 2 x").error(Exit.USAGE)).contains("--priorities 3");
        queue("put PATH --priorities 3 --deduplication-window 1h later never").exits(0);
        String first = queue("put PATH --priority 2 --header tenant=7 --deduplication-id a --print-ids urgent")
                .output()
                .strip();
        assertThat(queue("put PATH --deduplication-id a --json again").output())
                .isEqualTo("{\"stored\":0,\"id\":\"" + first + "\",\"repeat\":true}\n");

        String script =
                "item=$(cat); [ $item = later ] && [ ! -e seen ] && touch seen && exit 75; [ $item = never ] && exit 65;"
                        + " echo $item $BATON_ATTEMPT $BATON_ITEM_PRIORITY $BATON_ITEM_HEADERS";
        assertThat(queue("work PATH --until-empty --do-not-retry-on 65 --retry-later-on 75=50ms -- sh -c", script)
                        .exits(0)
                        .out()
                        .lines())
                .containsExactly("urgent 1 2 {\"tenant\":\"7\"}", "later 1 0 {}");
        assertThat(queue.deadLetters().list(10, PATIENCE)).singleElement().satisfies(letter -> {
            assertThat(letter.attempts()).isOne();
            assertThat(letter.lastError()).isEqualTo("sh exited with 65");
        });
    }

    @Test
    void anOperatorLooksPausesTidiesAndDeletes() throws Exception {
        WorkQueue<String> queue =
                keep(WorkQueue.builder(SESSION, path, Codec.utf8()).build());
        List<String> ids = queue.putAll(List.of("held \033[2J", "removed", "purged"), PATIENCE);
        String delayed = queue.put("tomorrow", PutOptions.ofDelay(Duration.ofDays(1)), PATIENCE);
        assertThat(queue.poll(PATIENCE)).isPresent();
        String clientName =
                queue.control().consumers(PATIENCE).get(0).clientName().orElseThrow();

        assertThat(queue("peek PATH").output())
                .containsSubsequence(ids.get(0), "by " + clientName, "held \\u001b[2J", "ready", "due at");
        JsonNode held = queue("peek PATH --json --state In-Flight").json().get(0);
        assertThat(held.path("holder").path("label").asText()).isEqualTo(clientName);
        assertThat(queue("consumers PATH").output()).contains(clientName);
        queue("pause PATH").exits(0);
        assertThat(queue.control().isPaused(PATIENCE)).isTrue();
        queue("resume PATH").exits(0);
        assertThat(queue.control().isPaused(PATIENCE)).isFalse();
        assertThat(queue("settings PATH --max-attempts 3 --backoff 2s").output())
                .contains("2 s to 60 s");
        assertThat(queue.settings(PATIENCE).maxAttempts()).isEqualTo(3);

        TestProcess cancel = queue("cancel PATH", delayed, ids.get(1)).exits(Exit.FAILED);
        assertThat(cancel.err()).contains(ids.get(1)).doesNotContain(delayed);
        assertThat(queue("remove PATH --yes", ids.get(1)).output()).isEqualTo("Removed 1 item\n");
        assertThat(queue("purge PATH --yes --json").output()).isEqualTo("{\"purged\":1}\n");
        queue("delete PATH --yes").exits(0);
        assertThat(queue("peek PATH").error(Exit.USAGE)).contains("There is no work queue");
    }

    @Test
    void aCommandIsStoppedBeforeItsClaimOnRedisLapses() throws Exception {
        keep(onRedis().build()).put("slow", PATIENCE);
        TestProcess work = queue("work PATH --session-timeout 6s -- sh -c", "touch started; sleep 600");
        eventually(() -> Files.exists(directory.resolve("started")));
        server.destroyForcibly();

        eventually(() -> work.err().contains("failed: sh was"));
        assertThat(work.isAlive()).isTrue();
    }

    @Test
    void mistakesAreRefusedWithTheNextStep() throws Exception {
        assertThat(queue("purge PATH").error(Exit.USAGE)).contains("--yes");
        assertThat(queue("put PATH --deduplication-id a one two").error(Exit.USAGE))
                .contains("exactly one");
        onRedis();
        assertThat(queue("stats PATH --connect", SERVER.connectString()).error(Exit.USAGE))
                .contains("one of the two");
        environment.put("BATON_REDIS_PASSWORD", "guessed");
        assertThat(queue("stats PATH").error(Exit.DENIED))
                .contains("BATON_REDIS_PASSWORD")
                .doesNotContain("guessed");
    }
}
