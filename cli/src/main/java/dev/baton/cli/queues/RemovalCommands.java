package dev.baton.cli.queues;

import dev.baton.cli.common.Confirmation;
import dev.baton.cli.common.Exit;
import dev.baton.cli.common.Failure;
import dev.baton.cli.common.Terminal;
import dev.baton.queues.WorkQueue;
import dev.baton.session.IncompatibleException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** The commands that delete items, or the whole queue. */
final class RemovalCommands {
    private RemovalCommands() {}

    /** Deletes the items that are named, and fails if any could not be. */
    abstract static class ById extends ExistingQueueCommand {
        @Parameters(
                index = "1..*",
                arity = "1..*",
                paramLabel = "ID",
                description = "The items, as 'peek' or 'put --print-ids' shows them.")
        List<String> ids = new ArrayList<>();

        private final String pastTense;
        private final String whyNot;

        ById(String pastTense, String whyNot) {
            this.pastTense = pastTense;
            this.whyNot = whyNot;
        }

        abstract boolean delete(WorkQueue<byte[]> queue, String id, Duration timeout) throws InterruptedException;

        @Override
        void run(WorkQueue<byte[]> queue, Duration timeout) throws InterruptedException {
            queue.settings(timeout);
            List<String> named = ids.stream()
                    .map(id -> id.strip().toLowerCase(Locale.ROOT))
                    .distinct()
                    .toList();
            List<String> left = new ArrayList<>();
            for (String id : named) {
                if (!delete(queue, id, timeout)) {
                    left.add(id);
                }
            }
            int done = named.size() - left.size();
            format.print(
                    Map.of(pastTense.toLowerCase(Locale.ROOT), done),
                    () -> List.of(pastTense + " " + Terminal.count(done, "item")));
            if (!left.isEmpty()) {
                throw new Failure(Exit.FAILED, whyNot + ": " + String.join(", ", left))
                        .then("'baton queue peek' shows the items");
            }
        }
    }

    @Command(
            name = "cancel",
            description = "Delete items that are still waiting out the delay that they were put with.",
            footer = {"%nExample:", "  baton queue cancel /queues/mail 1a6c3f2b8e04d1c09b7a55e1"})
    static final class Cancel extends ById {
        Cancel() {
            super("Cancelled", "Not in its first delay, so it may run or have run");
        }

        @Override
        boolean delete(WorkQueue<byte[]> queue, String id, Duration timeout) throws InterruptedException {
            return queue.cancel(id, timeout);
        }
    }

    @Command(
            name = "remove",
            description = "Delete ready or delayed items by their ids.",
            footer = {"%nExample:", "  baton queue remove /queues/mail 1a6c3f2b8e04d1c09b7a55e1 --yes"})
    static final class Remove extends ById {
        Remove() {
            super("Removed", "In flight, or not in the queue");
        }

        @Mixin
        Confirmation confirmation = new Confirmation();

        @Override
        void check() {
            confirmation.require("delete " + Terminal.count(ids.size(), "item") + " of " + path + " for good");
        }

        @Override
        boolean delete(WorkQueue<byte[]> queue, String id, Duration timeout) throws InterruptedException {
            return queue.control().remove(id, timeout);
        }
    }

    @Command(
            name = "purge",
            description = "Delete every ready or delayed item. Items in flight and dead letters stay.",
            footer = {"%nExample:", "  baton queue purge /queues/mail --yes"})
    static final class Purge extends ExistingQueueCommand {
        @Mixin
        Confirmation confirmation = new Confirmation();

        @Override
        void check() {
            confirmation.require("delete every ready or delayed item of " + path + " for good");
        }

        @Override
        void run(WorkQueue<byte[]> queue, Duration timeout) throws InterruptedException {
            long purged = queue.control().purge(timeout);
            format.print(Map.of("purged", purged), () -> List.of("Purged " + Terminal.count(purged, "item")));
        }
    }

    @Command(
            name = "delete",
            description = "Delete a queue with all that it holds. Its consumers stop.",
            footer = {"%nExample:", "  baton queue delete /queues/mail --yes"})
    static final class Delete extends ExistingQueueCommand {
        @Mixin
        Confirmation confirmation = new Confirmation();

        @Override
        void check() {
            confirmation.require("delete " + path + " with its items and dead letters for good");
        }

        @Override
        void run(WorkQueue<byte[]> queue, Duration timeout) throws InterruptedException {
            try {
                queue.settings(timeout);
            } catch (IncompatibleException halfDeleted) {
                // An earlier deletion may have been cut short. If the path holds something else, deleting refuses too.
            }
            queue.control().delete(timeout);
            format.print(Map.of("deleted", true), () -> List.of("Deleted " + path));
        }
    }
}
