package dev.baton.cli.process;

import static java.util.Objects.requireNonNullElse;

import dev.baton.cli.common.Exit;
import dev.baton.cli.common.Failure;
import dev.baton.cli.common.Signals;
import dev.baton.cli.common.Terminal;
import dev.baton.session.internal.runtime.Text;
import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The program and the arguments that a user gave after {@code --}. */
public record UserCommand(List<String> words, boolean atKeyboard) {
    /** Refuses a program that cannot run, before a lock is waited for or an item's attempt is used up. */
    public static UserCommand checked(List<String> words) throws IOException, InterruptedException {
        String program = words.get(0);
        String searchPath = requireNonNullElse(System.getenv("PATH"), "/bin:/usr/bin");
        Stream<String> folders = program.contains("/") ? Stream.of("") : Arrays.stream(searchPath.split(":", -1));
        List<Path> files = folders.map(folder -> Path.of(folder, program))
                .filter(Files::isRegularFile)
                .toList();
        if (files.isEmpty()) {
            throw new Failure(
                    Exit.NOT_FOUND,
                    "There is no program " + Text.quote(program)
                            + ". Check its name and PATH; for a shell line, write -- sh -c '...'");
        }
        if (files.stream().noneMatch(Files::isExecutable)) {
            throw new Failure(Exit.CANNOT_RUN, Text.quote(program) + " is not executable. Run chmod +x on it");
        }
        return new UserCommand(List.copyOf(words), Terminal.isAt(0));
    }

    /** Starts it in this process's stead: with its standard streams, and its signals from now on. */
    public ProcessTree startInForeground(Map<String, String> variables) {
        // At a keyboard, Ctrl-C reaches the command directly. It is not sent again, because many programs take a second
        // one as "quit at once".
        return Signals.divertTo(
                () -> start(variables, Redirect.INHERIT),
                (tree, signal) -> tree.passOn(signal, atKeyboard && signal.equals("INT")));
    }

    /** Starts it with these bytes as its standard input. */
    public ProcessTree start(Map<String, String> variables, byte[] input) {
        ProcessTree tree = start(variables, Redirect.PIPE);
        tree.writeInput(input);
        return tree;
    }

    private ProcessTree start(Map<String, String> variables, Redirect input) {
        ProcessBuilder builder = new ProcessBuilder(words).inheritIO().redirectInput(input);
        builder.environment().putAll(variables);
        try {
            return new ProcessTree(builder);
        } catch (IOException e) {
            throw new Failure(Exit.CANNOT_RUN, String.valueOf(e.getMessage()))
                    .then("Check that it runs by itself: a script needs a good #! line, without a Windows line ending");
        }
    }
}
