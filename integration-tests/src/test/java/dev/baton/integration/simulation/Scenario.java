package dev.baton.integration.simulation;

import java.util.EnumSet;
import java.util.List;
import java.util.function.Function;

/** Which recipes a run uses. A seed's remainder picks one. */
enum Scenario {
    MUTEX(MutexWorkload::single),
    READ_WRITE(ReadWriteWorkload::new),
    SEMAPHORE(SemaphoreWorkload::new),
    MULTI_LOCK(MutexWorkload::multi),
    KEYED(KeyedWorkload::new),
    TURNS(TurnWorkload::new),
    ELECTION(ElectionWorkload::new),
    SCHEDULE(ScheduleWorkload::new),
    SHARDS(ShardWorkload::new),
    REGISTRY(RegistryWorkload::new),
    QUEUE(QueueWorkload::plain),
    PARTITIONED_QUEUE(QueueWorkload::partitioned),
    CONTROLLED_QUEUE(QueueWorkload::controlled),
    /** Three of the others on the same sessions, and now and then all. */
    TOGETHER(null);

    @SuppressWarnings("ImmutableEnumChecker") // A constructor.
    private final Function<Stage, Workload> workload;

    Scenario(Function<Stage, Workload> workload) {
        this.workload = workload;
    }

    static Scenario of(long seed) {
        return values()[Math.floorMod(seed, values().length)];
    }

    int usersPerClient() {
        return this == TOGETHER ? 1 : 3;
    }

    List<Workload> workloads(Stage stage) {
        if (this != TOGETHER) {
            return List.of(workload.apply(stage));
        }
        List<Scenario> others = stage.world.shuffled(EnumSet.complementOf(EnumSet.of(TOGETHER)));
        return others.subList(0, stage.world.chance(0.1) ? others.size() : 3).stream()
                .map(other -> other.workload.apply(stage))
                .toList();
    }
}
