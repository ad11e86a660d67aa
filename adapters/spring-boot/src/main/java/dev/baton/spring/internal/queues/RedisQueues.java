package dev.baton.spring.internal.queues;

import static java.util.Objects.requireNonNullElse;

import dev.baton.queues.Codec;
import dev.baton.queues.WorkQueue;
import dev.baton.redis.RedisStore;
import dev.baton.session.InvalidInputException;
import dev.baton.spring.internal.config.BatonProperties;
import dev.baton.spring.internal.config.PropertyChecks;
import io.micrometer.core.instrument.MeterRegistry;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.beans.factory.config.NamedBeanHolder;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Lazy;

/** Makes a {@link RedisStore} from {@code baton.redis.*} when a queue first needs it, unless the application has its own. */
@ConditionalOnClass(name = "dev.baton.redis.RedisStore")
final class RedisQueues {
    @Bean
    @Lazy
    @ConditionalOnMissingBean
    RedisStore batonRedisStore(BatonProperties properties, ObjectProvider<MeterRegistry> meters) {
        BatonProperties.Redis options = properties.redis();
        if (options.uri().isEmpty()) {
            throw new InvalidInputException("A queue's store is redis, but baton.redis.uri is not set: name the server,"
                    + " as in redis://host:6379, or define a RedisStore bean");
        }
        String uris = String.join(",", options.uri());
        String master = PropertyChecks.stripped(options.sentinelMaster());
        if (master != null && options.cluster()) {
            throw new InvalidInputException("baton.redis.cluster and baton.redis.sentinel-master exclude each other");
        }
        RedisStore.Builder builder = PropertyChecks.named("baton.redis.uri", () -> {
            if (master != null) {
                return RedisStore.sentinel(master, uris);
            }
            return options.cluster() ? RedisStore.cluster(uris) : RedisStore.server(uris);
        });
        String user = PropertyChecks.stripped(options.user());
        String password = requireNonNullElse(options.password(), "");
        if (user != null && password.isEmpty()) {
            throw new InvalidInputException("baton.redis.user is set, but baton.redis.password is not");
        } else if (user != null) {
            builder.credentials(user, password);
        } else if (!password.isEmpty()) {
            builder.password(password);
        }
        PropertyChecks.apply("baton.redis.claim-timeout", options.claimTimeout(), builder::claimTimeout);
        PropertyChecks.apply("baton.redis.wait-for-replicas", options.waitForReplicas(), builder::waitForReplicas);
        PropertyChecks.apply(
                "baton.client-name", PropertyChecks.stripped(properties.clientName()), builder::clientName);
        meters.ifUnique(builder::meterRegistry);
        return builder.build();
    }

    @Bean
    QueueStore batonRedisQueues(ConfigurableListableBeanFactory beans) {
        return new QueueStore() {
            @Override
            public <T> WorkQueue.Builder<T> workQueue(String path, Codec<T> codec) {
                NamedBeanHolder<RedisStore> store = beans.resolveNamedBean(RedisStore.class);
                // Made later than the queues' bean, it would otherwise be closed first.
                beans.registerDependentBean(store.getBeanName(), "batonRedisQueues");
                return store.getBeanInstance().workQueue(path, codec);
            }
        };
    }
}
