package dev.baton.cli.process;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNullElse;

import dev.baton.cli.common.Exit;
import dev.baton.cli.common.Failure;
import dev.baton.cli.common.Signals;
import dev.baton.cli.common.StandardStreams;
import dev.baton.session.internal.runtime.Text;
import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.lang.ProcessBuilder.Redirect;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The program and the arguments that a user gave after {@code --}. */
public record UserCommand(List<String> words) {
    private static final Pattern INTERPRETER = Pattern.compile("#![ \\t]*([!-~]+\\r?)[ \\t\\n]");

    /** Refuses a program that cannot run, before a lock is waited for or an item's attempt is used up. */
    public static UserCommand checked(List<String> words) {
        checkProgram(words.get(0));
        return new UserCommand(List.copyOf(words));
    }

    /** Starts it in this process's stead: with its standard streams, and its signals from now on. */
    public ProcessTree startInForeground(Map<String, String> variables) {
        Redirect input = StandardStreams.inputWasClosed() ? Redirect.from(new File("/dev/null")) : Redirect.INHERIT;
        return Signals.divertTo(() -> start(variables, input), ProcessTree::passOn);
    }

    /** Starts it with these bytes as its standard input. */
    public ProcessTree start(Map<String, String> variables, byte[] input) {
        ProcessTree tree = start(variables, Redirect.PIPE);
        tree.writeInput(input);
        return tree;
    }

    private ProcessTree start(Map<String, String> variables, Redirect input) {
        // It may have been replaced since the first check, as by a deployment.
        checkProgram(words.get(0));
        try {
            return new ProcessTree(Surroundings.prepare(words, variables).redirectInput(input));
        } catch (IOException e) {
            throw new Failure(Exit.CANNOT_RUN, String.valueOf(e.getMessage())).then("Check that it runs by itself");
        }
    }

    /** Uses {@link File}, since a {@code Path} refuses a folder's name that the locale cannot encode. */
    private static void checkProgram(String program) {
        String searchPath = requireNonNullElse(System.getenv("PATH"), "/bin:/usr/bin");
        Stream<String> folders = program.contains("/") ? Stream.of("") : Arrays.stream(searchPath.split(":", -1));
        List<File> files = folders.map(folder -> folder.isEmpty() ? new File(program) : new File(folder, program))
                .filter(File::isFile)
                .toList();
        if (files.isEmpty()) {
            throw new Failure(
                    Exit.NOT_FOUND,
                    "There is no program " + Text.quote(program)
                            + ". Check its name and PATH; for a shell line, write -- sh -c '...'");
        }
        checkInterpreter(files.stream()
                .filter(File::canExecute)
                .findFirst()
                .orElseThrow(() ->
                        new Failure(Exit.CANNOT_RUN, Text.quote(program) + " is not executable. Run chmod +x on it")));
    }

    private static void checkInterpreter(File program) {
        try (InputStream content = new FileInputStream(program)) {
            Matcher line = INTERPRETER.matcher(new String(content.readNBytes(256), ISO_8859_1));
            if (line.lookingAt() && !new File(line.group(1)).canExecute()) {
                throw new Failure(
                        Exit.CANNOT_RUN,
                        program + " asks for the interpreter " + Text.quote(line.group(1)) + ", which cannot be run."
                                + " A script needs a good #! line, without a Windows line ending");
            }
        } catch (IOException unreadable) {
            // A binary may be run without being read.
        }
    }
}
