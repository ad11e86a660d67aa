package dev.baton.integration.simulation;

import dev.baton.redis.internal.Script;
import dev.baton.redis.internal.Wire;
import dev.baton.session.internal.runtime.Loop;
import io.lettuce.core.RedisCommandExecutionException;
import io.lettuce.core.RedisException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** One process's network to Redis. While the faults last, it does all that {@link Wire} allows it to. */
final class RedisLink implements Wire {
    private enum Mishap {
        REQUEST_LOST,
        REPLY_LOST,
        /** Lettuce sends it again after a reconnect. */
        REPEATED,
        /** The socket is given up, and delivers all the same. */
        LATE,
        OVERTAKEN,
        REFUSED
    }

    private final RedisSimulation run;
    private final World world;
    private final Host host;
    private long disconnects;
    private long lastArrival;
    private long lastReply;

    RedisLink(RedisSimulation run, Host host) {
        this.run = run;
        this.world = run.world;
        this.host = host;
    }

    @Override
    public CompletionStage<Connection> connect() {
        return inOrder(() -> new KeptUp());
    }

    @Override
    public CompletionStage<Connection> connectOnce(byte[] key) {
        return inOrder(() -> new OneSocket(run.failovers()));
    }

    @Override
    public CompletionStage<Listening> listen(String channel, Consumer<String> onMessage, Runnable onSubscribed) {
        return inOrder(() -> {
            run.subscribe(channel, text -> {
                if (run.strikes() || host.isRefused()) {
                    world.count("wake-ups lost");
                } else {
                    host.after(world.latency(), () -> onMessage.accept(text));
                }
            });
            host.after(world.latency(), onSubscribed);
            return () -> inOrder(() -> "PONG");
        });
    }

    @Override
    public String masterOf(byte[] key) {
        return "master";
    }

    @Override
    public void followSentinels(Loop loop, Runnable onNewMaster) {}

    @Override
    public void refreshTopology(Loop loop) {}

    @Override
    public boolean isCluster() {
        return false;
    }

    @Override
    public long disconnects() {
        return disconnects;
    }

    @Override
    public CompletableFuture<Void> close() {
        return CompletableFuture.completedFuture(null);
    }

    private <R> CompletableFuture<R> inOrder(Supplier<R> command) {
        CompletableFuture<R> result = new CompletableFuture<>();
        if (host.isRefused()) {
            giveUp(result);
        } else {
            lastArrival = Math.max(lastArrival, world.now() + world.latency());
            world.at(lastArrival, () -> answer(command, result));
        }
        return result;
    }

    private <R> void answer(Supplier<R> command, CompletableFuture<R> result) {
        lastReply = Math.max(lastReply, world.now() + world.latency());
        try {
            R reply = command.get();
            host.after(lastReply - world.now(), () -> result.complete(reply));
        } catch (RedisException e) {
            host.after(lastReply - world.now(), () -> result.completeExceptionally(e));
        }
    }

    private void giveUp(CompletableFuture<?> result) {
        host.after(world.spread(World.MILLISECOND, run.timeout / 4), () -> {
            disconnects++;
            result.completeExceptionally(new RedisException("The socket was lost"));
        });
    }

    private final class KeptUp implements Connection {
        @Override
        public CompletionStage<List<Object>> run(Script script, byte[][] keys, byte[][] arguments) {
            Supplier<List<Object>> command = () -> run.execute(host, script, keys, arguments);
            if (!run.strikes()) {
                return inOrder(command);
            }
            Mishap mishap = world.pick(List.of(Mishap.values()));
            world.count("scripts: " + mishap);
            world.trace(() -> host + " sends " + script + ": " + mishap);
            // A copy on a socket that is given up reaches the master of that socket, or none.
            int master = run.failovers();
            Supplier<List<Object>> unanswered = () -> master == run.failovers() ? command.get() : List.of();
            CompletableFuture<List<Object>> result = new CompletableFuture<>();
            long later = world.spread(World.MILLISECOND, run.timeout * (mishap == Mishap.LATE ? 6 : 1) / 4);
            switch (mishap) {
                case REQUEST_LOST -> giveUp(result);
                case REPLY_LOST -> {
                    inOrder(unanswered);
                    giveUp(result);
                }
                case REPEATED -> {
                    inOrder(unanswered);
                    disconnects++;
                    world.after(later, () -> answer(command, result));
                }
                case LATE -> {
                    run.late(later, () -> answer(unanswered, new CompletableFuture<>()));
                    giveUp(result);
                }
                case OVERTAKEN -> world.after(later, () -> answer(command, result));
                case REFUSED ->
                    host.after(
                            world.latency(),
                            () -> result.completeExceptionally(new RedisCommandExecutionException("TRYAGAIN")));
            }
            return result;
        }

        @Override
        public CompletionStage<Long> waitForReplicas(int wanted, long millis) {
            throw new IllegalStateException("A WAIT on this connection would vouch for nothing");
        }

        @Override
        public void close() {}
    }

    private final class OneSocket implements Connection {
        private final int master;
        private boolean broken;

        OneSocket(int master) {
            this.master = master;
        }

        @Override
        public CompletionStage<List<Object>> run(Script script, byte[][] keys, byte[][] arguments) {
            return send(() -> run.execute(host, script, keys, arguments));
        }

        @Override
        public CompletionStage<Long> waitForReplicas(int wanted, long millis) {
            return send(() -> run.strikes() ? 0 : run.replicate());
        }

        private <R> CompletableFuture<R> send(Supplier<R> command) {
            return inOrder(() -> {
                broken |= master != run.failovers() || run.strikes();
                if (broken) {
                    throw new RedisException("The socket is closed");
                }
                return command.get();
            });
        }

        @Override
        public void close() {}
    }
}
