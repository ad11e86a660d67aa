package dev.baton.cli.http;

import com.sun.net.httpserver.HttpServer;
import dev.baton.cli.common.Connection;
import dev.baton.cli.common.Exit;
import dev.baton.cli.common.Failure;
import dev.baton.cli.common.NodePath;
import dev.baton.cli.common.Port;
import dev.baton.cli.common.Signals;
import dev.baton.cli.common.Terminal;
import dev.baton.registry.RouteRegistry;
import dev.baton.registry.RouteTable;
import dev.baton.session.SessionManager;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "serve",
        description = {
            "Serve a live status page, routes, metrics and health over HTTP.",
            "It is read-only and has no login, so it listens on loopback unless told otherwise."
        },
        footer = {
            "%nExamples:",
            "  baton serve --port 8181",
            "  curl 'http://127.0.0.1:8181/routes/delta?cursor=...&wait=30s'"
        })
public final class ServeCommand implements Callable<Integer> {
    private static final int THREADS = 16;

    @Parameters(
            arity = "0..1",
            paramLabel = "PATH",
            converter = NodePath.OrRoot.class,
            description = "What the page covers. Default: /.")
    String path = "/";

    @Option(
            names = {"-p", "--port"},
            paramLabel = "N",
            converter = Port.class,
            description = "The port, or 0 for a free one. Default: 8181.")
    int port = 8181;

    @Option(names = "--bind", paramLabel = "ADDRESS", description = "The address to listen on. Default: 127.0.0.1.")
    String bind = "127.0.0.1";

    @Option(
            names = "--registry",
            paramLabel = "PATH",
            converter = NodePath.class,
            description = "The registry behind /routes. Default: /services.")
    String registry = "/services";

    @Option(
            names = "--max-waiting",
            paramLabel = "N",
            description = "Long polls that may wait at a time. Default: 256.")
    int maxWaiting = 256;

    @Mixin
    Connection connection = new Connection();

    @Override
    public Integer call() throws InterruptedException {
        if (maxWaiting < 0 || maxWaiting > 100_000) {
            throw Failure.usage("--max-waiting must be from 0 to 100000, not " + maxWaiting);
        }
        PrometheusMeterRegistry meters = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
        ExecutorService threads = Executors.newFixedThreadPool(THREADS);
        try (SessionManager session = connection.open(builder -> builder.meterRegistry(meters));
                RouteTable routes = RouteRegistry.of(session, registry).watchAll(connection.requestTimeout)) {
            StatusCache statuses = new StatusCache(session, path, connection.requestTimeout);
            HttpServer server = listen();
            InetAddress address = server.getAddress().getAddress();
            HttpRoutes answers = new HttpRoutes(session, statuses, routes, meters::scrape, maxWaiting);
            server.createContext("/", new ReadOnlyHandler(answers, address.isLoopbackAddress(), threads));
            server.setExecutor(threads);
            server.start();
            try {
                String host = bind.contains(":") && !bind.startsWith("[") ? "[" + bind + "]" : bind;
                Terminal.say(
                        "Serving http://" + host + ":" + server.getAddress().getPort() + "/ until Ctrl-C");
                return Signals.await();
            } finally {
                server.stop(0);
            }
        }
    }

    private HttpServer listen() {
        // The JDK's server takes its limits from these. Without them, idle and slow clients would pile up.
        // Its limit on connections is not set: it goes on counting one whose client left a long poll, though that is
        // closed.
        System.setProperty("sun.net.httpserver.maxReqTime", "10");
        System.setProperty("sun.net.httpserver.maxRspTime", Long.toString(HttpRoutes.LONGEST_WAIT.toSeconds() + 30));
        System.setProperty("sun.net.httpserver.nodelay", "true");
        try {
            return HttpServer.create(new InetSocketAddress(InetAddress.getByName(bind), port), 512);
        } catch (IOException e) {
            throw new Failure(Exit.FAILED, "Cannot listen on " + bind + " port " + port + ": " + e.getMessage())
                    .then("Choose another --port or --bind");
        }
    }
}
