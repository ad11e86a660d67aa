package dev.baton.cli.shards;

import dev.baton.cli.common.Connection;
import dev.baton.cli.common.Exit;
import dev.baton.cli.common.Failure;
import dev.baton.cli.common.NodePath;
import dev.baton.cli.common.OutputFormat;
import dev.baton.cli.common.Table;
import dev.baton.session.SessionManager;
import dev.baton.shards.ShardGroup;
import dev.baton.shards.ShardView;
import dev.baton.shards.internal.GroupNodes;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "shards",
        description = "Share numbered work among processes, and see who owns what.",
        subcommands = {ShardsWorkCommand.class, ShardsCommand.Show.class},
        footer = {
            "%nExamples:",
            "  baton shards work /shards/feeds --count 32 -- sh -c 'exec ./poll \"$BATON_SHARD\"'",
            "  baton shards show /shards/feeds"
        })
public final class ShardsCommand {
    @Command(
            name = "show",
            description = "Show who owns which shards.",
            footer = {
                "%nExamples:",
                "  baton shards show /shards/feeds",
                "  baton shards show /shards/feeds --key tenant-7 --json"
            })
    static final class Show implements Callable<Integer> {
        /** The owner's fields are null while the shard has none. */
        record KeyEntry(
                String key,
                int shard,
                @Nullable String label,
                @Nullable String data,
                @Nullable Long token) {}

        @Parameters(paramLabel = "PATH", converter = NodePath.class, description = "The group's path.")
        String path = "";

        @Option(names = "--key", paramLabel = "KEY", description = "Show only this key's shard and its owner.")
        @Nullable
        String key;

        @Mixin
        OutputFormat format = new OutputFormat();

        @Mixin
        Connection connection = new Connection();

        @Override
        public Integer call() throws InterruptedException {
            try (SessionManager session = connection.open()) {
                ShardView view = ShardGroup.read(session, path, connection.requestTimeout)
                        .orElseThrow(() -> new Failure(Exit.BAD_DATA, "There is no group of shards at " + path)
                                .then("'baton status' lists those that there are"));
                if (key == null) {
                    ShardSection.Entry group = ShardSection.Entry.of(path, view);
                    format.print(
                            group,
                            () -> ShardSection.table(List.of(group), text -> text)
                                    .lines());
                } else {
                    showKey(view, key);
                }
            }
            return Exit.OK;
        }

        private void showKey(ShardView view, String key) {
            int shard = GroupNodes.indexFor(key, view.count());
            KeyEntry entry = view.ownerOf(shard)
                    .map(owner -> new KeyEntry(
                            key,
                            shard,
                            owner.id(),
                            owner.data(),
                            view.tokenOf(shard).orElseThrow()))
                    .orElse(new KeyEntry(key, shard, null, null, null));
            Table table = new Table("Key", "Key", "Shard", "Who", "Data", "Token");
            table.add(
                    key,
                    shard,
                    Objects.toString(entry.label(), "no owner"),
                    Objects.toString(entry.data(), ""),
                    Objects.toString(entry.token(), ""));
            format.print(entry, table::lines);
        }
    }
}
