package dev.baton.shards;

import static dev.baton.shards.Fleet.WAIT;
import static dev.baton.shards.Fleet.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.baton.session.ClosedException;
import dev.baton.session.IncompatibleException;
import dev.baton.session.SessionManager;
import dev.baton.shards.Fleet.Member;
import dev.baton.testkit.SeenRequest;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;

class ObserverTest extends OnOneServer {
    @Test
    void routesEachKeyToItsOwnerThroughChangesAndWritesNothing() throws Exception {
        Member watcher = fleet.member("watcher");
        ShardObserver observer = fleet.closing(ShardGroup.observe(watcher.session, fleet.path));
        assertThat(observer.awaitCurrent(WAIT).count()).isZero();
        assertThat(observer.current().ownerFor("tenant-7")).isEmpty();

        Member a = fleet.member("a").join().owns(6);
        Member b = fleet.member("b").join();
        fleet.awaitBalance(a, b);
        eventually(() -> observer.current().members().stream()
                .map(ShardMember::shards)
                .toList()
                .equals(List.of(a.indexes(), b.indexes())));

        ShardView view = observer.current();
        Member owner = a.group.shardFor("tenant-7").isPresent() ? a : b;
        assertThat(view.ownerFor("tenant-7").map(ShardMember::data)).contains(owner.id + ":8080");
        assertThat(view.tokenOf(b.first().index())).hasValue(b.first().token());
        assertThat(view.members().get(1).sessionId()).isEqualTo(b.link.sessionId());
        assertThat(ShardGroup.read(a.session, fleet.path, WAIT)).contains(view);

        a.group.drain();
        b.group.close();
        eventually(() -> observer.current().unowned().size() == 6
                && observer.current().members().stream()
                        .map(ShardMember::state)
                        .toList()
                        .equals(List.of(MemberState.DRAINING)));
        assertThat(watcher.link.requests()).noneMatch(SeenRequest::isWrite);
    }

    @Test
    void keepsItsLastViewWhileCutOffAndCatchesUpOnANewSession() throws Exception {
        Member a = fleet.member("a").join().owns(6);
        Member watcher = fleet.member("watcher");
        ShardObserver observer = fleet.closing(ShardGroup.observe(watcher.session, fleet.path));
        observer.awaitCurrent(WAIT);

        watcher.link.cut();
        eventually(() -> !observer.current().isCurrent());
        assertThat(observer.current().ownerOf(0).map(ShardMember::id)).contains("a");
        a.group.close();
        fleet.member("b").join().owns(6);
        watcher.link.expireSession();
        watcher.link.heal();

        assertThat(observer.awaitCurrent(WAIT).ownerOf(0).map(ShardMember::id)).contains("b");
    }

    @Test
    void slowListenerSkipsToTheLatestView() throws Exception {
        Member a = fleet.member("a");
        ShardObserver observer = fleet.closing(ShardGroup.observe(a.session, fleet.path));
        List<ShardView> heard = new CopyOnWriteArrayList<>();
        CompletableFuture<Void> goOn = new CompletableFuture<>();
        observer.addListener(view -> {
            heard.add(view);
            goOn.join();
        });
        eventually(() -> heard.size() == 1);

        a.join().owns(6);
        eventually(() ->
                observer.current().count() == 6 && observer.current().unowned().isEmpty());
        goOn.complete(null);

        eventually(() -> heard.get(heard.size() - 1).equals(observer.current()));
        observer.close();
        assertThat(observer.current().isCurrent()).isFalse();
        assertThatThrownBy(() -> observer.awaitCurrent(WAIT)).isInstanceOf(ClosedException.class);
    }

    @Test
    void pathThatHoldsSomethingElseIsNoGroup() throws Exception {
        fleet.operator().create().creatingParentsIfNeeded().forPath(fleet.path, "notes".getBytes(UTF_8));
        SessionManager session = fleet.member("watcher").session;

        assertThat(ShardGroup.read(session, fleet.path, WAIT)).isEmpty();
        assertThatThrownBy(() -> ShardGroup.observe(session, fleet.path).awaitCurrent(WAIT))
                .isInstanceOf(IncompatibleException.class);
    }
}
