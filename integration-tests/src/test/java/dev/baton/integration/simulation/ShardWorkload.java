package dev.baton.integration.simulation;

import dev.baton.session.ClosedException;
import dev.baton.session.DeadlineExceededException;
import dev.baton.session.GrantLostException;
import dev.baton.session.OutcomeUnknownException;
import dev.baton.shards.MemberState;
import dev.baton.shards.Shard;
import dev.baton.shards.ShardGroup;
import dev.baton.shards.ShardListener;
import dev.baton.shards.ShardObserver;
import dev.baton.shards.ShardView;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;

/** Members who own shards, save checkpoints, fail, drain, leave and come back, and observers who follow them. */
final class ShardWorkload implements Workload {
    private static final String PATH = "/shards/feeds";

    private final Stage stage;
    private final World world;
    private final int count;
    private final long rebalanceDelay;
    private final ShardChecker checker;
    private final List<Runner> runners = new ArrayList<>();
    private final Map<Client, ShardObserver> observers = new LinkedHashMap<>();
    private int checkpoints;
    private boolean stopped;

    ShardWorkload(Stage stage) {
        this.stage = stage;
        this.world = stage.world;
        this.count = world.pick(List.of(1, 3, 5, 12));
        this.rebalanceDelay = world.pick(List.of(0L, 300 * World.MILLISECOND, 3 * World.SECOND));
        this.checker = new ShardChecker(world, PATH, stage.grants::newestToken);
        stage.ensemble.onCommit(checker::committed);
        IntStream.range(0, count).forEach(shard -> FencedCounter.create(stage, checker.resourceOf(shard)));
    }

    @Override
    public void start(Client client) {
        for (int i = world.between(1, stage.plan.scenario().usersPerClient()); i > 0; i--) {
            Runner runner = new Runner(client);
            runners.add(runner);
            runner.join();
        }
        if (world.chance(0.5)) {
            observers.put(client, ShardGroup.observe(client, PATH));
        }
    }

    @Override
    public void editByHand() {
        stage.outsider.meddle(PATH);
    }

    @Override
    public Optional<String> owed() {
        List<List<Shard>> owned = new ArrayList<>();
        for (Runner runner : runners) {
            if (runner.client.isUp()) {
                if (runner.group.state() != MemberState.ACTIVE
                        || !runner.group.declined().isEmpty()) {
                    return Optional.of("A member on " + runner.client + " is " + runner.group.state() + " and declines "
                            + runner.group.declined());
                }
                owned.add(runner.group.owned());
            }
        }
        return ShardChecker.imbalance(
                        count,
                        owned.stream()
                                .map(shards -> shards.stream().map(Shard::index).toList())
                                .toList())
                .or(() -> observers.entrySet().stream()
                        .filter(observer -> observer.getKey().isUp()
                                && !shows(observer.getValue().current(), owned))
                        .findFirst()
                        .map(observer -> observer.getKey() + " sees "
                                + observer.getValue().current()));
    }

    private static boolean shows(ShardView view, List<List<Shard>> owned) {
        return view.members().size() == owned.size()
                && owned.stream()
                        .flatMap(List::stream)
                        .allMatch(shard -> view.tokenOf(shard.index()).orElse(0) == shard.token());
    }

    @Override
    public void stop() {
        stopped = true;
        runners.forEach(runner -> runner.client.host.soon(runner.group::closeAsync));
        observers.forEach((client, observer) -> client.host.soon(observer::close));
    }

    @Override
    public boolean keeps(String path) {
        return path.matches(PATH + "(/live(/members|/owners)?|/(epochs|checkpoints)(/\\d+)?)?");
    }

    private final class Runner {
        final Client client;
        ShardGroup group;

        Runner(Client client) {
            this.client = client;
        }

        void join() {
            if (stopped || !client.isUp()) {
                return;
            }
            ShardGroup joined = ShardGroup.builder(client, PATH, count)
                    .memberId("same-for-all")
                    .rebalanceDelay(Duration.ofNanos(rebalanceDelay))
                    .stepDownTimeout(Duration.ofNanos(world.chance(0.2) ? 0 : 10 * World.SECOND))
                    .backoff(Duration.ofMillis(200), Duration.ofSeconds(5))
                    .declineTime(Duration.ofSeconds(1))
                    .listener(new Grants(this, world.chance(0.2) ? 0.3 : 0))
                    .join();
            group = joined;
            if (world.chance(0.3)) {
                inStorm(someTime(), () -> {
                    joined.drain();
                    client.host.after(Math.min(someTime(), stage.plan.timeout()), joined::resume);
                });
            }
            if (world.chance(0.4)) {
                inStorm(
                        someTime(),
                        () -> client.onDone(
                                joined.closeAsync(),
                                gone -> join(),
                                error -> stage.failed("Leaving", error, List.of())));
            }
        }

        private long someTime() {
            return world.chance(0.3) ? world.upTo(30 * world.latency()) : world.upTo(stage.plan.storm());
        }

        void inStorm(long delay, Runnable action) {
            client.host.after(delay, () -> {
                if (!stage.isCalm()) {
                    action.run();
                }
            });
        }
    }

    private final class Grants implements ShardListener {
        private final Runner runner;
        private final Client client;
        private final double failureRate;

        Grants(Runner runner, double failureRate) {
            this.runner = runner;
            this.client = runner.client;
            this.failureRate = failureRate;
        }

        @Override
        public void assigned(Shard shard) throws IOException {
            client.requireOffLoop("A group's listener");
            checker.assigned(this, shard.index(), shard.token(), shard.checkpoint());
            Tenure tenure = new Tenure(
                    client.toString(),
                    checker.resourceOf(shard.index()),
                    shard.token(),
                    Tenure.Kind.EXCLUSIVE,
                    0,
                    Tenure.nodeAt(PATH + "/live/owners", shard.token()),
                    () -> !client.host.isDead() && shard.isValid());
            stage.grants.begin(tenure);
            shard.whenEnded().thenAccept(reason -> stage.grants.ended(tenure, reason));
            if (world.chance(0.3)) {
                FencedCounter counter = new FencedCounter(stage, client, tenure, shard, null);
                runner.inStorm(stage.userTime(), () -> counter.raise(() -> {}));
                runner.inStorm(stage.userTime(), () -> save(shard));
            }
            if (!stage.isCalm() && world.chance(failureRate)) {
                world.count("shards declined");
                throw new IOException("On purpose");
            }
        }

        @Override
        public void revoked(Shard shard) {
            client.requireOffLoop("A group's listener");
            checker.revoked(this, shard.index());
            save(shard);
        }

        /** Nothing may block here, so the write is sent and not waited for. */
        private void save(Shard shard) {
            try {
                shard.saveCheckpoint(shard.token() + " " + checkpoints++, Duration.ZERO);
            } catch (OutcomeUnknownException | DeadlineExceededException | GrantLostException | ClosedException e) {
                world.trace(() -> "A checkpoint of " + client + ": " + e);
            }
        }
    }
}
