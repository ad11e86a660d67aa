package dev.baton.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.sun.net.httpserver.Headers;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpHandler;
import dev.baton.session.BatonException;
import dev.baton.session.InvalidInputException;
import java.io.IOException;
import java.net.URI;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Function;
import java.util.regex.Pattern;

/** What every request goes through: it admits only reads, and sends a reply once it is ready, with no thread waiting. */
final class HttpFront implements HttpHandler {
    private static final Pattern LOOPBACK_HOST =
            Pattern.compile("(?i)(([\\w.-]+\\.)?localhost|127(\\.\\d{1,3}){3}|\\[::1])(:\\d+)?");
    private static final int LONGEST_TARGET = 2048;

    private final Function<URI, CompletableFuture<Reply>> site;
    private final boolean loopbackOnly;
    private final Executor threads;

    HttpFront(Function<URI, CompletableFuture<Reply>> site, boolean loopbackOnly, Executor threads) {
        this.site = site;
        this.loopbackOnly = loopbackOnly;
        this.threads = threads;
    }

    @Override
    public void handle(HttpExchange exchange) {
        CompletableFuture<Reply> unused = CompletableFuture.completedFuture(exchange)
                .thenCompose(this::answer)
                .exceptionally(HttpFront::failed)
                .whenCompleteAsync((reply, never) -> send(exchange, reply), threads);
    }

    private CompletableFuture<Reply> answer(HttpExchange exchange) {
        String host = exchange.getRequestHeaders().getFirst("Host");
        if (loopbackOnly && host != null && !LOOPBACK_HOST.matcher(host).matches()) {
            // Or any web page could read this server, by pointing a name of its own at 127.0.0.1.
            return Reply.error(
                            403, "This server is on loopback, so it answers only to localhost and loopback addresses")
                    .now();
        } else if (!List.of("GET", "HEAD").contains(exchange.getRequestMethod())) {
            return Reply.error(405, "This server is read-only; use GET")
                    .with("Allow", "GET, HEAD")
                    .now();
        } else if (exchange.getRequestURI().toString().length() > LONGEST_TARGET) {
            return Reply.error(414, "The URL is longer than " + LONGEST_TARGET + " characters")
                    .now();
        }
        return site.apply(exchange.getRequestURI());
    }

    private static Reply failed(Throwable wrapped) {
        Throwable error = requireNonNullElse(wrapped.getCause(), wrapped);
        int status = error instanceof InvalidInputException ? 400 : error instanceof BatonException ? 503 : 500;
        return Reply.error(status, String.valueOf(error.getMessage()));
    }

    private static void send(HttpExchange exchange, Reply reply) {
        Headers headers = exchange.getResponseHeaders();
        headers.set("Content-Type", reply.type() + "; charset=utf-8");
        headers.set("Cache-Control", "no-store");
        headers.set("X-Content-Type-Options", "nosniff");
        headers.set(
                "Content-Security-Policy",
                "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src data:");
        reply.headers().forEach(headers::set);
        byte[] body = exchange.getRequestMethod().equals("HEAD")
                ? new byte[0]
                : reply.body().getBytes(UTF_8);
        try (exchange) {
            exchange.sendResponseHeaders(reply.status(), body.length == 0 ? -1 : body.length);
            if (body.length > 0) {
                exchange.getResponseBody().write(body);
            }
        } catch (IOException clientLeft) {
            // There is nobody to tell.
        }
    }
}
