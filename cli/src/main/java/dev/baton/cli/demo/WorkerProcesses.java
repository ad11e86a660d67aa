package dev.baton.cli.demo;

import static java.util.Objects.requireNonNull;

import dev.baton.cli.common.Connection;
import dev.baton.cli.common.Exit;
import dev.baton.cli.common.Failure;
import dev.baton.testkit.ChildJvm;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeoutException;

/** The demo's worker processes. Each takes an order on a line, and answers with a line that starts with the same word. */
final class WorkerProcesses implements AutoCloseable {
    static final List<String> NAMES = List.of("ada", "ben", "cy");

    private final Map<String, ChildJvm> workers = new LinkedHashMap<>();

    void start(String root, Connection connection, boolean embedded) throws InterruptedException {
        for (String name : NAMES) {
            List<String> args = new ArrayList<>(List.of(name, root, "--embedded=" + embedded));
            args.addAll(connection.asArguments());
            workers.put(name, ChildJvm.start(DemoWorker.class, args.toArray(String[]::new)));
        }
        for (String name : NAMES) {
            answer(name, "ready");
        }
    }

    void tell(String name, String order) {
        named(name).writeLine(order);
    }

    /** The rest of the worker's next line that starts with the word. */
    String answer(String name, String word) throws InterruptedException {
        try {
            String line = named(name).awaitLine(word, Demo.PATIENCE);
            return line.substring(word.length()).strip();
        } catch (TimeoutException | IllegalStateException e) {
            throw new Failure(Exit.FAILED, "The worker " + name + " failed: " + e.getMessage());
        }
    }

    String ask(String name, String order) throws InterruptedException {
        tell(name, order);
        return answer(name, order);
    }

    ChildJvm named(String name) {
        return requireNonNull(workers.get(name), name);
    }

    @Override
    public void close() {
        workers.values().forEach(ChildJvm::close);
    }
}
