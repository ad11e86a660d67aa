package dev.baton.integration.torture;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.baton.integration.torture.Event.ThreadsLeft;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.regex.Pattern;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A client's process: every recipe at once on one session. It answers each {@link Order} with events and then "done". */
final class Client {
    static final String DONE = "done";

    /** In the order in which a round gives them. */
    enum Order {
        /** Does nothing, so that the answer shows that the client runs. */
        GREET,
        /** Answers with an exclusive grant, which its holder then keeps for as long as it is valid. */
        CLING,
        /** Answers with what its wall clock shows. */
        TELL_TIME,
        /** Floods its session while it holds a lock, and answers with a problem if that lock was lost. */
        FLOOD,
        /** Lets each thread end once a new step of its has got through. */
        WIND_DOWN,
        AWAIT_THREADS,
        AWAIT_DRAINED,
        READ_DEAD_LETTERS,
        PURGE_DEAD_LETTERS,
        READ_ROUTES,
        READ_SHARDS,
        CLOSE_RECIPES,
        CLOSE_SESSION
    }

    private static final Logger LOG = LoggerFactory.getLogger(Client.class);
    private static final Pattern THREADS_OF_THE_JDK =
            Pattern.compile("ForkJoinPool\\.commonPool.*|CompletableFutureDelayScheduler|Attach Listener");

    private final Set<Thread> threadsAtStart = Thread.getAllStackTraces().keySet();
    private final List<Thread> workers = new ArrayList<>();
    private final Context context;
    private final List<QueueWork> queues;
    private final RouteWork routes;
    private final ShardWork shards;
    private volatile boolean windingDown;

    private Client(String[] args) throws IOException {
        context = Context.open(args);
        queues = QueueWork.NAMES.stream()
                .map(name -> new QueueWork(context, name))
                .toList();
        routes = new RouteWork(context);
        shards = new ShardWork(context);
    }

    /** Takes the arguments of {@link Context#open}. */
    public static void main(String[] args) throws IOException {
        Client client = new Client(args);
        client.startWork();
        BlockingQueue<Order> orders = new LinkedBlockingQueue<>();
        Thread obeying = new Thread(() -> client.obey(orders), "orders");
        obeying.start();
        // The input ends when the run does, even if it was killed.
        new BufferedReader(new InputStreamReader(System.in, UTF_8))
                .lines()
                .map(Order::valueOf)
                .forEach(orders::add);
        Runtime.getRuntime().halt(0);
    }

    static Throwable cause(Exception error) {
        return error instanceof ExecutionException ? error.getCause() : error;
    }

    private void startWork() {
        LockWork locks = new LockWork(context);
        // Two threads on one lock and session try the hand-over in memory.
        for (int twin = 0; twin < 2; twin++) {
            start(LockWork.MUTEX, locks::mutex);
            start(LockWork.COUNTER, locks::counter);
            start(LockWork.READ_WRITE, locks::readWrite);
        }
        start(KeyedWork.RECIPE, new KeyedWork(context));
        start(LockWork.SEMAPHORE, locks::semaphore);
        start(LockWork.TURN, locks::turn);
        start(ElectionWork.RECIPE, new ElectionWork(context));
        start(ScheduleWork.RECIPE, new ScheduleWork(context));
        queues.forEach(queue -> start("producer", queue));
        start(RouteWork.RECIPE, routes);
        start(ShardWork.RECIPE, shards);
    }

    private void start(String name, Work work) {
        Thread worker = new Thread(
                () -> {
                    boolean over = false;
                    while (!over) {
                        boolean isLast = windingDown;
                        over = context.attempt(work) && isLast;
                    }
                    work.finish();
                },
                name);
        workers.add(worker);
        worker.start();
    }

    private void obey(BlockingQueue<Order> orders) {
        try {
            while (true) {
                Order order = orders.take();
                while (!context.attempt(() -> carryOut(order))) {
                    LOG.info("Trying {} again", order);
                }
                System.out.println(DONE);
            }
        } catch (InterruptedException e) {
            throw new IllegalStateException(e);
        }
    }

    private boolean carryOut(Order order) throws InterruptedException {
        switch (order) {
            case GREET -> {}
            case CLING -> answer(List.of(context.clinging().take()));
            case TELL_TIME -> answer(List.of(new Event.WallTime(System.currentTimeMillis())));
            case FLOOD -> answer(Flood.run(context));
            case WIND_DOWN -> windingDown = true;
            case AWAIT_THREADS -> {
                for (Thread worker : workers) {
                    LOG.info("Waiting for {}", worker.getName());
                    worker.join();
                }
            }
            case AWAIT_DRAINED -> {
                boolean drained = true;
                for (QueueWork queue : queues) {
                    drained &= queue.isDrained();
                }
                return drained;
            }
            case READ_DEAD_LETTERS -> {
                List<Event> letters = new ArrayList<>();
                for (QueueWork queue : queues) {
                    letters.addAll(queue.deadLetters());
                }
                answer(letters);
            }
            case PURGE_DEAD_LETTERS -> {
                for (QueueWork queue : queues) {
                    queue.purge();
                }
            }
            case READ_ROUTES -> answer(routes.readings());
            case READ_SHARDS -> answer(List.of(shards.reading()));
            case CLOSE_RECIPES -> {
                shards.close();
                queues.forEach(QueueWork::close);
                routes.close();
            }
            case CLOSE_SESSION -> {
                context.session().close();
                answer(List.of(new ThreadsLeft(context.process(), lingeringThreads())));
            }
        }
        return true;
    }

    private List<String> lingeringThreads() throws InterruptedException {
        Patience patience = new Patience(Duration.ofSeconds(45));
        List<String> names;
        do {
            names = Thread.getAllStackTraces().keySet().stream()
                    .filter(thread -> !threadsAtStart.contains(thread) && !thread.equals(Thread.currentThread()))
                    .map(Thread::getName)
                    .filter(THREADS_OF_THE_JDK.asMatchPredicate().negate())
                    .toList();
        } while (!names.isEmpty() && patience.waitAMoment());
        return names;
    }

    private static void answer(List<? extends Event> events) {
        events.forEach(event -> System.out.println(Journal.format(event)));
    }
}
