package dev.baton.cli.common;

import dev.baton.session.Participant;
import dev.baton.session.internal.client.BlockingClient;
import dev.baton.session.internal.client.Core;
import dev.baton.session.internal.line.ContenderName;
import dev.baton.session.internal.line.LineListing;
import dev.baton.session.internal.line.Role;
import dev.baton.session.internal.runtime.Text;
import dev.baton.session.internal.wire.Paths;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The status of a recipe whose users wait in a line: who holds, and who waits. */
public abstract class LineSection extends StatusSection<LineSection.Entry> {
    private static final int MOST_LISTED = 100;
    private static final int WAITERS_SHOWN = 10;

    /**
     * Only the first waiters are listed, and {@code waiting} counts them all.
     *
     * @param key the text of a lock's key, if its path shows it only escaped or hashed
     */
    public record Entry(
            String path,
            @Nullable String key,
            String kind,
            @Nullable Integer permits,
            List<Member> holders,
            List<Member> waiters,
            int waiting,
            @Nullable Long oldestWaiterMillis) {}

    /**
     * One holder or waiter.
     *
     * @param ageMillis since it joined the line
     * @param heldMillis since it got its grant, if that is known
     * @param request whether an operator has asked it to release, and whether it has answered
     */
    public record Member(
            String label,
            long token,
            boolean shared,
            long ageMillis,
            @Nullable Long heldMillis,
            String request,
            String session) {
        static Member of(Participant who) {
            return new Member(
                    who.label(),
                    who.token(),
                    who.isShared(),
                    Durations.millisSince(who.joinedAt()),
                    who.heldSince().map(Durations::millisSince).orElse(null),
                    Text.tag(((LineListing.Entry) who).request()),
                    hex(who.sessionId()));
        }

        String holdersState() {
            return switch (request) {
                case "asked" -> "holding, asked to release";
                case "answered" -> "ended, not closed";
                default -> "holding";
            };
        }

        String held() {
            return heldMillis != null ? Durations.age(heldMillis) : "up to " + Durations.age(ageMillis);
        }
    }

    private final String title;

    protected LineSection(String jsonField, String title) {
        super(jsonField);
        this.title = title;
    }

    /** What the node's children stand in line for. */
    protected static List<Role> rolesAt(VisitedNode node) {
        return ContenderName.parseAll(node.children()).stream()
                .map(ContenderName::role)
                .toList();
    }

    protected final void readLine(VisitedNode node, String kind) throws InterruptedException {
        readLine(node, null, kind);
    }

    protected final void readLine(VisitedNode node, @Nullable String key, String kind) throws InterruptedException {
        BlockingClient client = new BlockingClient(Core.of(node.session()), node.deadline());
        int length = rolesAt(node).size();
        List<Participant> first = LineListing.list(client, node.path(), node.children(), MOST_LISTED);
        if (!first.isEmpty() && first.get(first.size() - 1).isHolder() && length > MOST_LISTED) {
            // More readers may hold the lock than were listed, and those would be counted as waiting.
            first = LineListing.list(client, node.path(), Integer.MAX_VALUE);
        }
        int total = first.size() < MOST_LISTED ? first.size() : Math.max(first.size(), length);
        addLine(node.path(), key, kind, null, first, total);
    }

    protected final void addLine(
            String path,
            @Nullable String key,
            String kind,
            @Nullable Integer permits,
            List<Participant> listed,
            int total) {
        List<Member> holders = new ArrayList<>();
        List<Member> waiters = new ArrayList<>();
        for (Participant who : listed) {
            if (who.isHolder()) {
                holders.add(Member.of(who));
            } else if (waiters.size() < MOST_LISTED) {
                waiters.add(Member.of(who));
            }
        }
        if (!listed.isEmpty()) {
            Long oldest = waiters.isEmpty() ? null : waiters.get(0).ageMillis();
            add(new Entry(path, key, kind, permits, holders, waiters, total - holders.size(), oldest), Entry::path);
        }
    }

    @Override
    public final Table table() {
        Table table = new Table(title, "Path", "Kind", "State", "Who", "Token", "Age", "Held");
        for (Entry line : entries) {
            line.holders().forEach(holder -> addRow(table, line, holder.holdersState(), holder, holder.held()));
            line.waiters().stream().limit(WAITERS_SHOWN).forEach(waiter -> addRow(table, line, "waiting", waiter, ""));
            int more = line.waiting() - Math.min(WAITERS_SHOWN, line.waiters().size());
            if (more > 0) {
                table.add(place(line), "", "waiting", "and " + more + " more", "", "", "");
            }
        }
        return table;
    }

    /** As the commands take it. */
    private static String place(Entry line) {
        return line.key() == null
                ? line.path()
                : Paths.parent(line.path()) + " --key " + Text.quote(Table.brief(line.key()));
    }

    private static void addRow(Table table, Entry line, String state, Member who, String held) {
        String kind = line.permits() != null
                ? "semaphore of " + line.permits()
                : line.kind().equals("turn") ? "turn" : who.shared() ? "shared" : "exclusive";
        table.add(
                place(line), kind, state, Table.brief(who.label()), who.token(), Durations.age(who.ageMillis()), held);
    }
}
