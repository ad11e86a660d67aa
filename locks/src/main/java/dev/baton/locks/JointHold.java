package dev.baton.locks;

import dev.baton.session.EndReason;
import dev.baton.session.InvalidInputException;
import dev.baton.session.Writes;
import dev.baton.session.internal.recipe.GuardedWrite;
import dev.baton.session.internal.runtime.Deadline;
import dev.baton.session.internal.runtime.Futures;
import dev.baton.session.internal.runtime.Text;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;

/** Several holds as one. The first to end ends them all. */
final class JointHold implements MultiHold {
    final List<NodeHold> parts;
    private final CompletableFuture<EndReason> ended = new CompletableFuture<>();

    JointHold(List<NodeHold> parts) {
        this.parts = parts;
        CompletableFuture<EndReason> first = new CompletableFuture<>();
        parts.forEach(part -> Futures.logFailure(part.grant().ended().thenAccept(first::complete)));
        Futures.onDone(first, this::endTheRest);
        parts.get(0).grant().session().core().relay(first, ended);
    }

    /** If one was asked to release, the work may still be using them all, so all their successors wait. */
    private void endTheRest() {
        if (parts.stream().anyMatch(part -> part.grant().isKept())) {
            parts.forEach(part -> part.grant().endOnRequest());
        } else {
            close();
        }
    }

    @Override
    public long token() {
        return parts.get(0).token();
    }

    @Override
    public long token(String path) {
        return parts.stream()
                .filter(part -> part.path().equals(path))
                .findAny()
                .orElseThrow(() -> new InvalidInputException(Text.quote(path) + " is not one of the locks of " + this))
                .token();
    }

    @Override
    public boolean isValid() {
        // By index, since an iterator would allocate.
        for (int i = 0; i < parts.size(); i++) {
            if (!parts.get(i).isValid()) {
                return false;
            }
        }
        return true;
    }

    @Override
    public Duration timeLeft() {
        return isValid() ? parts.get(0).timeLeft() : Duration.ZERO;
    }

    @Override
    public CompletionStage<EndReason> whenEnded() {
        return ended.minimalCompletionStage();
    }

    @Override
    public void write(Writes writes, Duration timeout) throws InterruptedException {
        GuardedWrite.apply(parts.stream().map(NodeHold::grant).toList(), writes, timeout);
    }

    @Override
    public void close() {
        parts.forEach(Hold::close);
    }

    @Override
    public void release(Duration timeout) throws InterruptedException {
        Deadline deadline = Deadline.after(timeout);
        close();
        for (NodeHold part : parts) {
            part.grant().release(deadline);
        }
    }

    @Override
    public String toString() {
        return parts.toString();
    }
}
