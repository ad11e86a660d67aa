package dev.baton.cli.locks;

import dev.baton.cli.process.RunUnderGrantCommand;
import dev.baton.locks.FairLock;
import dev.baton.locks.FairReadWriteLock;
import dev.baton.locks.Hold;
import dev.baton.locks.KeyedLocks;
import dev.baton.session.SessionManager;
import dev.baton.session.internal.runtime.Text;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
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
            "  baton lock /locks/orders --key 'order 17' -- ./ship.sh 17",
            RunUnderGrantCommand.EXIT_CODES
        })
public final class LockCommand extends RunUnderGrantCommand {
    @Option(
            names = {"-s", "--shared"},
            description = "Share the lock with other --shared holders.")
    boolean shared;

    @Option(
            names = "--key",
            paramLabel = "KEY",
            description = "Lock this key under PATH. It is any text, taken exactly as given.")
    @Nullable
    String key;

    @Option(
            names = "--keep-parents",
            description = "Leave the lock's node to the server, where Curator or kazoo share it.")
    boolean keepParents;

    @Override
    protected String noun() {
        return key == null ? "lock" : "lock on the key " + Text.quote(key);
    }

    private FairLock lockOn(SessionManager session) {
        if (key == null) {
            return shared ? FairReadWriteLock.of(session, path).readLock() : FairLock.of(session, path);
        }
        KeyedLocks locks = KeyedLocks.of(session, path);
        return shared ? locks.readWriteForKey(key).readLock() : locks.forKey(key);
    }

    @Override
    protected Held acquire(SessionManager session, Duration patience) throws InterruptedException {
        FairLock lock = keepParents ? lockOn(session).keepParents() : lockOn(session);
        Hold hold = patience.isZero()
                ? lock.tryAcquire().orElseThrow(() -> busy("The " + noun() + " at " + path + " is taken"))
                : lock.acquire(patience);
        return new Held(hold, hold::close);
    }
}
