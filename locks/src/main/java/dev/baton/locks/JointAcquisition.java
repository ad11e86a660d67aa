package dev.baton.locks;

import static java.util.Objects.requireNonNull;

import dev.baton.session.Subscription;
import dev.baton.session.internal.client.Admission;
import dev.baton.session.internal.client.Core;
import dev.baton.session.internal.line.LineListing;
import dev.baton.session.internal.runtime.Futures;
import dev.baton.session.internal.runtime.Loop;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Takes locks one after another, and gives all back if one fails or an earlier one is lost. Runs on the loop. */
final class JointAcquisition {
    private final List<FairLock> locks;
    private final boolean waits;
    private final Loop loop;
    private final List<NodeHold> taken = new ArrayList<>();
    private final List<CompletableFuture<?>> departures = new ArrayList<>();
    private final CompletableFuture<Void> leftLines = new CompletableFuture<>();
    private final Acquisition<JointHold> whole;
    private @Nullable Acquisition<NodeHold> current;
    private volatile String currentPath;

    private JointAcquisition(List<FairLock> locks, boolean waits) {
        Core core = locks.get(0).core();
        this.locks = locks;
        this.waits = waits;
        this.loop = core.loop();
        this.currentPath = locks.get(0).path();
        this.whole = new Acquisition<>(
                core, () -> currentPath, client -> LineListing.list(client, currentPath, 1), leftLines);
    }

    static Acquisition<JointHold> start(List<FairLock> locks, boolean waits) {
        JointAcquisition joint = new JointAcquisition(locks, waits);
        // The first lock is counted only once the loop starts on it.
        Subscription counted = locks.get(0).core().admission().count(Admission.CALL_BYTES);
        joint.loop.execute(() -> {
            joint.takeNext();
            counted.close();
        });
        Futures.onDone(joint.whole.outcome, hold -> {}, error -> joint.loop.execute(() -> joint.giveBack(error)));
        return joint.whole;
    }

    private void takeNext() {
        if (taken.size() == locks.size()) {
            whole.succeed(new JointHold(List.copyOf(taken)));
            return;
        }
        FairLock next = locks.get(taken.size());
        currentPath = next.path();
        current = next.start(waits);
        departures.add(current.leftLine);
        Futures.onDone(current.outcome, this::took, whole::fail);
    }

    private void took(NodeHold hold) {
        if (whole.outcome.isDone()) {
            hold.close();
            return;
        }
        taken.add(hold);
        Futures.onDone(hold.grant().ended(), () -> {
            if (!whole.outcome.isDone()) {
                whole.fail(hold.grant().lost());
            }
        });
        takeNext();
    }

    private void giveBack(Throwable why) {
        requireNonNull(current).fail(why);
        taken.forEach(Hold::close);
        Futures.onDone(Futures.allOf(departures), () -> leftLines.complete(null));
    }
}
