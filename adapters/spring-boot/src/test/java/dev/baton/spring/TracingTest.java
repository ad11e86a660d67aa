package dev.baton.spring;

import static dev.baton.spring.Apps.PATIENCE;
import static dev.baton.spring.Apps.until;
import static org.assertj.core.api.Assertions.assertThat;

import brave.Tracing;
import brave.handler.MutableSpan;
import brave.handler.SpanHandler;
import brave.propagation.TraceContext;
import dev.baton.queues.PutOptions;
import dev.baton.queues.WorkQueue;
import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationHandler;
import io.micrometer.observation.ObservationRegistry;
import io.micrometer.tracing.brave.bridge.BraveCurrentTraceContext;
import io.micrometer.tracing.brave.bridge.BravePropagator;
import io.micrometer.tracing.brave.bridge.BraveTracer;
import io.micrometer.tracing.handler.DefaultTracingObservationHandler;
import io.micrometer.tracing.handler.PropagatingReceiverTracingObservationHandler;
import io.micrometer.tracing.handler.PropagatingSenderTracingObservationHandler;
import java.io.IOException;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;

@Execution(ExecutionMode.CONCURRENT)
class TracingTest {
    @AutoClose
    final Apps apps = new Apps();

    static class Traces {
        final Map<String, MutableSpan> spans = new ConcurrentHashMap<>();

        @Bean
        Tracing tracing() {
            return Tracing.newBuilder()
                    .localIp("127.0.0.1")
                    .addSpanHandler(new SpanHandler() {
                        @Override
                        public boolean end(TraceContext context, MutableSpan span, Cause cause) {
                            spans.put(span.name(), span);
                            return true;
                        }
                    })
                    .build();
        }

        @Bean
        ObservationRegistry observations(Tracing tracing) {
            BraveTracer tracer =
                    new BraveTracer(tracing.tracer(), new BraveCurrentTraceContext(tracing.currentTraceContext()));
            BravePropagator propagator = new BravePropagator(tracing);
            ObservationRegistry registry = ObservationRegistry.create();
            registry.observationConfig()
                    .observationHandler(new ObservationHandler.FirstMatchingCompositeObservationHandler(
                            new PropagatingSenderTracingObservationHandler<>(tracer, propagator),
                            new PropagatingReceiverTracingObservationHandler<>(tracer, propagator),
                            new DefaultTracingObservationHandler(tracer)));
            return registry;
        }

        MutableSpan await(String name) {
            until(() -> spans.containsKey(name));
            return spans.get(name);
        }
    }

    static class Jobs {
        @ClusterScheduled(name = "invoices", every = "1s")
        void invoice() throws IOException {
            throw new IOException("no invoices");
        }

        @QueueListener(name = "mail")
        @Locked(name = "mailbox", key = "#mail")
        void send(String mail) {}
    }

    @Test
    void aTraceGoesFromThePutThroughTheDeliveryToItsLock() throws Exception {
        Traces consumer = apps.start(Traces.class, Jobs.class).getBean(Traces.class);
        ConfigurableApplicationContext producer =
                apps.with("baton.queues.mail.trace-headers", true).start(Traces.class);

        Observation.createNotStarted("request", producer.getBean(ObservationRegistry.class))
                .observeChecked(() ->
                        producer.getBean(Queues.class).get("mail", String.class).put("a", PATIENCE));

        MutableSpan request = producer.getBean(Traces.class).await("request");
        MutableSpan put = producer.getBean(Traces.class).await("put mail");
        MutableSpan delivery = consumer.await("delivery mail");
        assertThat(put.parentId()).isEqualTo(request.id());
        assertThat(delivery.traceId()).isEqualTo(request.traceId());
        assertThat(delivery.tags()).containsEntry("queue", "mail").containsEntry("attempt", "1");
        assertThat(consumer.await("lock mailbox").parentId()).isEqualTo(delivery.id());
        assertThat(consumer.await("run invoices").error()).hasMessage("no invoices");
    }

    @Test
    void aQueueGetsHeadersOnlyWhenAskedAndWhereTheyFit() throws Exception {
        Queues queues = apps.with("baton.queues.traced.trace-headers", true)
                .start(Traces.class)
                .getBean(Queues.class);
        PutOptions full = PutOptions.NONE.withHeader("a", "x".repeat(8_170));

        assertThat(headersOf(queues.get("plain", String.class), PutOptions.NONE))
                .isEmpty();
        assertThat(headersOf(queues.get("traced", String.class), PutOptions.NONE))
                .isNotEmpty();
        assertThat(headersOf(queues.get("traced", String.class), full)).containsOnlyKeys("a");
    }

    private static Map<String, String> headersOf(WorkQueue<String> queue, PutOptions options) throws Exception {
        queue.putAsync("a", options).get();
        return queue.poll(PATIENCE).orElseThrow().headers();
    }
}
