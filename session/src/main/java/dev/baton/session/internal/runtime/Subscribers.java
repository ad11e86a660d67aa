package dev.baton.session.internal.runtime;

import dev.baton.session.Subscription;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;

/** Listeners in the order that they were added. One that leaves during a round is not called. */
public final class Subscribers<T> {
    private final Set<Entry> entries = new LinkedHashSet<>();

    public Subscription add(T listener) {
        Entry entry = new Entry(listener);
        entries.add(entry);
        return entry;
    }

    public void forEach(Consumer<T> action) {
        for (Entry entry : List.copyOf(entries)) {
            if (entries.contains(entry)) {
                action.accept(entry.listener);
            }
        }
    }

    public boolean isEmpty() {
        return entries.isEmpty();
    }

    private final class Entry implements Subscription {
        final T listener;

        Entry(T listener) {
            this.listener = listener;
        }

        @Override
        public void close() {
            entries.remove(this);
        }
    }
}
