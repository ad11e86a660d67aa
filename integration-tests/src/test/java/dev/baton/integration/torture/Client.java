package dev.baton.integration.torture;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.baton.integration.torture.Event.ThreadsLeft;
import dev.baton.session.DeadlineExceededException;
import dev.baton.session.GrantLostException;
import dev.baton.session.OutcomeUnknownException;
import dev.baton.session.SessionManager;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.TimeoutException;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.zookeeper.KeeperException;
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
    private static final List<Class<? extends Exception>> EXPLAINED_BY_FAULTS = List.of(
            DeadlineExceededException.class,
            OutcomeUnknownException.class,
            GrantLostException.class,
            TimeoutException.class,
            KeeperException.ConnectionLossException.class,
            KeeperException.SessionExpiredException.class,
            KeeperException.SessionMovedException.class);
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
        Journal journal = new Journal(Path.of(args[0]), args[1]);
        Thread.setDefaultUncaughtExceptionHandler((thread, error) -> {
            LOG.error("{} died", thread.getName(), error);
            journal.problem(thread.getName() + " died of " + error);
        });
        SessionManager session = SessionManager.builder(args[4])
                .sessionTimeout(Duration.parse(args[5]))
                .clientName(args[1])
                .build();
        session.addListener(event -> LOG.info("{} at {}", event.type(), System.nanoTime()));
        context = new Context(
                args[1],
                Integer.parseInt(args[2]),
                args[3],
                session,
                journal,
                new Random(Long.parseLong(args[6])),
                new SynchronousQueue<>());
        queues = List.of(new QueueWork(context, QueueWork.PLAIN), new QueueWork(context, QueueWork.ORDERED));
        routes = new RouteWork(context);
        shards = new ShardWork(context);
    }

    /** Takes the round's directory, its name, its slot, the root path, the servers, the session timeout and a seed. */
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
                        over = attempt(work) && isLast;
                    }
                    work.finish();
                },
                name);
        workers.add(worker);
        worker.start();
    }

    private boolean attempt(Work work) {
        try {
            context.rest(context.oneIn(3) ? 1500 : 100);
            return work.step();
        } catch (Exception e) {
            if (EXPLAINED_BY_FAULTS.stream().noneMatch(type -> type.isInstance(cause(e)))) {
                LOG.error("No fault explains this error", e);
                context.journal().problem(Thread.currentThread().getName() + " threw " + e);
            }
            return false;
        }
    }

    private void obey(BlockingQueue<Order> orders) {
        try {
            while (true) {
                Order order = orders.take();
                while (!attempt(() -> carryOut(order))) {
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
            case WIND_DOWN -> windingDown = true;
            case AWAIT_THREADS -> {
                for (Thread worker : workers) {
                    LOG.info("Waiting for {}", worker.getName());
                    worker.join();
                }
            }
            case AWAIT_DRAINED -> {
                return queues.get(0).isDrained() && queues.get(1).isDrained();
            }
            case READ_DEAD_LETTERS ->
                answer(Stream.concat(queues.get(0).deadLetters().stream(), queues.get(1).deadLetters().stream())
                        .toList());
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
