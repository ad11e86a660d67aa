package dev.baton.integration.torture;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toMap;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.baton.integration.torture.Event.Problem;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;

/** One process's part of a history. Each event goes to the kernel at once, so a kill loses none. Thread-safe. */
final class Journal implements AutoCloseable {
    static final String ENDING = ".history";

    private static final ObjectMapper JSON = new ObjectMapper();
    private static final Map<String, Class<?>> TYPES =
            Arrays.stream(Event.class.getPermittedSubclasses()).collect(toMap(Class::getSimpleName, type -> type));

    private final String process;
    private final FileOutputStream file;

    Journal(Path directory, String process) throws IOException {
        this.process = process;
        this.file = new FileOutputStream(directory.resolve(process + ENDING).toFile(), true);
    }

    static String format(Event event) {
        return event.getClass().getSimpleName() + " " + JSON.valueToTree(event);
    }

    static Event parse(String line) {
        String[] typeAndFields = line.split(" ", 2);
        try {
            return (Event) JSON.readValue(typeAndFields[1], TYPES.get(typeAndFields[0]));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    void add(Event event) {
        try {
            file.write((format(event) + "\n").getBytes(UTF_8));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    void problem(String what) {
        add(new Problem(process, what));
    }

    @Override
    public void close() throws IOException {
        file.close();
    }
}
