package dev.baton.locks;

import dev.baton.session.EndReason;
import dev.baton.session.IncompatibleException;
import dev.baton.session.Subscription;
import dev.baton.session.internal.client.Core;
import dev.baton.session.internal.client.Session;
import dev.baton.session.internal.line.Contender;
import dev.baton.session.internal.line.ContenderName;
import dev.baton.session.internal.line.Role;
import dev.baton.session.internal.recipe.LeasedGrant;
import dev.baton.session.internal.recipe.StoredFormat;
import dev.baton.session.internal.runtime.Futures;
import dev.baton.session.internal.runtime.Scope;
import dev.baton.session.internal.runtime.Text;
import dev.baton.session.internal.wire.Errors;
import dev.baton.session.internal.wire.Op;
import dev.baton.session.internal.wire.Paths;
import dev.baton.session.internal.wire.Request;
import dev.baton.session.internal.wire.WatchKind;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import org.apache.zookeeper.KeeperException.Code;
import org.jspecify.annotations.Nullable;

/**
 * One caller's way to a semaphore's permits. Its invariant: the holders' nodes never add up to more than the limit.
 *
 * <pre>
 * InLine -> Counting -> Taking -> Done
 * </pre>
 *
 * <p>A waiter cannot watch its predecessor alone, since any holder may release. So waiters stand in an ordinary line, and
 * only its head watches the holders. The head alone may add a holder's node, which makes its count safe to act on.
 */
final class PermitAcquisition {
    static final StoredFormat LIMIT = new StoredFormat("semaphore", 1);

    record Order(String path, int limit, int permits, String label, boolean waits) {}

    private sealed interface State {}

    private record InLine() implements State {}

    private record Counting(LeasedGrant head, Subscription holders) implements State {}

    private record Taking(DerivedGrant permits) implements State {}

    private record Done() implements State {}

    private final Core core;
    private final Order order;
    private final String holders;
    final Contender contender;
    final CompletableFuture<LeasedGrant> granted = new CompletableFuture<>();
    private final Scope reads = new Scope();
    private State state = new InLine();

    private PermitAcquisition(Core core, Order order) {
        this.core = core;
        this.order = order;
        this.holders = PermitNames.directory(order.path());
        this.contender =
                Contender.join(core, order.path(), Role.GATE, PermitNames.note(order.permits()), order.label(), true);
    }

    static PermitAcquisition start(Core core, Order order) {
        PermitAcquisition acquisition = new PermitAcquisition(core, order);
        // The limit is read once a node stands under it, so that the container cannot be reaped and made anew.
        core.loop().execute(() -> {
            Futures.onDone(acquisition.contender.placed(), token -> acquisition.checkLimit(), error -> {});
            Futures.onDone(acquisition.contender.granted(), acquisition::failWhenEnded, acquisition::fail);
        });
        return acquisition;
    }

    /** Thread-safe. */
    void leave() {
        core.loop().execute(() -> fail(new CancellationException()));
    }

    private void failWhenEnded(LeasedGrant head) {
        Futures.onDone(head.ended(), () -> {
            if (!(state instanceof Done)) {
                fail(core.isOpen() ? Errors.lost(place(), head.ended().join()) : core.whyNotOpen());
            }
        });
    }

    private void checkLimit() {
        read(new Request.GetData(order.path(), false), stored -> {
            if (stored == null) {
                fail(Errors.lost(place(), EndReason.NODE_DELETED));
            } else if (stored.data().length == 0) {
                storeLimit(stored.stat().getVersion());
            } else {
                limitRead(LIMIT.unwrapText(order.path(), stored.data()).strip());
            }
        });
    }

    private void storeLimit(int version) {
        Request.Write store =
                Request.write(Op.setData(order.path(), LIMIT.wrap(Integer.toString(order.limit())), version));
        core.session().retrying(store, reads.untilReset(result -> {
            if (result.isOk() || Errors.isConflict(result.code())) {
                checkLimit();
            } else if (!result.is(Code.SESSIONEXPIRED)) {
                fail(core.error(store, result));
            }
        }));
    }

    private void limitRead(String stored) {
        if (!stored.equals(Integer.toString(order.limit()))) {
            throw new IncompatibleException("The semaphore " + order.path() + " has the limit " + Text.quote(stored)
                    + ", not " + order.limit());
        }
        if (!order.waits() && !contender.granted().isDone()) {
            giveUpIfOthersWillTakeAll();
        }
        Futures.onDone(contender.granted(), this::reachedHead, error -> {});
    }

    /** Those ahead may be only passing through, so a line alone does not make the semaphore busy. */
    private void giveUpIfOthersWillTakeAll() {
        read(
                new Request.GetChildren(order.path(), false),
                line -> read(new Request.GetChildren(holders, false), holding -> {
                    List<String> upToHere = new ArrayList<>(names(holding));
                    ContenderName.parseAll(names(line)).stream()
                            .filter(waiter ->
                                    waiter.sequence() <= contender.name().sequence())
                            .forEach(waiter -> upToHere.add(waiter.name()));
                    if (state instanceof InLine && PermitNames.total(upToHere) > order.limit()) {
                        fail(new Contender.BusyException());
                    }
                }));
    }

    private void reachedHead(LeasedGrant head) {
        if (state instanceof InLine) {
            enter(new Counting(head, head.session().watch(holders, WatchKind.CHILDREN, event -> count())));
            count();
        }
    }

    private void count() {
        read(new Request.GetChildren(holders, order.waits()), holding -> {
            if (!(state instanceof Counting counting)) {
                return;
            }
            if (PermitNames.total(names(holding)) + order.permits() <= order.limit()) {
                take(counting.head());
            } else if (!order.waits()) {
                fail(new Contender.BusyException());
            }
        });
    }

    private void take(LeasedGrant head) {
        DerivedGrant permits = new DerivedGrant(head, Contender.FORMAT.wrap(order.label()));
        enter(new Taking(permits));
        permits.start(
                Paths.child(holders, PermitNames.holderName(contender.name().name())), "The hold on " + order.path());
        Futures.onDone(
                permits.granted,
                grant -> {
                    enter(new Done());
                    granted.complete(grant);
                },
                this::fail);
    }

    private void fail(Throwable error) {
        if (state instanceof Taking taking) {
            // Before the next head can count.
            taking.permits().abandon();
        }
        granted.completeExceptionally(error);
        enter(new Done());
    }

    private void enter(State next) {
        if (state instanceof Counting counting) {
            counting.holders().close();
        }
        state = next;
        if (next instanceof Done) {
            reads.reset();
            contender.leave();
        }
    }

    /** The end of a session reaches this acquisition through its contender. */
    private <T> void read(Request<T> request, Session.Found<T> onFound) {
        if (!(state instanceof Done)) {
            core.session().read(reads, request, this::fail, onFound);
        }
    }

    private static List<String> names(Request.@Nullable Children listing) {
        return listing == null ? List.of() : listing.names();
    }

    private String place() {
        return "The place in line at " + order.path();
    }
}
