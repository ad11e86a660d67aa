package dev.baton.cli.queues;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.baton.cli.common.Confirmation;
import dev.baton.cli.common.Durations;
import dev.baton.cli.common.Exit;
import dev.baton.cli.common.Failure;
import dev.baton.cli.common.Table;
import dev.baton.cli.common.Terminal;
import dev.baton.queues.DeadLetter;
import dev.baton.queues.DeadLetters;
import dev.baton.queues.WorkQueue;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "dead",
        description = "List, requeue or purge dead letters.",
        subcommands = {
            DeadLettersCommand.Listing.class,
            DeadLettersCommand.Requeue.class,
            DeadLettersCommand.Purge.class
        },
        footer = {"%nExamples:", "  baton queue dead list /queues/mail", "  baton queue dead requeue /queues/mail --all"
        })
final class DeadLettersCommand {
    /** The item is its text, which is lossy unless it is UTF-8; the Base64 form is exact. */
    record Letter(
            String id,
            @Nullable String key,
            int priority,
            Map<String, String> headers,
            String item,
            String itemBase64,
            int attempts,
            String lastError,
            String enqueuedAt,
            String diedAt) {
        static Letter of(DeadLetter letter) {
            return new Letter(
                    letter.id(),
                    letter.key().orElse(null),
                    letter.priority(),
                    letter.headers(),
                    new String(letter.bytes(), UTF_8),
                    Base64.getEncoder().encodeToString(letter.bytes()),
                    letter.attempts(),
                    letter.lastError(),
                    letter.enqueuedAt().toString(),
                    letter.diedAt().toString());
        }
    }

    @Command(
            name = "list",
            description = "Show the oldest dead letters, with their last errors.",
            footer = {"%nExample:", "  baton queue dead list /queues/mail --limit 10 --json"})
    static final class Listing extends ExistingQueueCommand {
        @Option(
                names = {"-n", "--limit"},
                paramLabel = "N",
                description = "The most to show. Default: 100.")
        int limit = 100;

        @Override
        void run(WorkQueue<byte[]> queue, Duration timeout) throws InterruptedException {
            List<DeadLetter> letters = queue.deadLetters().list(limit, timeout);
            Table table = new Table("Dead letters", "Id", "Age", "Attempts", "Item", "Last error");
            for (DeadLetter letter : letters) {
                String age = Durations.age(Durations.millisSince(letter.diedAt()));
                String item = Table.brief(new String(letter.bytes(), UTF_8));
                String error = letter.lastError().lines().findFirst().orElse("");
                table.add(letter.id(), age, letter.attempts(), item, error);
            }
            format.print(
                    letters.stream().map(Letter::of).toList(),
                    () -> letters.isEmpty() ? List.of("No dead letters in " + path) : table.lines());
            long total = letters.size() < limit ? 0 : queue.stats(timeout).dead();
            if (total > limit) {
                Terminal.warn("These are the oldest " + limit + " of " + total + ". Raise --limit for more");
            }
        }
    }

    /** Does one thing to some letters, or to all. */
    abstract static class Disposal extends ExistingQueueCommand {
        @Parameters(index = "1..*", paramLabel = "ID", description = "The letters, as 'list' shows them.")
        List<String> ids = new ArrayList<>();

        @Option(names = "--all", description = "All letters.")
        boolean all;

        private final String pastTense;
        private final OfOne ofOne;
        private final OfAll ofAll;

        interface OfOne {
            boolean dispose(DeadLetters letters, String id, Duration timeout) throws InterruptedException;
        }

        interface OfAll {
            long dispose(DeadLetters letters, Duration timeout) throws InterruptedException;
        }

        Disposal(String pastTense, OfOne ofOne, OfAll ofAll) {
            this.pastTense = pastTense;
            this.ofOne = ofOne;
            this.ofAll = ofAll;
        }

        @Override
        void check() {
            if (all != ids.isEmpty()) {
                throw Failure.usage("Name either ids or --all. 'baton queue dead list " + path + "' shows the ids");
            }
        }

        @Override
        final void run(WorkQueue<byte[]> queue, Duration timeout) throws InterruptedException {
            List<String> named = ids.stream().map(String::strip).distinct().toList();
            List<String> missing = new ArrayList<>();
            for (String id : named) {
                if (!ofOne.dispose(queue.deadLetters(), id, timeout)) {
                    missing.add(id);
                }
            }
            long done = all ? ofAll.dispose(queue.deadLetters(), timeout) : named.size() - missing.size();
            format.print(
                    Map.of(pastTense.toLowerCase(Locale.ROOT), done),
                    () -> List.of(pastTense + " " + Terminal.count(done, "dead letter")));
            if (!missing.isEmpty()) {
                throw new Failure(Exit.FAILED, "There is no dead letter " + String.join(", ", missing))
                        .then("'baton queue dead list " + path + "' shows the ids");
            }
        }
    }

    @Command(
            name = "requeue",
            description = "Move dead letters to the back of the queue, with fresh attempts.",
            footer = {"%nExample:", "  baton queue dead requeue /queues/mail --all"})
    static final class Requeue extends Disposal {
        Requeue() {
            super("Requeued", DeadLetters::requeue, DeadLetters::requeueAll);
        }
    }

    @Command(
            name = "purge",
            description = "Delete dead letters for good.",
            footer = {"%nExample:", "  baton queue dead purge /queues/mail --all --yes"})
    static final class Purge extends Disposal {
        @Mixin
        Confirmation confirmation = new Confirmation();

        Purge() {
            super("Purged", DeadLetters::purge, DeadLetters::purgeAll);
        }

        @Override
        void check() {
            super.check();
            String which = all ? "every dead letter" : Terminal.count(ids.size(), "dead letter");
            confirmation.require("delete " + which + " of " + path + " for good");
        }
    }
}
