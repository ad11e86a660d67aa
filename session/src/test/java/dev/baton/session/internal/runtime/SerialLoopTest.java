package dev.baton.session.internal.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class SerialLoopTest {
    private final SerialLoop loop = new SerialLoop();
    private int unguarded;

    @AfterEach
    void close() {
        loop.close();
    }

    @Test
    void runsEventsOneAtATime() {
        IntStream.range(0, 200_000).parallel().forEach(i -> loop.execute(() -> unguarded++));
        assertThat(CompletableFuture.supplyAsync(() -> unguarded, loop).join()).isEqualTo(200_000);
    }

    @Test
    void neverRunsAnEventInsideAnother() {
        List<String> order = new ArrayList<>();
        loop.execute(() -> {
            loop.execute(() -> order.add("inner"));
            order.add("outer");
        });
        assertThat(order).containsExactly("outer", "inner");
    }

    @Test
    void letsACallerGoWhileEventsKeepComing() {
        AtomicBoolean returned = new AtomicBoolean();
        loop.execute(new Runnable() {
            @Override
            public void run() {
                if (!returned.get()) {
                    loop.execute(this);
                }
            }
        });
        returned.set(true);
        loop.close();
        assertThat(CompletableFuture.supplyAsync(() -> "still served", loop).join())
                .isEqualTo("still served");
    }

    @Test
    void theLeasesEventsPassThoseThatWait() {
        List<String> order = new ArrayList<>();
        loop.execute(() -> {
            loop.execute(() -> order.add("ordinary"));
            loop.executeFirst(() -> order.add("first"));
            loop.executeFirst(() -> order.add("second"));
        });
        assertThat(order).containsExactly("first", "second", "ordinary");
    }
}
