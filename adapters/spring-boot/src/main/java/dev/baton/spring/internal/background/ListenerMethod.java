package dev.baton.spring.internal.background;

import dev.baton.queues.Delivery;
import dev.baton.queues.PolledDelivery;
import dev.baton.queues.QueueConsumer;
import dev.baton.queues.RetryLaterException;
import dev.baton.queues.WorkQueue;
import dev.baton.spring.internal.methods.AnnotatedMethod;
import dev.baton.spring.internal.methods.Attributes;
import dev.baton.spring.internal.methods.BeanMethod;
import dev.baton.spring.internal.queues.NamedQueues;
import java.time.Duration;
import java.util.concurrent.CompletionStage;
import java.util.function.Supplier;
import org.springframework.core.GenericTypeResolver;
import org.springframework.core.ResolvableType;

/** A {@code QueueListener} method and its consumer. */
final class ListenerMethod extends BackgroundMethod {
    private static final int MAX_CONCURRENCY = 10_000;

    private final Supplier<WorkQueue<Object>> queue;
    private final int concurrency;
    private final boolean takesDelivery;

    ListenerMethod(BeanMethod method, Attributes attributes, NamedQueues queues) {
        super("listeners", method, attributes);
        AnnotatedMethod annotated = method.annotated();
        if (annotated.method().getParameterCount() != 1) {
            throw annotated.refusal("it must have one parameter: the item, or a Delivery of it");
        }
        ResolvableType parameter = ResolvableType.forType(
                GenericTypeResolver.resolveType(annotated.method().getGenericParameterTypes()[0], annotated.type()));
        this.takesDelivery = parameter.toClass() == Delivery.class;
        ResolvableType item = takesDelivery ? parameter.getGeneric() : parameter;
        if (item.toClass() == Object.class || parameter.toClass() == PolledDelivery.class) {
            throw annotated.refusal("its parameter must name the type of the items, as Mail or Delivery<Mail> does");
        }
        this.concurrency = attributes.required("concurrency", Integer.class);
        if (concurrency < 1 || concurrency > MAX_CONCURRENCY) {
            throw annotated.refusal("its concurrency must be from 1 to " + MAX_CONCURRENCY + ", not " + concurrency);
        }
        this.queue = () -> queues.get(name, item);
    }

    /** A shutdown is no failure of the item's, so it uses no attempt. */
    @Override
    Exception cutShort() {
        return new RetryLaterException(Duration.ZERO);
    }

    @Override
    Started start() {
        QueueConsumer consumer = queue.get()
                .consume(
                        concurrency,
                        delivery -> call(delivery, delivery::isValid, takesDelivery ? delivery : delivery.item()));
        return new Started() {
            @Override
            public CompletionStage<?> stop() {
                consumer.stop();
                return consumer.whenStopped();
            }

            @Override
            public Health health() {
                boolean running = consumer.isRunning();
                return new Health(running ? "running" : consumer.failure().isPresent() ? "failed" : "stopped", running);
            }
        };
    }
}
