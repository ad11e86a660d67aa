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
    private static final String SLOW_LINK = "slow links";
    private static final String CLOCK_JUMP = "wall-clock jumps";
    private static final String FLOOD = "floods";

    static final String CUT_HOLDER = "holders cut off and succeeded";
    static final List<String> KINDS = List.of(
            KILL, STOP, BLACKHOLE, HOLD_REPLIES, LOSE_REPLY, LOSE_REQUEST, CUT_HOLDER, SLOW_LINK, CLOCK_JUMP, FLOOD);

    private final Round round;

    ClientFaults(Round round, Random random, Journal journal) {
        super(KINDS, random, journal);
        this.round = round;
    }

    @Override
    Optional<String> inject(String kind) throws Exception {
        // The first client is never killed and has a long session, so whatever it leaks is still there at the end.
        int first = kind.equals(KILL) || kind.equals(CUT_HOLDER) ? 1 : 0;
        boolean fromOutside = List.of(STOP, BLACKHOLE, HOLD_REPLIES, SLOW_LINK).contains(kind);
        int slot = random.nextInt(first, fromOutside ? Round.RELEASED + 1 : Round.CLIENTS);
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
            case SLOW_LINK -> during(() -> slow(link, 1, random.nextInt(50, 600)), () -> slow(link, 0, 0));
            case FLOOD -> flood(client);
            case CLOCK_JUMP -> {
                return jumpAndReturn(client);
            }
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

    private static void slow(Link link, int megabits, int roundTripMillis) {
        link.limitBandwidth(megabits * 1_000_000L);
        link.delay(Duration.ofMillis(roundTripMillis));
    }

    /** Floods the client's session over the slowest link that is covered, and returns what that cost it. */
    List<Event> flood(ClientProcess client) throws Exception {
        slow(client.link(), 10, 0);
        client.send(Order.FLOOD);
        List<Event> losses = client.answer(Order.FLOOD);
        slow(client.link(), 0, 0);
        return losses;
    }

    /**
     * Sets the client's clock back by up to a day, or ahead by up to half a minute: it would put a queue's retries off by as
     * much. Counts only if the client saw it.
     */
    private Optional<String> jumpAndReturn(ClientProcess client) throws Exception {
        Duration offset =
                Duration.ofSeconds(random.nextBoolean() ? random.nextInt(15, 30) : -random.nextInt(15, 86_400));
        client.clock().set(offset);
        sleep(3000, 8000);
        long before = System.currentTimeMillis();
        client.send(Order.TELL_TIME);
        long told = ((Event.WallTime) client.answer(Order.TELL_TIME).get(0)).millis();
        boolean seen = told < before || told > System.currentTimeMillis();
        client.clock().set(Duration.ZERO);
        return seen ? Optional.of(client.name() + " by " + offset) : Optional.empty();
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
