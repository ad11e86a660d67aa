package dev.baton.integration.torture;

import dev.baton.integration.torture.Client.Order;
import dev.baton.testkit.ChildJvm;
import dev.baton.testkit.Link;
import dev.baton.testkit.internal.WallClock;
import java.util.ArrayList;
import java.util.List;

/** A {@link Client} seen from outside, with the link through which it reaches the servers, and its wall clock. */
record ClientProcess(String name, ChildJvm jvm, Link link, WallClock clock) implements AutoCloseable {
    void send(Order order) {
        jvm.writeLine(order.name());
    }

    /** Waits for the answer to the oldest order that has had none. */
    List<Event> answer(Order order) throws Exception {
        List<Event> events = new ArrayList<>();
        Patience.await(name + " to carry out " + order, () -> {
            if (!jvm.isAlive()) {
                throw new IllegalStateException(name + " ended by itself");
            }
            List<String> lines = jvm.drainLines();
            lines.stream()
                    .filter(line -> !line.equals(Client.DONE))
                    .map(Journal::parse)
                    .forEach(events::add);
            return lines.contains(Client.DONE);
        });
        return events;
    }

    @Override
    public void close() {
        jvm.close();
        link.close();
    }
}
