package dev.baton.integration.simulation;

import dev.baton.session.ClosedException;
import dev.baton.session.EndReason;
import dev.baton.session.Grant;
import dev.baton.session.GrantLostException;
import dev.baton.session.internal.line.Contender;
import dev.baton.session.internal.recipe.LeasedGrant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/** Users who queue for something, hold it for a while and let go, over and over. Some give up waiting. */
abstract class LineWorkload implements Workload {
    private static final List<Class<? extends Throwable>> POSSIBLE = List.of(
            GrantLostException.class,
            ClosedException.class,
            CancellationException.class,
            Contender.BusyException.class);

    final Stage stage;
    final World world;
    final List<String> paths;

    private final List<User> users = new ArrayList<>();

    LineWorkload(Stage stage, String... paths) {
        this.stage = stage;
        this.world = stage.world;
        this.paths = List.of(paths);
        this.paths.forEach(path -> FencedCounter.create(stage, path));
    }

    /** Starts one attempt, which ends in {@link User#hold}, {@link User#served} or {@link User#failed}. */
    abstract void attempt(User user);

    @Override
    public void start(Client client) {
        for (int i = world.between(1, stage.plan.scenario().usersPerClient()); i > 0; i--) {
            User user = new User(client);
            users.add(user);
            user.rest();
        }
    }

    @Override
    public void editByHand() {
        stage.outsider.meddle(world.pick(paths));
    }

    @Override
    public Optional<String> owed() {
        return users.stream()
                .filter(user -> user.client.isUp() && !user.finished)
                .findFirst()
                .map(user -> "A user of " + paths + " on " + user.client + " has not been served");
    }

    final class User {
        final Client client;
        private boolean finished;

        User(Client client) {
            this.client = client;
        }

        private void rest() {
            long time = world.chance(0.2) ? 0 : stage.userTime() + world.upTo(stage.plan.timeout() / 2);
            client.host.after(Math.min(time, Math.max(world.latency(), stage.plan.storm() - world.now())), () -> {
                if (client.isUp()) {
                    attempt(this);
                }
            });
        }

        /** Whether to wait in line, rather than only try. */
        boolean waits() {
            return stage.isCalm() || world.chance(0.85);
        }

        /** Sometimes gives up after a while, which may be just as the grant arrives. */
        void mayGiveUp(Runnable giveUp) {
            if (!stage.isCalm() && world.chance(0.3)) {
                client.host.after(world.chance(0.5) ? world.upTo(8 * world.latency()) : stage.userTime(), giveUp);
            }
        }

        <T> void await(CompletableFuture<T> attempt, Consumer<T> onGranted) {
            mayGiveUp(() -> attempt.cancel(false));
            client.onDone(attempt, onGranted, this::failed);
        }

        void failed(Throwable error) {
            checkError(error);
            rest();
        }

        void checkError(Throwable error) {
            stage.failed("An attempt of " + client + " on " + paths, error, POSSIBLE);
        }

        /** Shows the grant to the checks, from now until its holder hears of its end. */
        void track(Grant grant, Tenure tenure) {
            stage.grants.begin(tenure);
            client.onDone(grant.whenEnded(), reason -> stage.grants.ended(tenure, reason), this::failed);
        }

        /** Works under the grant and then releases it. The inner grant may be null. */
        void hold(Grant grant, Tenure tenure, LeasedGrant inner, Runnable release) {
            track(grant, tenure);
            client.onDone(grant.whenEnded(), this::served, this::failed);
            Runnable finish = () -> client.host.after(world.chance(0.3) ? 0 : stage.userTime(), release);
            if (tenure.kind() == Tenure.Kind.EXCLUSIVE && world.chance(0.6)) {
                new FencedCounter(stage, client, tenure, grant, inner).raise(finish);
            } else {
                finish.run();
            }
        }

        /** A user finishes with a grant that it releases after the storm. */
        void served(EndReason reason) {
            finished = stage.isCalm() && reason == EndReason.RELEASED;
            if (!finished) {
                rest();
            }
        }
    }
}
