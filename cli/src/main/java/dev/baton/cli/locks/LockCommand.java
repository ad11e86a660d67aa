package dev.baton.cli.locks;

import dev.baton.cli.process.RunUnderGrantCommand;
import dev.baton.locks.FairLock;
import dev.baton.locks.FairReadWriteLock;
import dev.baton.locks.Hold;
import dev.baton.session.SessionManager;
import java.time.Duration;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "lock",
        customSynopsis = "baton lock PATH [OPTIONS] -- COMMAND...",
        description = {
            "Run a command while holding a fair lock.",
            "Like flock, across machines. The command and its children are stopped before the lock can lapse."
        },
        footer = {
            "%nExamples:",
            "  baton lock /locks/backup --timeout 30s -- ./backup.sh",
            "  baton lock /locks/backup --shared -- sh -c 'echo $BATON_TOKEN'",
            RunUnderGrantCommand.EXIT_CODES
        })
public final class LockCommand extends RunUnderGrantCommand {
    @Option(
            names = {"-s", "--shared"},
            description = "Share the lock with other --shared holders.")
    boolean shared;

    @Override
    protected String noun() {
        return "lock";
    }

    @Override
    protected Held acquire(SessionManager session, Duration patience) throws InterruptedException {
        FairLock lock = shared ? FairReadWriteLock.of(session, path).readLock() : FairLock.of(session, path);
        Hold hold = patience.isZero()
                ? lock.tryAcquire().orElseThrow(() -> busy("The lock at " + path + " is taken"))
                : lock.acquire(patience);
        return new Held(hold, hold::close);
    }
}
