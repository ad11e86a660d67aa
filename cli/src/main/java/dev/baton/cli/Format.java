package dev.baton.cli;

import java.util.List;
import java.util.function.Supplier;
import picocli.CommandLine.Option;

/** The choice between output for people and for scripts. */
final class Format {
    @Option(names = "--json", description = "Print JSON, for scripts.")
    boolean json;

    void print(Object forScripts, Supplier<List<String>> forPeople) {
        if (json) {
            Terminal.sayJson(forScripts);
        } else {
            forPeople.get().forEach(Terminal::say);
        }
    }
}
