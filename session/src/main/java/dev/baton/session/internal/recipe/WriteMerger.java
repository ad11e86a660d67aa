package dev.baton.session.internal.recipe;

import dev.baton.session.internal.client.Session;
import dev.baton.session.internal.runtime.Meters;
import dev.baton.session.internal.wire.Errors;
import dev.baton.session.internal.wire.Op;
import dev.baton.session.internal.wire.Request;
import dev.baton.session.internal.wire.Result;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Tags;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.apache.zookeeper.KeeperException.Code;

/**
 * Lets one session's joins and releases share transactions, since a server spends far more on a transaction than on an
 * operation. A write goes out at once unless two transactions are unanswered; those that gather meanwhile go out together
 * with the next answer. On the loop.
 *
 * <p>Each write gets the result that it would have got alone. Its invariant: a write that creates nodes shares no
 * transaction with another write to the same line, because two contenders made together would get one token.
 *
 * <p>Writes may overtake each other, and the session's other requests may overtake them.
 */
public final class WriteMerger {
    /** With one, the server would idle while the next is put together. */
    private static final int TRANSACTIONS_IN_FLIGHT = 2;

    /** Larger transactions save little more, and would keep other requests waiting. */
    private static final int TRANSACTION_BYTES = 32 << 10;

    private static final class Write {
        final String line;
        final Request.Write request;
        final boolean creates;
        final Consumer<Result<List<Op.Applied>>> onResult;

        Write(String line, Request.Write request, Consumer<Result<List<Op.Applied>>> onResult) {
            this.line = line;
            this.request = request;
            this.creates = request.ops().get(0) instanceof Op.Create;
            this.onResult = onResult;
        }
    }

    private final Session session;
    private final Set<Write> waiting = new LinkedHashSet<>();
    private final Counter merged;
    private final Counter resent;
    private int inFlight;
    private boolean sendQueued;

    private WriteMerger(Session session) {
        this.session = session;
        Meters meters = session.core().meters();
        merged = meters.counter(
                "baton.session.merged.writes", "Joins and releases sent in a transaction with others", Tags.empty());
        resent = meters.counter(
                "baton.session.merged.retries", "Merged writes sent again because another one failed", Tags.empty());
    }

    public static WriteMerger of(Session session) {
        return session.shared(WriteMerger.class, () -> new WriteMerger(session));
    }

    /**
     * Sends a write once, as {@link Session#send} does. It either only creates nodes, or creates none.
     *
     * @return a way to withdraw it, which tells whether that was in time
     */
    public BooleanSupplier send(String line, Request.Write request, Consumer<Result<List<Op.Applied>>> onResult) {
        Write write = new Write(line, request, onResult);
        waiting.add(write);
        sendSoon();
        return () -> waiting.remove(write);
    }

    /** Sends the line's waiting releases now, however much is in flight. */
    void hurry(String line) {
        List<Write> releases = waiting.stream()
                .filter(write -> !write.creates && write.line.equals(line))
                .toList();
        releases.forEach(waiting::remove);
        if (!releases.isEmpty()) {
            transmit(releases, false);
        }
    }

    /** Behind the events that the loop has already, since they may bring more writes. */
    private void sendSoon() {
        if (!sendQueued && inFlight < TRANSACTIONS_IN_FLIGHT && !waiting.isEmpty()) {
            sendQueued = true;
            session.core().loop().execute(this::sendWaiting);
        }
    }

    private void sendWaiting() {
        sendQueued = false;
        while (inFlight < TRANSACTIONS_IN_FLIGHT && !waiting.isEmpty()) {
            transmit(takeWaiting(), false);
        }
    }

    /** As many of the oldest writes as may go together. */
    private List<Write> takeWaiting() {
        List<Write> taken = new ArrayList<>();
        Map<String, Write> byLine = new HashMap<>();
        int bytes = 0;
        for (Iterator<Write> oldest = waiting.iterator(); oldest.hasNext(); ) {
            Write write = oldest.next();
            Write sameLine = byLine.put(write.line, write);
            bytes += session.core().sizeOf(write.request);
            if ((sameLine != null && (sameLine.creates || write.creates))
                    || (bytes > TRANSACTION_BYTES && !taken.isEmpty())) {
                break;
            }
            taken.add(write);
            oldest.remove();
        }
        return taken;
    }

    private void transmitAlone(Write write) {
        transmit(List.of(write), false);
    }

    private void transmit(List<Write> writes, boolean isRetry) {
        List<Op> ops = new ArrayList<>();
        writes.forEach(write -> ops.addAll(write.request.ops()));
        if (writes.size() > 1 && !isRetry) {
            merged.increment(writes.size());
        }
        inFlight++;
        session.send(new Request.Write(ops), result -> {
            inFlight--;
            answered(writes, isRetry, result);
            sendSoon();
        });
    }

    private void answered(List<Write> writes, boolean wasRetry, Result<List<Op.Applied>> result) {
        if (writes.size() == 1 || result.is(Code.CONNECTIONLOSS) || result.is(Code.SESSIONEXPIRED)) {
            writes.forEach(write -> write.onResult.accept(result));
        } else if (result.isOk()) {
            int firstOp = 0;
            for (Write write : writes) {
                int end = firstOp + write.request.ops().size();
                write.onResult.accept(Result.ok(result.value().subList(firstOp, end)));
                firstOp = end;
            }
        } else if (Errors.isConflict(result.code())) {
            oneFailed(writes, wasRetry, result);
        } else {
            // Such a refusal may be of the whole transaction, so it shows nothing about any one write.
            resend(writes, false);
        }
    }

    private void oneFailed(List<Write> writes, boolean wasRetry, Result<?> result) {
        int index = 0;
        int op = result.failedOp();
        while (op >= writes.get(index).request.ops().size()) {
            op -= writes.get(index++).request.ops().size();
        }
        List<Write> others = new ArrayList<>(writes);
        Write failed = others.remove(index);
        // A retry takes no newcomers, and the next goes alone, so other lines' failures cannot hold a write up for
        // long.
        resend(others, !wasRetry);
        failed.onResult.accept(Result.failedAt(op, result.code()));
    }

    private void resend(List<Write> writes, boolean together) {
        resent.increment(writes.size());
        if (together) {
            transmit(writes, true);
        } else {
            writes.forEach(this::transmitAlone);
        }
    }
}
