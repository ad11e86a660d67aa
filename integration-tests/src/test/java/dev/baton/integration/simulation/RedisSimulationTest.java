package dev.baton.integration.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The fixed seeds on Redis, their replay, and that each check catches the loss of a safeguard. */
class RedisSimulationTest {
    private static final int SEEDS = 60;

    @AutoClose
    private RedisServer server;

    @BeforeEach
    void startServer(@TempDir Path directory) throws IOException {
        server = new RedisServer(directory);
    }

    @Test
    void fixedSeedsKeepEveryPromiseUnderEveryFault() {
        Set<String> happened = new HashSet<>();
        for (long seed = 0; seed < SEEDS; seed++) {
            Simulation.Outcome outcome = RedisSimulation.run(server, seed, null);
            assertThat(outcome.violation()).withFailMessage(outcome::describe).isEmpty();
            happened.addAll(outcome.counts().keySet());
        }

        assertThat(happened)
                .contains("deliveries", "dead letters", "repeats", "items removed", "pauses", "wake-ups lost")
                .contains("stalls", "outages", "crashes", "shutdowns", "failovers")
                .contains("scripts: LATE", "scripts: REPEATED", "scripts: OVERTAKEN", "scripts: REPLY_LOST");
    }

    /** In these seeds a copy of a resume arrives after the next pause, and one of a pause after its resume. */
    @ParameterizedTest
    @ValueSource(longs = {532, 613})
    void lateCopyOfAControlUndoesNothing(long seed) {
        assertThat(RedisSimulation.run(server, seed, null).violation()).isEmpty();

        server.loadScripts(source -> source.replace("'NX', ", ""));
        assertThat(RedisSimulation.run(server, seed, null).violation()).isPresent();
    }

    @Test
    void seedReplaysExactly() {
        List<String> first = new ArrayList<>();
        List<String> second = new ArrayList<>();

        Simulation.Outcome traced = RedisSimulation.run(server, 1, first::add);
        RedisSimulation.run(server, 1, second::add);

        assertThat(second).hasSizeGreaterThan(20).isEqualTo(first);
        assertThat(RedisSimulation.run(server, 1, null)).isEqualTo(traced);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            stored once    | if number == last[1] then          | if false then
            item lost      | elseif after > last[1] then        | elseif false then
            item order     | count.held == 0 and                | true and
            capacity       | elseif left <= 0 then              | elseif false then
            de-duplication | holders[id] or (ids_left           | (ids_left
            priority       | math.min(priority + 1, levels), id | 1, id
            delay          | delayed, '-inf', now, 'LIMIT'      | delayed, '-inf', now + 50, 'LIMIT'
            pause          | not paused and (not ordered or (co | (not ordered or (co
            lease          | now + lease_millis, me             | now + lease_millis / 10, me
            item lost      | redis.call('HSET', letters, detail | redis.call('HSET', 'nowhere', detail
            removal        | pending[2] == RETURNED or          | true or
            progress       | redis.call('HDEL', control, 'pause | redis.call('HGET', control, 'pause
            """)
    void catchesAScriptWithoutItsSafeguard(String check, String safeguard, String replacement) {
        server.loadScripts(source -> source.replace(safeguard, replacement));

        assertThat(LongStream.range(0, SEEDS)
                        .mapToObj(seed -> RedisSimulation.run(server, seed, null))
                        .anyMatch(outcome -> outcome.violation()
                                .filter(violation -> violation.check().equals(check))
                                .isPresent()))
                .isTrue();
    }
}
