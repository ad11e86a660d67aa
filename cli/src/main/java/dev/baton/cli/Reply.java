package dev.baton.cli;

import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/** An HTTP response. */
record Reply(int status, String type, String body, Map<String, String> headers) {
    static Reply of(int status, String type, String body) {
        return new Reply(status, type, body, Map.of());
    }

    static Reply json(int status, String body) {
        return of(status, "application/json", body);
    }

    static Reply error(int status, String reason) {
        return json(status, Json.of(Map.of("error", reason)));
    }

    Reply with(String header, String value) {
        Map<String, String> more = new HashMap<>(headers);
        more.put(header, value);
        return new Reply(status, type, body, more);
    }

    CompletableFuture<Reply> now() {
        return CompletableFuture.completedFuture(this);
    }
}
