package dev.baton.spring.internal.methods;

import dev.baton.spring.ClusterScheduled;
import dev.baton.spring.LeaderOnly;
import dev.baton.spring.Locked;
import dev.baton.spring.QueueListener;
import dev.baton.spring.ShardWorker;
import java.lang.annotation.Annotation;
import org.jspecify.annotations.Nullable;

/** The annotations. A proxy intercepts the first two, and Baton itself calls the others. */
public enum Kind {
    // The inner interceptor comes first: a call that is skipped takes no lock.
    LOCKED(Locked.class, Kind.LOCKS, null),
    LEADER_ONLY(LeaderOnly.class, Kind.ELECTIONS, "baton.election.enabled"),
    CLUSTER_SCHEDULED(ClusterScheduled.class, Kind.BACKGROUND, "baton.background.enabled"),
    QUEUE_LISTENER(QueueListener.class, Kind.BACKGROUND, "baton.background.enabled"),
    SHARD_WORKER(ShardWorker.class, Kind.BACKGROUND, "baton.background.enabled");

    public static final String LOCKS = "batonLocks";
    public static final String ELECTIONS = "batonElections";
    public static final String BACKGROUND = "batonBackground";

    final Class<? extends Annotation> annotation;
    /** The bean that puts the annotation into effect. */
    final String beanName;
    /** The property with which such methods never run, and so need no Baton. */
    final @Nullable String switchProperty;

    Kind(Class<? extends Annotation> annotation, String beanName, @Nullable String switchProperty) {
        this.annotation = annotation;
        this.beanName = beanName;
        this.switchProperty = switchProperty;
    }

    boolean isIntercepted() {
        return !beanName.equals(BACKGROUND);
    }

    @Override
    public String toString() {
        return "@" + annotation.getSimpleName();
    }
}
