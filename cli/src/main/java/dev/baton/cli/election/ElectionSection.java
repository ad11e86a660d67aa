package dev.baton.cli.election;

import dev.baton.cli.common.Durations;
import dev.baton.cli.common.StatusSection;
import dev.baton.cli.common.Table;
import dev.baton.cli.common.VisitedNode;
import dev.baton.election.Candidate;
import dev.baton.election.Election;
import dev.baton.election.ElectionObserver;
import dev.baton.election.Master;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The elections in a status. */
public final class ElectionSection extends StatusSection<ElectionSection.Entry> {
    record Entry(String path, @Nullable MasterEntry master, List<Standby> standbys) {}

    record MasterEntry(String label, String data, long token, long ageMillis, String session) {
        static MasterEntry of(Master master) {
            long age = Durations.millisSince(master.electedAt());
            return new MasterEntry(master.id(), master.data(), master.token(), age, hex(master.sessionId()));
        }
    }

    record Standby(String label, String data, long ageMillis, String session) {
        static Standby of(Candidate candidate) {
            long age = Durations.millisSince(candidate.joinedAt());
            return new Standby(candidate.id(), candidate.data(), age, hex(candidate.sessionId()));
        }
    }

    public ElectionSection() {
        super("elections");
    }

    @Override
    public boolean visit(VisitedNode node) throws InterruptedException {
        boolean likely = node.isParentBelowRoot()
                && (node.children().contains("epoch") || node.children().contains("candidates"));
        if (!likely || !Election.existsAt(node.session(), node.path(), node.timeLeft())) {
            return false;
        }
        try (ElectionObserver election = Election.observe(node.session(), node.path())) {
            Optional<Master> master = election.awaitKnown(node.timeLeft()).master();
            List<Standby> standbys = election.candidates(node.timeLeft()).stream()
                    .filter(candidate -> !candidate.isMaster())
                    .map(Standby::of)
                    .toList();
            add(new Entry(node.path(), master.map(MasterEntry::of).orElse(null), standbys), Entry::path);
        }
        return true;
    }

    @Override
    public Table table() {
        Table table = new Table("Elections", "Path", "State", "Who", "Data", "Token", "Age");
        for (Entry election : entries) {
            String path = election.path();
            MasterEntry master = election.master();
            if (master == null) {
                table.add(path, "no master", "", "", "", "");
            } else {
                String age = Durations.age(master.ageMillis());
                table.add(path, "master", Table.brief(master.label()), Table.brief(master.data()), master.token(), age);
            }
            for (Standby standby : election.standbys()) {
                String age = Durations.age(standby.ageMillis());
                table.add(path, "standby", Table.brief(standby.label()), Table.brief(standby.data()), "", age);
            }
        }
        return table;
    }
}
