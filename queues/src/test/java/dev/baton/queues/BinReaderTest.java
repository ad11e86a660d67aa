package dev.baton.queues;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.queues.internal.Waits;
import dev.baton.session.internal.client.Core;
import dev.baton.testkit.SeenRequest;
import java.util.List;
import java.util.function.Predicate;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class BinReaderTest extends ZooKeeperFixture {
    private LinkedClient client;
    private List<Shelf.Place> bins;

    @BeforeEach
    void fillTwoBins() throws Exception {
        client = linked();
        bins = List.of(bin(0, 7, 1, 5, 3), bin(1, 6, 2, 4));
    }

    @Test
    void keepsTheEarliestWantedEntriesOfAllBins() throws Exception {
        assertThat(times(new BinReader(), entry -> entry.time() != 2, 3)).containsExactly(1L, 3L, 4L);
    }

    @Test
    void overfullBinIsNeverListedAndHoldsUpNoOther() throws Exception {
        assertThat(times(new BinReader(3), entry -> true, 10)).containsExactly(2L, 4L, 6L);
        assertThat(client.link.requests())
                .filteredOn(request -> request.kind() == SeenRequest.Kind.GET_CHILDREN)
                .flatMap(SeenRequest::paths)
                .containsExactly(bins.get(1).path());
    }

    private Shelf.Place bin(long start, long... times) throws Exception {
        Shelf.Place bin = new Shelf.Place(path + "/" + start, start);
        for (long time : times) {
            String entry = bin.path() + "/" + time + "-" + "0".repeat(24) + "-1";
            zooKeeper.client().create().creatingParentsIfNeeded().forPath(entry);
        }
        return bin;
    }

    private List<Long> times(BinReader reader, Predicate<Shelf.Entry> wanted, int most) throws Exception {
        Core core = Core.of(client.session);
        return Waits.start(
                        core.loop(),
                        () -> reader.earliest(new Tree(core.session(), new Layout(path)), bins, wanted, most))
                .get(30, SECONDS)
                .stream()
                .map(Shelf.Entry::time)
                .toList();
    }
}
