package dev.baton.locks;

import dev.baton.session.EndReason;
import dev.baton.session.IncompatibleException;
import dev.baton.session.Subscription;
import dev.baton.session.internal.client.Core;
import dev.baton.session.internal.line.Contender;
import dev.baton.session.internal.line.ContenderName;
import dev.baton.session.internal.line.Role;
import dev.baton.session.internal.recipe.LeasedGrant;
import dev.baton.session.internal.recipe.StoredFormat;
import dev.baton.session.internal.runtime.Futures;
import dev.baton.session.internal.runtime.Text;
import dev.baton.session.internal.wire.Errors;
import dev.baton.session.internal.wire.Op;
import dev.baton.session.internal.wire.Paths;
import dev.baton.session.internal.wire.Request;
import dev.baton.session.internal.wire.Result;
import dev.baton.session.internal.wire.WatchKind;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.apache.zookeeper.KeeperException.Code;

/**
 * One attempt on a semaphore.
 *
 * <pre>
 * InLine -> Counting -> Taking -> Done
 * </pre>
 *
 * <p>A waiter cannot watch its predecessor alone, since any holder may release. So waiters stand in an ordinary line, and
 * only its head watches the holders. The head alone may add a holder's node, which makes its count safe to act on.
 */
final class PermitSeeker {
    static final StoredFormat LIMIT = new StoredFormat("semaphore", 1);

    record Wish(String path, int limit, int permits, String label, boolean waits) {}

    private sealed interface State {}

    private record InLine() implements State {}

    private record Counting(LeasedGrant head, Subscription holders) implements State {}

    private record Taking(DerivedGrant permits) implements State {}

    private record Done() implements State {}

    private final Core core;
    private final Wish wish;
    private final String holders;
    private final Contender contender;
    private final CompletableFuture<LeasedGrant> granted = new CompletableFuture<>();
    private State state = new InLine();

    private PermitSeeker(Core core, Wish wish) {
        this.core = core;
        this.wish = wish;
        this.holders = Permits.directory(wish.path());
        this.contender = Contender.join(core, wish.path(), Role.GATE, Permits.note(wish.permits()), wish.label(), true);
    }

    static PermitSeeker start(Core core, Wish wish) {
        PermitSeeker seeker = new PermitSeeker(core, wish);
        // The limit is read once a node stands under it, so that the container cannot be reaped and made anew.
        core.loop().execute(() -> {
            Futures.onDone(seeker.contender.placed(), token -> seeker.checkLimit(), error -> {});
            Futures.onDone(seeker.contender.granted(), seeker::failWhenEnded, seeker::fail);
        });
        return seeker;
    }

    CompletableFuture<LeasedGrant> granted() {
        return granted;
    }

    Contender contender() {
        return contender;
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
        ask(new Request.GetData(wish.path(), false), stored -> {
            if (stored.isOk() && stored.value().data().length == 0) {
                Op store = Op.setData(
                        wish.path(),
                        LIMIT.wrap(Integer.toString(wish.limit())),
                        stored.value().stat().getVersion());
                ask(Request.write(store), whoeverWon -> checkLimit());
            } else if (stored.isOk()) {
                limitRead(LIMIT.unwrapText(wish.path(), stored.value().data()).strip());
            } else {
                fail(Errors.lost(place(), EndReason.NODE_DELETED));
            }
        });
    }

    private void limitRead(String stored) {
        if (!stored.equals(Integer.toString(wish.limit()))) {
            throw new IncompatibleException(
                    "The semaphore " + wish.path() + " has the limit " + Text.quote(stored) + ", not " + wish.limit());
        }
        if (!wish.waits() && !contender.granted().isDone()) {
            giveUpIfOthersWillTakeAll();
        }
        Futures.onDone(contender.granted(), this::reachedHead, error -> {});
    }

    /** Those ahead may be only passing through, so a line alone does not make the semaphore busy. */
    private void giveUpIfOthersWillTakeAll() {
        ask(
                new Request.GetChildren(wish.path(), false),
                line -> ask(new Request.GetChildren(holders, false), holding -> {
                    List<String> upToHere = new ArrayList<>(names(holding));
                    ContenderName.parseAll(names(line)).stream()
                            .filter(waiter ->
                                    waiter.sequence() <= contender.name().sequence())
                            .forEach(waiter -> upToHere.add(waiter.name()));
                    if (state instanceof InLine && Permits.total(upToHere) > wish.limit()) {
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
        ask(new Request.GetChildren(holders, wish.waits()), holding -> {
            if (!(state instanceof Counting counting)) {
                return;
            }
            if (Permits.total(names(holding)) + wish.permits() <= wish.limit()) {
                take(counting.head());
            } else if (!wish.waits()) {
                fail(new Contender.BusyException());
            }
        });
    }

    private void take(LeasedGrant head) {
        DerivedGrant permits = new DerivedGrant(head, Contender.FORMAT.wrap(wish.label()));
        enter(new Taking(permits));
        permits.start(Paths.child(holders, Permits.holderName(contender.name().name())), "The hold on " + wish.path());
        Futures.onDone(
                permits.granted(),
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
            contender.leave();
        }
    }

    /** Passes on what the tree answers. The end of a session reaches this attempt through its contender. */
    private <T> void ask(Request<T> request, Consumer<Result<T>> onAnswer) {
        core.session().retrying(request, result -> {
            if (state instanceof Done || result.is(Code.SESSIONEXPIRED)) {
                return;
            }
            if (!result.isOk() && !result.is(Code.NONODE) && !result.is(Code.BADVERSION)) {
                fail(core.error(request, result));
                return;
            }
            try {
                onAnswer.accept(result);
            } catch (IncompatibleException e) {
                fail(e);
            }
        });
    }

    private static List<String> names(Result<Request.Children> listing) {
        return listing.isOk() ? listing.value().names() : List.of();
    }

    private String place() {
        return "The place in line at " + wish.path();
    }
}
