package dev.baton.cli.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.baton.cli.common.JsonOutput;
import dev.baton.registry.RouteDelta;
import dev.baton.registry.RouteTable;
import dev.baton.session.InvalidInputException;
import dev.baton.session.SessionManager;
import dev.baton.session.SessionState;
import dev.baton.session.internal.runtime.DurationParser;
import dev.baton.session.internal.runtime.Text;
import java.net.URI;
import java.net.URLDecoder;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/** The routes of {@code baton serve}. */
final class HttpRoutes {
    static final Duration LONGEST_WAIT = Duration.ofSeconds(60);
    private static final String PAGES = "/, /status, /routes, /routes/delta, /metrics or /health";
    private static final int MOST_WAITING_VIEWERS = 64;

    record Health(String status, String session, long routesStaleMillis) {}

    private final SessionManager session;
    private final StatusCache statuses;
    private final RouteTable routes;
    private final Supplier<String> metrics;
    private final Semaphore pollers;
    private final Semaphore viewers = new Semaphore(MOST_WAITING_VIEWERS);

    HttpRoutes(
            SessionManager session, StatusCache statuses, RouteTable routes, Supplier<String> metrics, int maxWaiting) {
        this.session = session;
        this.statuses = statuses;
        this.routes = routes;
        this.metrics = metrics;
        this.pollers = new Semaphore(maxWaiting);
    }

    CompletableFuture<HttpReply> answer(URI target) {
        return switch (target.getPath().replaceFirst("(?<=.)/$", "")) {
            case "/" -> bounded(viewers, () -> statuses.view().thenApply(HttpRoutes::page));
            case "/page.css" -> ok("text/css", StatusPage.STYLE);
            case "/page.js" -> ok("text/javascript", StatusPage.SCRIPT);
            case "/status" -> bounded(viewers, () -> statuses.view().thenApply(HttpRoutes::status));
            case "/routes" -> snapshot(target).now();
            case "/routes/delta" -> delta(parameters(target, List.of("cursor", "wait")));
            case "/metrics" -> ok("text/plain; version=0.0.4", metrics.get());
            case "/health" -> health().now();
            default ->
                HttpReply.error(404, "There is no such page; try " + PAGES).now();
        };
    }

    private static CompletableFuture<HttpReply> ok(String type, String body) {
        return HttpReply.of(200, type, body).now();
    }

    private static HttpReply page(StatusCache.View view) {
        return HttpReply.of(view.error() == null ? 200 : 503, "text/html", StatusPage.render(view));
    }

    private static HttpReply status(StatusCache.View view) {
        String error = view.error();
        return error != null
                ? HttpReply.error(503, error)
                : HttpReply.json(200, JsonOutput.of(requireNonNull(view.status())));
    }

    private HttpReply snapshot(URI target) {
        parameters(target, List.of());
        return reply(routes.snapshot());
    }

    private CompletableFuture<HttpReply> delta(Map<String, String> query) {
        String cursor = query.get("cursor");
        if (cursor == null) {
            throw new InvalidInputException(
                    "The parameter cursor is missing; take it from /routes, or leave it empty for a snapshot");
        }
        Duration wait = waitOf(query.getOrDefault("wait", "0"));
        RouteDelta ready = routes.changesSince(cursor);
        if (wait.isZero() || ready.isFullSnapshot() || !ready.changes().isEmpty()) {
            return reply(ready).now();
        }
        return bounded(
                pollers,
                () -> routes.nextChangesSince(cursor)
                        .orTimeout(wait.toMillis(), TimeUnit.MILLISECONDS)
                        .exceptionally(quiet -> routes.changesSince(cursor))
                        .thenApply(this::reply));
    }

    private HttpReply reply(RouteDelta delta) {
        return HttpReply.json(200, delta.toJson())
                .with("Baton-Stale-Millis", Long.toString(routes.staleness().toMillis()));
    }

    private HttpReply health() {
        SessionState state = session.state();
        Duration stale = routes.staleness();
        boolean up = state == SessionState.CONNECTED && stale.isZero();
        return HttpReply.json(
                up ? 200 : 503, JsonOutput.of(new Health(up ? "up" : "down", Text.tag(state), stale.toMillis())));
    }

    /** Takes one of the places until the reply is ready, and refuses the request if none is free. */
    private static CompletableFuture<HttpReply> bounded(
            Semaphore places, Supplier<CompletableFuture<HttpReply>> later) {
        if (!places.tryAcquire()) {
            return HttpReply.error(429, "Too many requests are waiting; try again shortly")
                    .with("Retry-After", "1")
                    .now();
        }
        return CompletableFuture.completedFuture(later)
                .thenCompose(Supplier::get)
                .whenComplete((reply, error) -> places.release());
    }

    private static Duration waitOf(String typed) {
        Duration wait;
        try {
            wait = DurationParser.parse(typed);
        } catch (InvalidInputException e) {
            throw new InvalidInputException("The parameter wait: " + e.getMessage());
        }
        if (wait.compareTo(LONGEST_WAIT) > 0) {
            throw new InvalidInputException("The parameter wait can be at most " + Text.of(LONGEST_WAIT));
        }
        return wait;
    }

    private static Map<String, String> parameters(URI target, List<String> known) {
        Map<String, String> parameters = new HashMap<>();
        for (String pair : requireNonNullElse(target.getRawQuery(), "").split("&", -1)) {
            String[] parts = pair.split("=", 2);
            String name = URLDecoder.decode(parts[0], UTF_8);
            if (!pair.isEmpty() && !known.contains(name)) {
                throw new InvalidInputException("Unknown parameter " + Text.quote(name)
                        + "; /routes takes none, and /routes/delta takes cursor and wait");
            }
            if (!pair.isEmpty()
                    && parameters.put(name, parts.length == 1 ? "" : URLDecoder.decode(parts[1], UTF_8)) != null) {
                throw new InvalidInputException("The parameter " + name + " is given twice");
            }
        }
        return parameters;
    }
}
