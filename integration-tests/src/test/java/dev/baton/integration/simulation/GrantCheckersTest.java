package dev.baton.integration.simulation;

import dev.baton.session.EndReason;
import dev.baton.session.internal.wire.Op;
import java.util.HashSet;
import java.util.Set;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;

/** Bad histories of grants, guarded writes and terms. */
class GrantCheckersTest {
    private final History history = new History();
    private final Set<Long> invalid = new HashSet<>();

    private Tenure tenure(long token, Tenure.Kind kind, int permits) {
        return new Tenure(
                "someone", "/r", token, kind, permits, Tenure.nodeAt("/r", token), () -> !invalid.contains(token));
    }

    private Tenure exclusive(long token) {
        return tenure(token, Tenure.Kind.EXCLUSIVE, 0);
    }

    @Nested
    class Grants {
        private final GrantChecker grants = new GrantChecker(history.world, false);

        @Test
        void twoHoldersAtOnce() {
            grants.begin(exclusive(1));
            invalid.add(1L);
            grants.begin(exclusive(2));
            history.isCaughtBy("exclusion", () -> grants.begin(exclusive(3)));
        }

        @Test
        void writerBesideReaders() {
            grants.begin(tenure(2, Tenure.Kind.SHARED, 0));
            grants.begin(tenure(1, Tenure.Kind.SHARED, 0));
            history.isCaughtBy("exclusion", () -> grants.begin(exclusive(3)));
        }

        @Test
        void readerBesideAnothersWriter() {
            grants.begin(exclusive(1));
            grants.begin(tenure(1, Tenure.Kind.DOWNGRADED, 0));
            history.isCaughtBy("exclusion", () -> grants.begin(tenure(2, Tenure.Kind.DOWNGRADED, 0)));
        }

        @Test
        void overlapIsExcusedOnlyForTheNodeThatWasDeletedByHand() {
            history.watchedBy(grants::committed, "/r");
            grants.begin(exclusive(history.commit(1, History.ephemeral("/r/a"))));
            history.commit(Txn.OUTSIDER, Op.delete("/r/a"));
            grants.afterStep();
            grants.begin(exclusive(10));
            history.isCaughtBy("exclusion", () -> grants.begin(exclusive(11)));
        }

        @Test
        void waiterOvertaken() {
            grants.begin(exclusive(2));
            invalid.add(2L);
            history.isCaughtBy("order", () -> grants.begin(exclusive(1)));
        }

        @Test
        void tooManyPermits() {
            grants.setLimit("/r", 3);
            grants.begin(tenure(1, Tenure.Kind.PERMITS, 2));
            grants.begin(tenure(2, Tenure.Kind.PERMITS, 1));
            history.isCaughtBy("permits", () -> grants.begin(tenure(3, Tenure.Kind.PERMITS, 1)));
        }

        @Test
        void grantOutlivesItsSession() {
            history.watchedBy(grants::committed, "/r");
            grants.begin(exclusive(history.commit(7, History.ephemeral("/r/a"))));
            grants.afterStep();
            history.expire(7);
            history.isCaughtBy("lease", grants::afterStep);
        }

        @Test
        void grantComesBack() {
            Tenure tenure = exclusive(1);
            grants.begin(tenure);
            invalid.add(1L);
            grants.ended(tenure, EndReason.LEASE_LAPSED);
            grants.afterStep();
            invalid.clear();
            history.isCaughtBy("finality", grants::afterStep);
        }

        @Test
        void grantLostToABlip() {
            GrantChecker strict = new GrantChecker(history.world, true);
            strict.ended(exclusive(1), EndReason.RELEASED);
            history.isCaughtBy("blip", () -> strict.ended(exclusive(2), EndReason.LEASE_LAPSED));
        }
    }

    @Nested
    class GuardedWrites {
        private final String counter = FencingChecker.counterOf("/r");
        private final FencingChecker fencing = new FencingChecker(history.world, resource -> 5);

        GuardedWrites() {
            history.watchedBy(fencing::committed, counter);
        }

        private void apply(FencingChecker.Increment write) {
            history.commit(1, Op.setData(counter, write.toBytes(), Op.ANY_VERSION));
        }

        @Test
        void writeAfterTheNextGrantBegan() {
            history.isCaughtBy("fencing", () -> apply(fencing.after(Op.NO_DATA, exclusive(4))));
        }

        @Test
        void twoWritesFromOneRead() {
            apply(fencing.after(Op.NO_DATA, exclusive(5)));
            history.isCaughtBy("lost update", () -> apply(fencing.after(Op.NO_DATA, exclusive(5))));
        }

        @Test
        void refusedWriteApplies() {
            FencingChecker.Increment write = fencing.after(Op.NO_DATA, exclusive(5));
            fencing.refused(write);
            history.isCaughtBy("outcome", () -> apply(write));
        }

        @Test
        void confirmedWriteIsMissing() {
            history.isCaughtBy("outcome", () -> fencing.confirmed(fencing.after(Op.NO_DATA, exclusive(5))));
        }
    }

    @Nested
    class Terms {
        private final SuccessionChecker succession = new SuccessionChecker(history.world, "/e", World.SECOND);
        private final Object candidate = new Object();
        private final long firstTerm;

        Terms() {
            history.watchedBy(succession::committed, "/e");
            firstTerm = history.commit(1, History.persistent("/e/epoch", ""), History.ephemeral("/e/master"));
            succession.elected(candidate, firstTerm);
        }

        @Test
        void anothersMasterNodeDeleted() {
            history.isCaughtBy("succession", () -> history.commit(2, Op.delete("/e/master")));
        }

        @Test
        void noDelayAfterAnExpiry() {
            history.expire(1);
            long token = history.commit(2, History.ephemeral("/e/master"));
            history.isCaughtBy("succession", () -> succession.elected(new Object(), token));
        }

        @Test
        void noDelayAfterTheTreeVanished() {
            succession.revoked(candidate);
            history.commit(Txn.OUTSIDER, Op.delete("/e/master"), Op.delete("/e/epoch"));
            long token = history.commit(1, History.persistent("/e/epoch", ""), History.ephemeral("/e/master"));
            history.isCaughtBy("succession", () -> succession.elected(candidate, token));
        }

        @Test
        void electedTwice() {
            history.commit(1, Op.delete("/e/master"));
            long token = history.commit(1, History.ephemeral("/e/master"));
            history.isCaughtBy("succession", () -> succession.elected(candidate, token));
        }

        @Test
        void revokedTwice() {
            succession.revoked(candidate);
            history.isCaughtBy("succession", () -> succession.revoked(candidate));
        }
    }
}
