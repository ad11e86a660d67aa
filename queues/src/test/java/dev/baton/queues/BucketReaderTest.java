package dev.baton.queues;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.queues.internal.zk.store.BucketReader;
import dev.baton.queues.internal.zk.store.Layout;
import dev.baton.queues.internal.zk.store.QueueNodes;
import dev.baton.queues.internal.zk.store.TimeIndex;
import dev.baton.session.internal.client.Core;
import dev.baton.session.internal.runtime.Futures;
import dev.baton.testkit.SeenRequest;
import java.util.List;
import java.util.function.Predicate;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class BucketReaderTest extends ZooKeeperFixture {
    private LinkedClient client;
    private List<TimeIndex.Folder> buckets;

    @BeforeEach
    void fillTwoBuckets() throws Exception {
        client = linked();
        buckets = List.of(bucket(0, 7, 1, 5, 3), bucket(1, 6, 2, 4));
    }

    @Test
    void keepsTheEarliestWantedEntriesOfAllBuckets() throws Exception {
        assertThat(times(new BucketReader(), entry -> entry.time() != 2, 3)).containsExactly(1L, 3L, 4L);
    }

    @Test
    void overfullBucketIsNeverListedAndHoldsUpNoOther() throws Exception {
        assertThat(times(new BucketReader(3), entry -> true, 10)).containsExactly(2L, 4L, 6L);
        assertThat(client.link.requests())
                .filteredOn(request -> request.kind() == SeenRequest.Kind.GET_CHILDREN)
                .flatMap(SeenRequest::paths)
                .containsExactly(buckets.get(1).path());
    }

    private TimeIndex.Folder bucket(long start, long... times) throws Exception {
        TimeIndex.Folder bucket = new TimeIndex.Folder(path + "/" + start, start);
        for (long time : times) {
            String entry = bucket.path() + "/" + time + "-" + "0".repeat(24) + "-1";
            zooKeeper.client().create().creatingParentsIfNeeded().forPath(entry);
        }
        return bucket;
    }

    private List<Long> times(BucketReader reader, Predicate<TimeIndex.Entry> wanted, int most) throws Exception {
        Core core = Core.of(client.session);
        return Futures.onLoop(
                        core.loop(),
                        () -> reader.earliest(new QueueNodes(core.session(), new Layout(path)), buckets, wanted, most))
                .get(30, SECONDS)
                .stream()
                .map(TimeIndex.Entry::time)
                .toList();
    }
}
