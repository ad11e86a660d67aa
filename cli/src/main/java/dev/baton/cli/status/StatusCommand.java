package dev.baton.cli.status;

import dev.baton.cli.common.Connection;
import dev.baton.cli.common.Exit;
import dev.baton.cli.common.Failure;
import dev.baton.cli.common.NodePath;
import dev.baton.cli.common.OutputFormat;
import dev.baton.cli.common.Table;
import dev.baton.cli.common.Terminal;
import dev.baton.session.SessionManager;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "status",
        description = {
            "Show who holds, who waits, who is master and what is queued.",
            "It finds the locks, turns, queues, elections, schedules, shards and routes under a path, and writes nothing."
        },
        footer = {"%nExamples:", "  baton status", "  baton status /locks --json"})
public final class StatusCommand implements Callable<Integer> {
    @Parameters(
            arity = "0..1",
            paramLabel = "PATH",
            converter = NodePath.OrRoot.class,
            description = "Where to look. Default: /.")
    String path = "/";

    @Option(
            names = {"-n", "--limit"},
            paramLabel = "N",
            description = "The most paths to look into below any one node, such as keys. Default: 1000.")
    int limit = StatusSearch.DEFAULT_LIMIT;

    @Mixin
    OutputFormat format = new OutputFormat();

    @Mixin
    Connection connection = new Connection();

    @Override
    public Integer call() throws InterruptedException {
        if (limit < 1) {
            throw Failure.usage("--limit must be at least 1, not " + limit);
        }
        try (SessionManager session = connection.open()) {
            Status status = StatusSearch.run(session, path, limit, connection.requestTimeout);
            format.print(status, () -> lines(status));
            if (!format.json) {
                status.problems().forEach(Terminal::warn);
            }
        }
        return Exit.OK;
    }

    private static List<String> lines(Status status) {
        List<String> lines = new ArrayList<>();
        for (Table table : status.tables()) {
            lines.addAll(List.of("", table.title()));
            table.lines().forEach(line -> lines.add("  " + line));
        }
        return lines.isEmpty() ? List.of(status.nothingFound()) : lines.subList(1, lines.size());
    }
}
