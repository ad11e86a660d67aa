package dev.baton.integration.torture;

import dev.baton.integration.torture.Client.Order;
import dev.baton.integration.torture.Event.Held;
import dev.baton.testkit.Link;
import dev.baton.testkit.SeenRequest;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.BiFunction;
import java.util.function.Predicate;

/** Faults of one client at a time. */
final class ClientFaults extends Faults {
    private static final String KILL = "client kills";
    private static final String STOP = "client stops";
    private static final String BLACKHOLE = "client blackholes";
    private static final String HOLD_REPLIES = "held replies";
    private static final String LOSE_REPLY = "lost replies";
    private static final String LOSE_REQUEST = "lost requests";

    static final String CUT_HOLDER = "holders cut off and succeeded";
    static final List<String> KINDS =
            List.of(KILL, STOP, BLACKHOLE, HOLD_REPLIES, LOSE_REPLY, LOSE_REQUEST, CUT_HOLDER);

    private final Round round;

    ClientFaults(Round round, Random random, Journal journal) {
        super(KINDS, random, journal);
        this.round = round;
    }

    @Override
    Optional<String> inject(String kind) throws Exception {
        // The first client is never killed and has a long session, so whatever it leaks is still there at the end.
        int slot = random.nextInt(kind.equals(KILL) || kind.equals(CUT_HOLDER) ? 1 : 0, Round.CLIENTS);
        ClientProcess client = round.client(slot);
        Link link = client.link();
        switch (kind) {
            case KILL -> {
                if (!client.jvm().isAlive()) {
                    throw new IllegalStateException(client.name() + " ended by itself");
                }
                client.close();
                sleep(0, 3000);
                round.startClient(slot);
            }
            case STOP -> during(client.jvm()::pause, client.jvm()::resume);
            case BLACKHOLE -> during(link::blackhole, link::heal);
            case HOLD_REPLIES -> during(link::holdReplies, link::heal);
            case CUT_HOLDER -> {
                return cutOffWhileHolding(client, Round.SESSION_TIMEOUTS.get(slot));
            }
            case LOSE_REPLY -> {
                return loseOnEveryLink(Link::loseReply);
            }
            case LOSE_REQUEST -> {
                return loseOnEveryLink(Link::loseRequest);
            }
            default -> throw new IllegalArgumentException(kind);
        }
        return Optional.of(client.name());
    }

    private void during(Runnable begin, Runnable end) throws InterruptedException {
        begin.run();
        outage();
        end.run();
    }

    /** An outage at a random time seldom meets a holder. This one does, and counts only if another client took over. */
    private Optional<String> cutOffWhileHolding(ClientProcess client, Duration sessionTimeout) throws Exception {
        client.send(Order.CLING);
        Held held = (Held) client.answer(Order.CLING).get(0);
        client.link().blackhole();
        long cut = System.nanoTime();
        Thread.sleep(sessionTimeout.plusSeconds(4).toMillis());
        long healed = System.nanoTime();
        client.link().heal();
        return round.historySoFar()
                .all(Held.class)
                .filter(next ->
                        next.recipe().equals(held.recipe()) && !next.process().equals(held.process()))
                .filter(next -> next.from() > cut && next.from() < healed)
                .findAny()
                .map(next -> client.name() + " at " + held.recipe());
    }

    /** Each loss is aimed at a write of one recipe, or else the busiest would take them all. */
    private Optional<String> loseOnEveryLink(
            BiFunction<Link, Predicate<SeenRequest>, CompletableFuture<SeenRequest>> lose) {
        List<CompletableFuture<SeenRequest>> losses = new ArrayList<>();
        for (int slot = 0; slot < Round.CLIENTS; slot++) {
            String recipe = "/" + Inspector.RECIPES.get(random.nextInt(Inspector.RECIPES.size()));
            losses.add(lose.apply(
                    round.client(slot).link(),
                    request -> request.isWrite() && request.paths().stream().anyMatch(path -> path.contains(recipe))));
        }
        CompletableFuture.allOf(losses.toArray(CompletableFuture<?>[]::new))
                .completeOnTimeout(null, 2500, TimeUnit.MILLISECONDS)
                .join();
        List<String> lost = losses.stream()
                .filter(loss -> !loss.cancel(false))
                .map(loss -> loss.join().toString())
                .toList();
        return lost.isEmpty() ? Optional.empty() : Optional.of(lost.toString());
    }
}
