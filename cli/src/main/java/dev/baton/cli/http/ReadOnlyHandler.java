package dev.baton.cli.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.sun.net.httpserver.Headers;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpHandler;
import dev.baton.session.BatonException;
import dev.baton.session.InvalidInputException;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** What every request goes through: it admits only reads, and sends a reply once it is ready, with no thread waiting. */
record ReadOnlyHandler(HttpRoutes routes, boolean loopbackOnly, Executor threads) implements HttpHandler {
    private static final Pattern LOOPBACK_HOST =
            Pattern.compile("(?i)(([\\w.-]+\\.)?localhost|127(\\.\\d{1,3}){3}|\\[::1])(:\\d+)?");
    private static final int LONGEST_TARGET = 2048;

    @Override
    public void handle(HttpExchange exchange) {
        CompletableFuture<HttpReply> unused = CompletableFuture.completedFuture(exchange)
                .thenCompose(this::answer)
                .exceptionally(ReadOnlyHandler::failed)
                .whenCompleteAsync((reply, never) -> send(exchange, reply), threads);
    }

    private CompletableFuture<HttpReply> answer(HttpExchange exchange) {
        HttpReply refusal = refusalOf(exchange);
        return refusal != null ? refusal.now() : routes.answer(exchange.getRequestURI());
    }

    private @Nullable HttpReply refusalOf(HttpExchange exchange) {
        String host = exchange.getRequestHeaders().getFirst("Host");
        if (loopbackOnly && host != null && !LOOPBACK_HOST.matcher(host).matches()) {
            // Otherwise any web page could read this server, by pointing a name of its own at 127.0.0.1.
            return HttpReply.error(
                    403, "This server is on loopback, so it answers only to localhost and loopback addresses");
        } else if (!List.of("GET", "HEAD").contains(exchange.getRequestMethod())) {
            return HttpReply.error(405, "This server is read-only; use GET").with("Allow", "GET, HEAD");
        } else if (exchange.getRequestURI().toString().length() > LONGEST_TARGET) {
            return HttpReply.error(414, "The URL is longer than " + LONGEST_TARGET + " characters");
        }
        return null;
    }

    private static HttpReply failed(Throwable wrapped) {
        Throwable error = requireNonNullElse(wrapped.getCause(), wrapped);
        int status = error instanceof InvalidInputException ? 400 : error instanceof BatonException ? 503 : 500;
        return HttpReply.error(status, String.valueOf(error.getMessage()));
    }

    private static void send(HttpExchange exchange, HttpReply reply) {
        Headers headers = exchange.getResponseHeaders();
        headers.set("Content-Type", reply.type() + "; charset=utf-8");
        headers.set("Cache-Control", "no-store");
        headers.set("X-Content-Type-Options", "nosniff");
        headers.set(
                "Content-Security-Policy",
                "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src data:");
        reply.headers().forEach(headers::set);
        boolean headersOnly = exchange.getRequestMethod().equals("HEAD");
        byte[] body = headersOnly ? new byte[0] : reply.body().getBytes(UTF_8);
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
