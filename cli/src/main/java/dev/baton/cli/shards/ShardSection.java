package dev.baton.cli.shards;

import dev.baton.cli.common.Durations;
import dev.baton.cli.common.StatusSection;
import dev.baton.cli.common.Table;
import dev.baton.cli.common.VisitedNode;
import dev.baton.session.internal.runtime.Text;
import dev.baton.shards.ShardGroup;
import dev.baton.shards.ShardMember;
import dev.baton.shards.ShardView;
import dev.baton.shards.internal.GroupNodes;
import java.util.List;
import java.util.StringJoiner;
import java.util.function.UnaryOperator;

/** The groups of shards in a status. */
public final class ShardSection extends StatusSection<ShardSection.Entry> {
    record Entry(String path, int count, List<Integer> unowned, List<MemberEntry> members) {
        static Entry of(String path, ShardView view) {
            return new Entry(
                    path,
                    view.count(),
                    view.unowned(),
                    view.members().stream().map(MemberEntry::of).toList());
        }
    }

    record MemberEntry(
            String label,
            String data,
            String state,
            List<Integer> shards,
            List<Integer> declined,
            long ageMillis,
            String session) {
        static MemberEntry of(ShardMember member) {
            return new MemberEntry(
                    member.id(),
                    member.data(),
                    Text.tag(member.state()),
                    member.shards(),
                    member.declined(),
                    Durations.millisSince(member.joinedAt()),
                    hex(member.sessionId()));
        }
    }

    public ShardSection() {
        super("shards");
    }

    @Override
    public boolean isMarkedBy(byte[] data) {
        return GroupNodes.ROOT.matches(data);
    }

    @Override
    public boolean visit(VisitedNode node) throws InterruptedException {
        if (!isMarkedBy(node.content().data())) {
            return false;
        }
        ShardGroup.read(node.session(), node.path(), node.timeLeft())
                .ifPresent(view -> add(Entry.of(node.path(), view), Entry::path));
        return true;
    }

    @Override
    public Table table() {
        return table(entries, Table::brief);
    }

    /** {@code fit} may shorten a list of shards. */
    static Table table(List<Entry> groups, UnaryOperator<String> fit) {
        Table table = new Table("Shards", "Path", "State", "Who", "Data", "Count", "Shards", "Declines", "Age");
        for (Entry group : groups) {
            for (MemberEntry member : group.members()) {
                table.add(
                        group.path(),
                        member.state(),
                        Table.brief(member.label()),
                        Table.brief(member.data()),
                        member.shards().size() + " of " + group.count(),
                        fit.apply(ranges(member.shards())),
                        fit.apply(ranges(member.declined())),
                        Durations.age(member.ageMillis()));
            }
            if (!group.unowned().isEmpty()) {
                String share = group.unowned().size() + " of " + group.count();
                table.add(group.path(), "no owner", "", "", share, fit.apply(ranges(group.unowned())), "", "");
            }
        }
        return table;
    }

    /** Such as "0-3,7". */
    private static String ranges(List<Integer> sorted) {
        StringJoiner text = new StringJoiner(",");
        int first = 0;
        for (int last = 0; last < sorted.size(); last++) {
            if (last + 1 == sorted.size() || sorted.get(last + 1) > sorted.get(last) + 1) {
                text.add(sorted.get(first) + (first == last ? "" : "-" + sorted.get(last)));
                first = last + 1;
            }
        }
        return text.toString();
    }
}
