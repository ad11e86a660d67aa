package dev.baton.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.baton.cli.common.Exit;
import dev.baton.shards.ShardGroup;
import dev.baton.testkit.Link;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class ShardsIT extends OnOneServer {
    /** Notes its start and, after a moment of tidying up, its end. */
    private static final String POLLER = """
            trap 'sleep 0.3; echo "stop $BATON_SHARD" >>log; exit' TERM
            echo "start $BATON_SHARD" >>log
            echo "$BATON_SHARD of $BATON_SHARD_COUNT has token $BATON_TOKEN and pid $$"
            while :; do sleep 0.05; done 2>/dev/null
            """;

    @Test
    void runsOneProcessForEachShardAndStopsItBeforeTheNextOwnerStarts() throws Exception {
        TestProcess first = baton("shards work PATH --count 4 --label one --data one:80 -- sh -c", POLLER);
        eventually(() -> log().size() == 4);
        TestProcess second = baton("shards work PATH --count 4 --label two --rebalance-delay 0s -- sh -c", POLLER);
        eventually(() -> second.out().lines().count() == 2);

        assertThat(baton("shards show PATH").output().replaceAll(" +", " "))
                .contains(path + " active one one:80 2 of 4 0-1", path + " active two 2 of 4 2-3");
        JsonNode owner = baton("shards show PATH --json --key a").json();
        assertThat(owner.get("label").asText()).isEqualTo("two");
        assertThat(second.out()).contains("3 of 4 has token " + owner.get("token"));
        assertThat(baton("status PATH --json").json().at("/shards/0/members/1/shards"))
                .hasToString("[2,3]");

        first.signal("TERM").exits(Exit.SIGNALLED + 15);
        eventually(() -> second.out().lines().count() == 4);
        for (String shard : List.of(" 0", " 1", " 2", " 3")) {
            assertThat(log())
                    .filteredOn(line -> line.endsWith(shard))
                    .containsExactly("start" + shard, "stop" + shard, "start" + shard);
        }
        assertThat(first.err()).isEmpty();
    }

    @Test
    void commandThatKeepsFailingLosesItsShardAndWhatItLeftRunning() throws Exception {
        TestProcess worker = baton("shards work PATH --count 1 -- sh -c", "sleep 600 & echo $!; exit 3");
        long leftBehind = Long.parseLong(worker.awaitOutput("(\\d+)\n"));

        ShardGroup other = keep(ShardGroup.builder(SESSION, path, 1).join());

        eventually(() -> other.owned().size() == 1);
        assertThat(worker.err().lines())
                .hasSizeGreaterThanOrEqualTo(3)
                .containsOnly("baton: Shard 0: sh exited with 3");
        assertThat(TestProcess.isRunning(leftBehind)).isFalse();
    }

    @Test
    void commandThatIgnoresSigtermIsDeadBeforeACutOffMembersShardMoves() throws Exception {
        Link link = keep(SERVER.newLink());
        TestProcess worker = baton(
                "shards work PATH --count 1 --session-timeout 6s -c " + link.connectString() + " -- sh -c",
                "trap '' TERM; echo $$; while :; do sleep 0.05; done");
        long pid = Long.parseLong(worker.awaitOutput("(\\d+)\n"));
        CompletableFuture<Boolean> overlapped = new CompletableFuture<>();
        keep(ShardGroup.builder(SESSION, path, 1)
                .runWhileOwner(shard -> overlapped.complete(TestProcess.isRunning(pid)))
                .join());

        link.blackhole();

        assertThat(overlapped).succeedsWithin(PATIENCE).isEqualTo(false);
    }

    @Test
    void signalToTheWholeGroupReachesACommandOnce() throws Exception {
        List<String> command = new ArrayList<>(List.of(tool("setsid")));
        command.addAll(
                commandOf(
                        "shards work PATH --count 1 --step-down-timeout 1m -- sh -c",
                        "trap 'echo told; n=20' TERM; echo ready; n=-1; while [ $n != 0 ]; do n=$((n - 1)); sleep 0.05; done 2>/dev/null"));
        TestProcess worker = start(command);
        worker.awaitOutput("ready");

        worker.signalGroup("TERM").exits(Exit.SIGNALLED + 15);

        assertThat(worker.out()).isEqualTo("ready\ntold\n");
    }

    @Test
    void refusesAnotherCountAndAPathWithoutAGroup() throws Exception {
        assertThat(baton("shards show PATH").error(Exit.BAD_DATA)).contains("no group of shards");
        ShardGroup group = keep(ShardGroup.builder(SESSION, path, 4).join());
        group.awaitJoined(PATIENCE);

        assertThat(baton("shards work PATH --count 8 -- true").error(Exit.BAD_DATA))
                .contains("has 4 shards, not 8");
    }

    private List<String> log() throws IOException {
        Path log = directory.resolve("log");
        return Files.exists(log) ? Files.readAllLines(log) : List.of();
    }
}
