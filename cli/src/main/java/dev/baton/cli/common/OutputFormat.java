package dev.baton.cli.common;

import java.util.List;
import java.util.function.Supplier;
import picocli.CommandLine.Option;

/** The choice between output for people and for scripts. */
public final class OutputFormat {
    @Option(names = "--json", description = "Print JSON, for scripts.")
    public boolean json;

    public void print(Object forScripts, Supplier<List<String>> forPeople) {
        if (json) {
            Terminal.say(JsonOutput.of(forScripts));
        } else {
            forPeople.get().forEach(Terminal::say);
        }
    }
}
