package dev.baton.session.internal.line;

import dev.baton.session.Subscription;
import dev.baton.session.internal.client.Core;
import dev.baton.session.internal.runtime.Loop;
import dev.baton.session.internal.runtime.Meters;
import dev.baton.session.internal.wire.Op;
import dev.baton.session.internal.wire.Overhead;
import dev.baton.session.internal.wire.Paths;
import dev.baton.session.internal.wire.Request;
import dev.baton.session.internal.wire.Result;
import dev.baton.session.internal.wire.Wire;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import java.util.Random;
import java.util.function.Consumer;
import org.apache.zookeeper.KeeperException.Code;
import org.apache.zookeeper.data.Stat;

/** A connected core whose requests a test answers in order. Its timers never fire, as in a process that has been stopped. */
public final class ScriptedSession implements Wire, Loop {
    static final Duration TIMEOUT = Duration.ofSeconds(20);

    private record Sent(Request<?> request, Consumer<Result<?>> reply) {}

    private final Queue<Sent> unanswered = new ArrayDeque<>();
    private final Queue<Runnable> events = new ArrayDeque<>();
    private long now;

    public final Core core = new Core(
            this,
            Runnable::run,
            new Random(1),
            new Meters(new SimpleMeterRegistry(), "test"),
            new Core.Settings(TIMEOUT, "test", Overhead.PLAIN));

    public ScriptedSession() {
        core.attach(this, now).connected(1, TIMEOUT);
    }

    public void pass(Duration time) {
        now += time.toNanos();
    }

    /** Answers a sequential create, and returns the node's name. */
    public String answerCreate(int sequence) {
        return answerCreate(sequence, 0);
    }

    String answerCreate(int sequence, long zxid) {
        Stat stat = new Stat();
        stat.setCzxid(zxid);
        Sent create = unanswered.remove();
        String path = create.request().path() + "%010d".formatted(sequence);
        create.reply().accept(Result.ok(List.of(new Op.Applied(path, stat))));
        return Paths.name(path);
    }

    void answerListing(String... names) {
        unanswered.remove().reply().accept(Result.ok(new Request.Children(List.of(names), new Stat())));
    }

    void refuse(Code why) {
        unanswered.remove().reply().accept(Result.failed(why));
    }

    void loseReply() {
        refuse(Code.CONNECTIONLOSS);
    }

    /** The paths in each. */
    List<List<String>> unansweredWrites() {
        return unanswered.stream()
                .map(sent -> ((Request.Write) sent.request())
                        .ops().stream().map(Op::path).toList())
                .toList();
    }

    int unanswered() {
        return unanswered.size();
    }

    @Override
    @SuppressWarnings("unchecked") // The test knows which request it answers.
    public <T> void send(Request<T> request, Consumer<Result<T>> onResult) {
        if (!(request instanceof Request.Sync)) {
            unanswered.add(new Sent(request, result -> onResult.accept((Result<T>) result)));
        }
    }

    @Override
    public void dropConnection() {}

    @Override
    public long lastZxid() {
        return 0;
    }

    @Override
    public long now() {
        return now;
    }

    @Override
    public long wallMillis() {
        return 0;
    }

    @Override
    public void execute(Runnable event) {
        events.add(event);
        if (events.size() == 1) {
            while (!events.isEmpty()) {
                events.element().run();
                events.remove();
            }
        }
    }

    @Override
    public Subscription schedule(long delayNanos, Runnable event) {
        return () -> {};
    }
}
