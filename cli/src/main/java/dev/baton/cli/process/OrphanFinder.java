package dev.baton.cli.process;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Finds a command's descendants whose parents ended before they were seen, as after {@code (worker &)}. They are known
 * by a mark in the environment that they inherit, which only Linux shows.
 */
final class OrphanFinder {
    private static final String VARIABLE = "BATON_RUN_IDS";

    final String mark = UUID.randomUUID().toString();
    private final Set<ProcessHandle> older = ProcessHandle.allProcesses().collect(Collectors.toSet());

    /** The possible new parents of an orphan: process 1, or an ancestor of this process that is a subreaper. */
    private final Set<ProcessHandle> adopters = Stream.concat(
                    ProcessHandle.of(1).stream(),
                    Stream.iterate(
                            ProcessHandle.current(),
                            Objects::nonNull,
                            process -> process.parent().orElse(null)))
            .collect(Collectors.toSet());

    /** Marks the environment of a command that is yet to start. The marks of enclosing runs stay. */
    OrphanFinder(Map<String, String> environment) {
        environment.merge(VARIABLE, mark, (outer, own) -> outer + " " + own);
    }

    List<ProcessHandle> besides(Set<ProcessHandle> known) {
        return ProcessHandle.allProcesses()
                .filter(process -> !older.contains(process) && !known.contains(process))
                .filter(process -> process.parent().filter(adopters::contains).isPresent())
                .filter(this::isMarked)
                .toList();
    }

    private boolean isMarked(ProcessHandle process) {
        try {
            return Files.readString(Path.of("/proc/" + process.pid() + "/environ"), ISO_8859_1)
                    .contains(mark);
        } catch (IOException goneOrHidden) {
            return false;
        }
    }
}
