package dev.baton.cli.process;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Starts a command as a shell would have, making up for what the JVM changes on the way. */
final class Surroundings {
    private static final Pattern DESCRIPTOR = Pattern.compile("(?s)(.*=|)/(?:dev|proc/self)/fd/([3-9]|[1-9]\\d+)");
    private static final List<String> UNBLOCK_QUIT = List.of("env", "--default-signal=QUIT", "--");

    /** Before Java 20, a child process starts with SIGQUIT blocked. GNU's {@code env} can undo that. */
    private static final boolean UNBLOCKS_QUIT = Runtime.version().feature() < 20 && works(UNBLOCK_QUIT);

    private static final boolean WRITES_UTF_8 =
            Charset.defaultCharset().equals(UTF_8) && "UTF-8".equals(System.getProperty("native.encoding"));

    private Surroundings() {}

    static ProcessBuilder prepare(List<String> words, Map<String, String> variables) {
        List<String> line = new ArrayList<>();
        StringBuilder assignments = new StringBuilder();
        ProcessBuilder builder = new ProcessBuilder(line).inheritIO();
        variables.forEach((name, value) -> {
            if (value.indexOf('\0') >= 0) {
                throw new IllegalArgumentException(name + " would hold a NUL character, which no variable can");
            } else if (WRITES_UTF_8 || value.chars().allMatch(c -> c < 0x80)) {
                builder.environment().put(name, value);
            } else {
                assignments.append(assignment(name, value));
            }
        });
        if (!assignments.isEmpty()) {
            line.addAll(List.of("sh", "-c", assignments + "exec \"$@\"", "sh"));
        }
        // env would take a name with an equals sign for a variable.
        if (UNBLOCKS_QUIT && !words.get(0).contains("=")) {
            line.addAll(UNBLOCK_QUIT);
        }
        words.forEach(word -> line.add(withReachablePipe(word)));
        return builder.command(line);
    }

    /**
     * Has the shell set a variable to a text's UTF-8 bytes. With no locale, as under cron, the JVM would write a question
     * mark for each character beyond ASCII. The dot keeps the shell from dropping line ends.
     */
    private static String assignment(String name, String value) {
        StringBuilder octal = new StringBuilder();
        for (byte next : value.getBytes(UTF_8)) {
            octal.append("\\").append(Integer.toOctalString(next & 0xff));
        }
        return "%1$s=$(printf '%2$s.'); export %1$s=\"${%1$s%%.}\"; ".formatted(name, octal);
    }

    /**
     * A shell passes {@code <(...)} as the name of a pipe's descriptor, which the JVM closes in its children. On Linux they
     * can still open this process's.
     */
    private static String withReachablePipe(String word) {
        Matcher named = DESCRIPTOR.matcher(word);
        if (!named.matches()) {
            return word;
        }
        Path own = Path.of("/proc/" + ProcessHandle.current().pid() + "/fd/" + named.group(2));
        try {
            return Files.readSymbolicLink(own).toString().startsWith("pipe:") ? named.group(1) + own : word;
        } catch (IOException notOurs) {
            return word;
        }
    }

    private static boolean works(List<String> command) {
        try {
            ProcessBuilder probe = new ProcessBuilder(command).redirectError(Redirect.DISCARD);
            return probe.redirectOutput(Redirect.DISCARD)
                            .start()
                            .onExit()
                            .join()
                            .exitValue()
                    == 0;
        } catch (IOException e) {
            return false;
        }
    }
}
