package dev.baton.integration.simulation;

import dev.baton.locks.FairLock;
import dev.baton.locks.Hold;
import dev.baton.locks.KeyedLocks;
import dev.baton.locks.LockDriver;
import dev.baton.session.internal.wire.Paths;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Keyed and plain contenders on the same few keys, in bursts that share transactions, while parents come and go. */
final class KeyedWorkload extends LineWorkload {
    private static final String BASE = "/locks/keys";
    private static final List<String> KEYS = List.of("a", "b", "c", "d", "e", "f");

    private record Choice(FairLock lock, Tenure.Kind kind) {}

    /** Few keys give contention, and more give new parents. */
    private final List<String> keys;

    KeyedWorkload(Stage stage) {
        super(stage, KEYS.stream().map(key -> BASE + "/" + key).toArray(String[]::new));
        keys = KEYS.subList(0, world.between(1, KEYS.size()));
    }

    @Override
    void attempt(User user) {
        if (world.chance(0.5)) {
            stage.ensemble.reap();
        }
        if (!stage.isCalm() && world.chance(0.4)) {
            Stream.generate(() -> choose(user)).limit(world.between(1, 5)).forEach(extra -> useBriefly(user, extra));
        }
        if (stage.plan.faults().contains(Fault.PIPELINE_HOLE) && world.chance(0.1)) {
            Choice brief = choose(user);
            use(user, brief, hold -> loseReleaseWhileParentIsRemade(user, brief, hold));
        }
        if (world.chance(0.1)) {
            takeTwo(user);
            return;
        }
        Choice choice = choose(user);
        user.await(user.waits() ? choice.lock().acquireAsync() : LockDriver.tryAcquire(choice.lock()), hold -> {
            user.hold(hold, tenure(user, choice, hold), LockDriver.inner(hold), () -> {
                hold.close();
                if (!stage.isCalm() && world.chance(0.3)) {
                    // This join follows the release, and so perhaps the parent's deletion.
                    useBriefly(user, world.chance(0.5) ? choice : choose(user));
                }
            });
        });
    }

    private Choice choose(User user) {
        String key = world.pick(keys);
        KeyedLocks locks = KeyedLocks.of(user.client, BASE);
        return switch (world.between(0, 9)) {
            case 0, 1 -> new Choice(FairLock.of(user.client, BASE + "/" + key), Tenure.Kind.EXCLUSIVE);
            case 2 -> new Choice(locks.keepParents().forKey(key), Tenure.Kind.EXCLUSIVE);
            case 3 -> new Choice(locks.readWriteForKey(key).readLock(), Tenure.Kind.SHARED);
            case 4 -> new Choice(locks.readWriteForKey(key).writeLock(), Tenure.Kind.EXCLUSIVE);
            default -> new Choice(locks.forKey(key), Tenure.Kind.EXCLUSIVE);
        };
    }

    private void useBriefly(User user, Choice choice) {
        use(user, choice, hold -> {
            long time = world.chance(0.7) ? world.upTo(world.latency()) : stage.userTime();
            user.client.host.after(time, hold::close);
        });
    }

    private void use(User user, Choice choice, Consumer<Hold> andRelease) {
        CompletableFuture<Hold> attempt = choice.lock().acquireAsync();
        user.mayGiveUp(() -> attempt.cancel(false));
        user.client.onDone(
                attempt,
                hold -> {
                    user.track(hold, tenure(user, choice, hold));
                    andRelease.accept(hold);
                },
                user::checkError);
    }

    /**
     * The reply to a release is lost, and the session joins again before it knows. Meanwhile the parent goes and a rival makes
     * it anew, so the join may get the number that follows its own last one. Chance alone brings this about too seldom.
     */
    private void loseReleaseWhileParentIsRemade(User user, Choice choice, Hold hold) {
        hold.close();
        if (stage.isCalm()) {
            return;
        }
        ClientHandle handle = user.client.handle();
        long unaware = 2 * World.SECOND;
        handle.stallEventsUntil(Math.min(world.now() + unaware, stage.plan.storm()));
        handle.dropConnection();
        user.client.host.after(world.latency(), () -> useBriefly(user, choice));
        world.after(8 * world.latency(), stage.ensemble::reap);
        User rival = new User(world.pick(stage.clients));
        rival.client.host.after(16 * world.latency(), () -> {
            FairLock lock = KeyedLocks.of(rival.client, BASE)
                    .forKey(Paths.name(choice.lock().path()));
            use(rival, new Choice(lock, Tenure.Kind.EXCLUSIVE), held -> rival.client.host.after(unaware, held::close));
        });
    }

    private void takeTwo(User user) {
        List<String> two = world.shuffled(KEYS).subList(0, 2);
        user.await(KeyedLocks.of(user.client, BASE).forKeys(two).acquireAsync(), hold -> {
            List<Tenure> parts = two.stream()
                    .map(key -> BASE + "/" + key)
                    .map(path -> Tenure.of(user.client, path, hold.token(path), Tenure.Kind.EXCLUSIVE, hold))
                    .toList();
            user.track(hold, parts.get(0));
            user.hold(hold, parts.get(1), null, hold::close);
        });
    }

    private static Tenure tenure(User user, Choice choice, Hold hold) {
        return Tenure.of(user.client, choice.lock().path(), hold.token(), choice.kind(), hold);
    }
}
