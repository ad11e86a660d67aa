package dev.baton.benchmarks;

import java.time.Duration;
import java.util.Locale;
import picocli.CommandLine.TypeConversionException;

/** What lies between the clients and the servers: nothing, or a proxy that adds to each round trip. */
record Network(Duration added) {
    static final Network LOOPBACK = new Network(Duration.ZERO);
    static final Network PLUS_2_MS = new Network(Duration.ofMillis(2));

    static Network parse(String text) {
        String name = text.replace(" ", "").toLowerCase(Locale.ROOT);
        if (name.equals("loopback")) {
            return LOOPBACK;
        }
        if (!name.matches("\\+?\\d{1,3}ms")) {
            throw new TypeConversionException("'" + text + "' is neither loopback nor a delay such as +2ms");
        }
        return new Network(Duration.ofMillis(Long.parseLong(name.replace("ms", ""))));
    }

    boolean isDirect() {
        return added.isZero();
    }

    @Override
    public String toString() {
        return isDirect() ? "loopback" : "+" + added.toMillis() + " ms";
    }
}
