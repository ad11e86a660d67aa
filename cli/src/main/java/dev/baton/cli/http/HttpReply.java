package dev.baton.cli.http;

import dev.baton.cli.common.JsonOutput;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/** An HTTP response. */
record HttpReply(int status, String type, String body, Map<String, String> headers) {
    static HttpReply of(int status, String type, String body) {
        return new HttpReply(status, type, body, Map.of());
    }

    static HttpReply json(int status, String body) {
        return of(status, "application/json", body);
    }

    static HttpReply error(int status, String reason) {
        return json(status, JsonOutput.of(Map.of("error", reason)));
    }

    HttpReply with(String header, String value) {
        Map<String, String> more = new HashMap<>(headers);
        more.put(header, value);
        return new HttpReply(status, type, body, more);
    }

    CompletableFuture<HttpReply> now() {
        return CompletableFuture.completedFuture(this);
    }
}
