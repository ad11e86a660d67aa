package dev.baton.election;

import static dev.baton.election.Cast.WAIT;
import static dev.baton.election.Cast.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.baton.election.Cast.Member;
import dev.baton.session.ClosedException;
import dev.baton.session.DeadlineExceededException;
import dev.baton.session.IncompatibleException;
import dev.baton.testkit.LocalZooKeeper;
import dev.baton.testkit.SeenRequest;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ObserverTest extends OnOneServer {
    @Test
    void hearsOfEachMasterAndEachVacancyWithoutWriting() throws Exception {
        Member onlooker = cast.member("onlooker");
        ElectionObserver observer = Election.observe(onlooker.session, cast.path);
        assertThat(observer.awaitKnown(WAIT).isVacant()).isTrue();
        assertThat(Election.existsAt(onlooker.session, cast.path, WAIT)).isFalse();
        List<String> heard = new CopyOnWriteArrayList<>();
        observer.addListener(view -> heard.add(view.master().map(Master::id).orElse(view.toString())));

        Member a = cast.member("a").join().leads();
        Member b = cast.member("b").join().standsBy();
        eventually(() -> heard.contains("a"));
        Master master = observer.current().master().orElseThrow();
        assertThat(master.data()).isEqualTo("a:8080");
        assertThat(master.token()).isEqualTo(a.term(1).token());
        assertThat(observer.candidates(WAIT)).extracting(Candidate::id).containsExactly("a", "b");

        a.election.close();
        eventually(() -> heard.contains("b"));
        b.election.close();
        eventually(() -> heard.size() == 5);
        assertThat(heard).containsExactly("none", "a", "none", "b", "none");
        assertThat(Election.existsAt(onlooker.session, cast.path, WAIT)).isTrue();
        assertThat(onlooker.link.requests()).noneMatch(SeenRequest::isWrite);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void doesNotKnowWhileCutOffAndThenCatchesUp(boolean expired, LocalZooKeeper zooKeeper) throws Exception {
        Member a = cast.member("a").join().leads();
        Member onlooker = cast.member("onlooker");
        ElectionObserver observer = Election.observe(onlooker.session, cast.path);
        assertThat(observer.awaitKnown(WAIT).master().map(Master::id)).contains("a");

        long session = onlooker.link.sessionId();
        onlooker.link.cut();
        eventually(() -> !observer.current().isKnown());
        assertThat(observer.current().isVacant()).isFalse();
        assertThatThrownBy(() -> observer.awaitKnown(Duration.ofMillis(10)))
                .isInstanceOf(DeadlineExceededException.class);
        a.election.close();
        Member b = cast.member("b").join().leads();
        if (expired) {
            zooKeeper.expire(session);
        }

        onlooker.link.heal();
        assertThat(observer.awaitKnown(WAIT).master().map(Master::id)).contains("b");
        b.election.close();
        eventually(() -> observer.current().isVacant());
    }

    @Test
    void closingAnObserverLeavesAStandbyOnItsSessionWatching() throws Exception {
        Member a = cast.member("a").join().leads();
        Member b = cast.member("b").join().standsBy();
        ElectionObserver observer = Election.observe(b.session, cast.path);
        observer.awaitKnown(WAIT);

        observer.close();
        assertThat(observer.current().isKnown()).isFalse();
        assertThatThrownBy(() -> observer.awaitKnown(WAIT)).isInstanceOf(ClosedException.class);
        a.election.close();
        b.leads();
    }

    @ParameterizedTest
    @ValueSource(strings = {"scribble", "baton-candidate/1\nshort", "baton-candidate/2\na\nb\nc"})
    void unreadableRecordIsNotKnownRatherThanNone(String record) throws Exception {
        Member a = cast.member("a").join().leads();
        cast.operator().setData().forPath(cast.path + "/master", record.getBytes(UTF_8));

        ElectionObserver observer = Election.observe(a.session, cast.path);
        assertThatThrownBy(() -> observer.awaitKnown(WAIT)).isInstanceOf(IncompatibleException.class);
        assertThat(observer.current().isKnown()).isFalse();
    }
}
