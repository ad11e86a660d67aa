package dev.baton.cli.locks;

import dev.baton.cli.common.EndHoldCommand;
import dev.baton.cli.common.Exit;
import dev.baton.cli.common.Failure;
import dev.baton.locks.FairLock;
import dev.baton.locks.FairSemaphore;
import dev.baton.locks.KeyedLocks;
import dev.baton.session.Participant;
import dev.baton.session.SessionManager;
import java.util.List;
import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "unlock",
        description = {
            "Ask one holder of a lock, a key, permits or a turn to give way.",
            "Its grant ends, and its successor waits until it has closed its hold."
        },
        footer = {
            "%nExamples:",
            "  baton unlock /locks/backup --token 4711 --yes",
            "  baton unlock /locks/orders --key 'order 17' --token 4712 --force --yes",
            EndHoldCommand.EXIT_CODES
        })
public final class UnlockCommand extends EndHoldCommand {
    @Option(
            names = "--token",
            required = true,
            paramLabel = "N",
            description = "The holder's token, as 'baton status' shows it.")
    long token;

    @Option(names = "--key", paramLabel = "KEY", description = "The key, if PATH is the base of keyed locks.")
    @Nullable
    String key;

    @Override
    protected Target find(SessionManager session) throws InterruptedException {
        OptionalInt limit =
                key == null ? FairSemaphore.limitAt(session, path, connection.requestTimeout) : OptionalInt.empty();
        if (limit.isPresent()) {
            FairSemaphore semaphore = FairSemaphore.of(session, path, limit.getAsInt());
            String label = labelAmong(semaphore.participants(connection.requestTimeout));
            return new Target("holder", label, token, semaphore::askToRelease, semaphore::forceRelease);
        }
        // Locks of every kind and turns stand in the same line, so a mutex's view of it serves for all.
        FairLock lock = key == null
                ? FairLock.of(session, path)
                : KeyedLocks.of(session, path).forKey(key);
        String label = labelAmong(lock.participants(connection.requestTimeout));
        return new Target("holder", label, token, lock::askToRelease, lock::forceRelease);
    }

    private String labelAmong(List<Participant> participants) {
        String advice = "Nothing was done; 'baton status " + path + "' shows the holders";
        Participant named = participants.stream()
                .filter(each -> each.token() == token)
                .findAny()
                .orElseThrow(() ->
                        new Failure(Exit.FAILED, "No holder of " + path + " has the token " + token).then(advice));
        if (!named.isHolder()) {
            throw new Failure(Exit.FAILED, "The token " + token + " is a waiter's").then(advice);
        }
        return named.label();
    }
}
