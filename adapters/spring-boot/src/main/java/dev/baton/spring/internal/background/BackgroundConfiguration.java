package dev.baton.spring.internal.background;

import dev.baton.session.SessionManager;
import dev.baton.spring.internal.config.BatonProperties;
import dev.baton.spring.internal.config.Observations;
import dev.baton.spring.internal.config.PropertyChecks;
import dev.baton.spring.internal.methods.Attributes;
import dev.baton.spring.internal.methods.BeanMethod;
import dev.baton.spring.internal.methods.Kind;
import dev.baton.spring.internal.methods.MethodPostProcessor;
import dev.baton.spring.internal.queues.NamedQueues;
import io.micrometer.observation.ObservationRegistry;
import java.util.function.Function;
import java.util.function.Supplier;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Lazy;

/** The bean behind {@code QueueListener}, {@code ClusterScheduled} and {@code ShardWorker}. */
public final class BackgroundConfiguration {
    BackgroundConfiguration() {}

    @Bean(Kind.BACKGROUND)
    @Lazy(false)
    BackgroundMethods batonBackground(
            SessionManager session,
            NamedQueues queues,
            BatonProperties properties,
            MethodPostProcessor found,
            ApplicationContext context) {
        String schedules =
                PropertyChecks.path("baton.paths.schedules", properties.paths().schedules());
        String shards =
                PropertyChecks.path("baton.paths.shards", properties.paths().shards());
        Supplier<ObservationRegistry> observations = Observations.registryOf(context);
        Function<BeanMethod, BackgroundMethod> prepare = method -> {
            Attributes attributes = new Attributes(method.annotated(), context.getEnvironment());
            return switch (method.annotated().kind()) {
                case QUEUE_LISTENER -> new ListenerMethod(method, attributes, queues);
                case CLUSTER_SCHEDULED ->
                    new ScheduledMethod(
                            method,
                            attributes,
                            session,
                            schedules,
                            properties.background().shutdownGrace(),
                            observations);
                case SHARD_WORKER -> new ShardMethod(method, attributes, session, shards);
                case LOCKED, LEADER_ONLY ->
                    throw new IllegalArgumentException(method.annotated().toString());
            };
        };
        return new BackgroundMethods(
                () -> found.backgroundMethods().stream().map(prepare).toList(), properties.background(), context);
    }
}
