package dev.baton.shards;

import static dev.baton.shards.Fleet.NEVER;
import static dev.baton.shards.Fleet.SHORT_SESSION;
import static dev.baton.shards.Fleet.WAIT;
import static dev.baton.shards.Fleet.eventually;
import static dev.baton.shards.Fleet.throughout;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.baton.session.ClosedException;
import dev.baton.session.GrantLostException;
import dev.baton.session.internal.client.Core;
import dev.baton.shards.Fleet.Member;
import dev.baton.testkit.SeenRequest;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class HandOverTest extends OnOneServer {
    private final CountDownLatch mayStop = new CountDownLatch(1);

    @AfterEach
    void letWorkStop() {
        mayStop.countDown();
    }

    @Test
    void interruptedTaskSavesItsCheckpointAndTheNextOwnerReadsIt() {
        fleet.count = 2;
        CountDownLatch started = new CountDownLatch(2);
        CompletableFuture<List<Boolean>> ownedValidInterrupted = new CompletableFuture<>();
        Member a = fleet.member("a")
                .join(options -> options.runWhileOwner(shard -> {
                    shard.saveCheckpoint("early", WAIT);
                    started.countDown();
                    while (!Thread.currentThread().isInterrupted()) {
                        LockSupport.park();
                    }
                    shard.saveCheckpoint("last ü\n" + shard.index(), WAIT);
                    ownedValidInterrupted.complete(List.of(shard.isOwned(), shard.isValid(), Thread.interrupted()));
                }));
        eventually(() -> started.getCount() == 0);

        Member b = fleet.member("b").join().owns(1);

        assertThat(b.first().checkpoint()).contains("last ü\n" + b.first().index());
        assertThat(ownedValidInterrupted).isCompletedWithValue(List.of(false, true, true));
        assertThatThrownBy(() -> a.revoked.get(0).saveCheckpoint("stale", WAIT)).isInstanceOf(GrantLostException.class);
    }

    @Test
    void memberThatIsBusyWithOneShardStillAnswersForTheOthers() throws Exception {
        Member a = fleet.member("a").join().owns(6);
        AtomicBoolean first = new AtomicBoolean(true);
        a.onRevoked = shard -> {
            if (first.getAndSet(false)) {
                mayStop.await();
            }
        };

        Member b = fleet.member("b").join().owns(2);
        a.group.drain();
        b.owns(5);
        assertThat(a.held).singleElement().matches(Shard::isValid);
        mayStop.countDown();
        b.owns(6);
    }

    @Test
    void workThatWillNotStopLosesItsGrantAfterTheStepDownTimeout() {
        fleet.count = 2;
        Member a = fleet.member("a")
                .join(options -> options.stepDownTimeout(Duration.ofMillis(300)))
                .owns(2);
        a.onRevoked = shard -> mayStop.await();

        Member b = fleet.member("b").join().owns(1);
        assertThat(a.revoked).singleElement().matches(shard -> !shard.isValid());

        // The shard is not given to the member whose work on it still runs.
        int stuck = b.first().index();
        b.group.close();
        eventually(() -> a.group.declined().equals(List.of(stuck)));
        assertThat(a.size()).isEqualTo(1);
        mayStop.countDown();
        a.owns(2);
    }

    @Test
    void closeWaitsForTheTasksAndLeavesNothingBehind() throws Exception {
        CountDownLatch started = new CountDownLatch(6);
        Member a = fleet.member("a")
                .join(options -> options.runWhileOwner(shard -> {
                    try {
                        started.countDown();
                        Thread.sleep(NEVER.toMillis());
                    } finally {
                        shard.saveCheckpoint("closed", WAIT);
                    }
                }));
        eventually(() -> started.getCount() == 0);
        List<Shard> shards = a.group.owned();

        a.group.close();

        assertThat(shards)
                .hasSize(6)
                .noneMatch(Shard::isValid)
                .allMatch(shard -> shard.checkpoint().isPresent());
        assertThat(a.group.state()).isEqualTo(MemberState.CLOSED);
        a.group.closeAsync().toCompletableFuture().get(60, SECONDS);
        assertThat(fleet.children("/live/members")).isEmpty();
        assertThat(fleet.children("/live/owners")).isEmpty();
        assertThat(fleet.children("/epochs/0")).isEmpty();
        assertThatThrownBy(() -> a.group.awaitJoined(WAIT)).isInstanceOf(ClosedException.class);
    }

    @Test
    void taskCanCloseItsOwnGroup() throws Exception {
        CompletableFuture<ShardGroup> own = new CompletableFuture<>();
        fleet.count = 1;
        Member a = fleet.member("a")
                .join(options -> options.stepDownTimeout(NEVER)
                        .runWhileOwner(shard -> own.join().close()));
        own.complete(a.group);

        a.reaches(MemberState.CLOSED).group.closeAsync().toCompletableFuture().get(60, SECONDS);
    }

    @Test
    void closingTheSessionManagerEndsTheGrantsAndHandsOver() {
        Member a = fleet.member("a").join();
        Member b = fleet.member("b").join();
        fleet.awaitBalance(a, b);
        Shard shard = a.first();

        a.session.close();

        assertThat(shard.isValid()).isFalse();
        a.reaches(MemberState.CLOSED);
        b.owns(6);
    }

    enum Moment {
        OLD_OWNER_IS_STOPPING,
        RELEASE_IS_UNSENT,
        RELEASE_IS_UNANSWERED,
        TAKING_IS_UNSENT,
        TAKING_IS_UNANSWERED
    }

    enum Change {
        ANOTHER_JOINS,
        LEAVES,
        DIES,
        FREEZES
    }

    static Stream<Arguments> everyChangeAtEveryMoment() {
        return Stream.of(Moment.values())
                .flatMap(moment -> Stream.of(Change.values()).map(change -> Arguments.of(moment, change)));
    }

    /** The change befalls the new owner while it is taking a shard, and before that the old one. */
    @ParameterizedTest
    @MethodSource("everyChangeAtEveryMoment")
    void membershipChangesDuringAHandOver(Moment moment, Change change) throws Exception {
        Member old = fleet.member("old").join().owns(6);
        Member next = fleet.member("next");
        Member subject = moment.name().startsWith("TAKING") ? next : old;
        Member other = subject.equals(old) ? next : old;
        CompletableFuture<?> reached = stopAt(moment, subject);
        next.join();
        reached.get(60, SECONDS);

        List<Member> staying = new ArrayList<>(List.of(other, subject));
        switch (change) {
            case ANOTHER_JOINS -> staying.add(fleet.member("third").join().joined());
            case LEAVES -> staying.remove(1).group.closeAsync();
            case DIES -> {
                // The manager ends its grants as a kill would, and the server hears nothing of it.
                staying.remove(1).link.cut();
                Core.of(subject.session).close().get(60, SECONDS);
                subject.link.expireSession();
            }
            case FREEZES -> {
                subject.link.blackhole();
                throughout(Duration.ofMillis(300), () -> old.size() + next.size() <= 6);
            }
        }
        mayStop.countDown();
        if (change != Change.DIES) {
            subject.link.heal();
        }
        fleet.awaitBalance(staying.toArray(Member[]::new));
    }

    private CompletableFuture<?> stopAt(Moment moment, Member subject) {
        return switch (moment) {
            case OLD_OWNER_IS_STOPPING -> {
                CompletableFuture<Shard> stopping = new CompletableFuture<>();
                subject.onRevoked = shard -> {
                    stopping.complete(shard);
                    mayStop.await();
                };
                yield stopping;
            }
            case RELEASE_IS_UNSENT -> subject.link.loseRequestAndCut(fleet.ownerWrite(SeenRequest.Kind.DELETE));
            case RELEASE_IS_UNANSWERED -> subject.link.loseReplyAndCut(fleet.ownerWrite(SeenRequest.Kind.DELETE));
            case TAKING_IS_UNSENT -> subject.link.loseRequestAndCut(fleet.ownerWrite(SeenRequest.Kind.CREATE));
            case TAKING_IS_UNANSWERED -> subject.link.loseReplyAndCut(fleet.ownerWrite(SeenRequest.Kind.CREATE));
        };
    }

    @Test
    void othersCoverForAFrozenNewOwnerAndGiveBackWhenItWakes() {
        Member a = fleet.member("a", SHORT_SESSION).join().owns(6);
        Member frozen = fleet.member("frozen");
        a.onRevoked = shard -> frozen.link.blackhole();
        frozen.join();
        eventually(() -> a.revoked.size() >= 3);

        a.owns(6).onRevoked = shard -> {};
        frozen.link.heal();
        fleet.awaitBalance(a, frozen);
    }
}
