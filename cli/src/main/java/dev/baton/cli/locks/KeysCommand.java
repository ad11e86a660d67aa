package dev.baton.cli.locks;

import dev.baton.cli.common.Connection;
import dev.baton.cli.common.Exit;
import dev.baton.cli.common.NodePath;
import dev.baton.cli.common.OutputFormat;
import dev.baton.cli.common.Table;
import dev.baton.locks.internal.KeyNodes;
import dev.baton.session.SessionManager;
import dev.baton.session.internal.client.BlockingClient;
import dev.baton.session.internal.client.Core;
import dev.baton.session.internal.runtime.Deadline;
import dev.baton.session.internal.runtime.Text;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
        name = "keys",
        description = {
            "List the keys under a base that are locked or waited for.",
            "'baton status' shows who holds and who waits. The table cuts long keys short, and the JSON does not."
        },
        footer = {"%nExamples:", "  baton keys /locks/orders", "  baton keys /locks/orders --json"})
public final class KeysCommand implements Callable<Integer> {
    @Parameters(paramLabel = "PATH", converter = NodePath.class, description = "The base of the keyed locks.")
    String base = "";

    @Mixin
    OutputFormat format = new OutputFormat();

    @Mixin
    Connection connection = new Connection();

    @Override
    public Integer call() throws InterruptedException {
        try (SessionManager session = connection.open()) {
            BlockingClient client = new BlockingClient(Core.of(session), Deadline.after(connection.requestTimeout));
            List<KeyNodes.InUse> keys = KeyNodes.inUse(client.synced(), base);
            format.print(keys, () -> lines(keys));
        }
        return Exit.OK;
    }

    private List<String> lines(List<KeyNodes.InUse> keys) {
        if (keys.isEmpty()) {
            return List.of("No key under " + base + " is locked.");
        }
        Table table = new Table("Keys", "Key", "Contenders");
        // In quotes, since spaces around a key count.
        keys.forEach(each -> table.add(Text.quote(each.key()), each.contenders()));
        return table.lines();
    }
}
