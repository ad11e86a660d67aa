package dev.baton.benchmarks;

import dev.baton.locks.FairLock;
import dev.baton.locks.Hold;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.annotations.Warmup;

/** The cost of asking a hold whether it is valid, beside that of reading the clock, which it cannot avoid. */
@State(Scope.Benchmark)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.NANOSECONDS)
@Warmup(iterations = 3, time = 1)
@Measurement(iterations = 5, time = 1)
@Fork(1)
@SuppressWarnings("NullAway.Init") // JMH calls the set-up method.
public class IsValidBenchmark {
    private Servers servers;
    private Round round;
    private Hold hold;

    @Setup
    public void acquire() throws Exception {
        servers = Servers.start(1, Servers.DEFAULT_DATA);
        round = new Round(servers, Network.LOOPBACK, Duration.ZERO, /* counted= */ false);
        hold = round.closing(FairLock.of(round.session(), round.path()).acquire(Round.TIMEOUT));
    }

    @Benchmark
    public boolean isValid() {
        return hold.isValid();
    }

    @Benchmark
    public long nanoTime() {
        return System.nanoTime();
    }

    @TearDown
    public void release() throws Exception {
        boolean stillValid = hold.isValid();
        round.close();
        servers.close();
        if (!stillValid) {
            throw new IllegalStateException("The hold ended during the run, so the wrong path was measured");
        }
    }
}
