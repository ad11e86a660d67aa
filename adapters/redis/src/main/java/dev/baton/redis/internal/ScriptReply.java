package dev.baton.redis.internal;

import java.nio.charset.StandardCharsets;
import java.util.List;

/** What a script returned: a flat list of numbers and strings. */
record ScriptReply(List<Object> values) {
    int size() {
        return values.size();
    }

    boolean isEmpty() {
        return values.isEmpty();
    }

    long number(int index) {
        return (Long) values.get(index);
    }

    String text(int index) {
        return new String(bytes(index), StandardCharsets.UTF_8);
    }

    byte[] bytes(int index) {
        return (byte[]) values.get(index);
    }
}
