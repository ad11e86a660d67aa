package dev.baton.session.internal.line;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.session.internal.recipe.WriteMerger;
import dev.baton.session.internal.wire.Op;
import dev.baton.session.internal.wire.Request;
import java.util.ArrayList;
import java.util.List;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.KeeperException.Code;
import org.junit.jupiter.api.Test;

class WriteMergerTest {
    private final ScriptedSession session = new ScriptedSession();
    private final List<String> results = new ArrayList<>();

    @Test
    void twoCreatesInOneLineNeverShareATransaction() {
        sendTogether(join("/a/1"), join("/b/1"), join("/a/2"), join("/c/1"));
        assertThat(session.unansweredWrites()).containsExactly(List.of("/a/1", "/b/1"), List.of("/a/2", "/c/1"));
    }

    @Test
    void deletesInOneLineShareATransactionButNotWithACreate() {
        sendTogether(Op.delete("/a/1"), Op.delete("/a/2"), join("/a/3"));
        assertThat(session.unansweredWrites()).containsExactly(List.of("/a/1", "/a/2"), List.of("/a/3"));
    }

    @Test
    void largeWritesGoAlone() {
        byte[] large = new byte[40_000];
        sendTogether(Op.create("/a/1", large, CreateMode.EPHEMERAL), Op.create("/b/1", large, CreateMode.EPHEMERAL));
        assertThat(session.unansweredWrites()).containsExactly(List.of("/a/1"), List.of("/b/1"));
    }

    @Test
    void aRefusalThatMayBeOfTheWholeTransactionIsBlamedOnNobody() {
        sendTogether(join("/a/1"), join("/b/1"));
        session.refuse(Code.BADARGUMENTS);
        assertThat(results).isEmpty();
        assertThat(session.unansweredWrites()).containsExactly(List.of("/a/1"), List.of("/b/1"));

        session.answerCreate(0);
        session.refuse(Code.BADARGUMENTS);
        assertThat(results).containsExactly("/a/1 OK", "/b/1 BADARGUMENTS");
    }

    private static Op join(String node) {
        return Op.create(node, Op.NO_DATA, CreateMode.EPHEMERAL_SEQUENTIAL);
    }

    private void sendTogether(Op... writes) {
        session.execute(() -> {
            for (Op write : writes) {
                WriteMerger.of(session.core.session())
                        .send(
                                write.path().substring(0, 2),
                                Request.write(write),
                                result -> results.add(write.path() + " " + result.code()));
            }
        });
    }
}
