package dev.baton.cli.process;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.OutputStream;
import java.lang.ProcessBuilder.Redirect;
import java.util.Collection;
import java.util.stream.Collectors;

/** A shell that stands by, and kills a command's processes if this JVM ends without dismissing it. Not thread-safe. */
final class StandbyKiller {
    /**
     * Each line of the shell's input lists the command's processes. When this JVM dies the input ends, and the shell
     * kills those of the last line. It then searches /proc for any that started since, by the mark in their environment.
     */
    private static final String SCRIPT = """
            trap '' HUP INT QUIT TERM USR1 USR2
            pids=
            while read -r line; do [ "$line" != dismissed ] || exit 0; pids=$line; done
            kill -s KILL $pids
            started() { read -r stat <"$1/stat" && set -- ${stat##*) } && tick=${20}; }
            started /proc/$$ && own=$tick || exit 0
            for round in 1 2 3; do
              for p in /proc/[0-9]*; do
                started $p && [ $tick -ge $own ] && grep -qF "$1" $p/environ && kill -s KILL ${p#/proc/}
              done
            done
            """;

    private final OutputStream input;
    private String lastLine = "";

    StandbyKiller(String mark) throws IOException {
        input = new ProcessBuilder("sh", "-c", SCRIPT, "baton-standby-killer", mark)
                .redirectOutput(Redirect.DISCARD)
                .redirectError(Redirect.DISCARD)
                .start()
                .getOutputStream();
    }

    void watch(Collection<ProcessHandle> processes) {
        tell(processes.stream().map(process -> Long.toString(process.pid())).collect(Collectors.joining(" ")));
    }

    void dismiss() {
        tell("dismissed");
    }

    private void tell(String line) {
        if (!line.equals(lastLine)) {
            lastLine = line;
            try {
                input.write((line + "\n").getBytes(UTF_8));
                input.flush();
            } catch (IOException gone) {
                // It was dismissed or killed. This process still watches over the command.
            }
        }
    }
}
