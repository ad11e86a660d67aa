package dev.baton.queues.contract;

import io.micrometer.core.instrument.MeterRegistry;
import org.junit.jupiter.api.Nested;

/** What every engine promises beyond {@link WorkQueueContract}, by topic. An engine's test extends this and supplies the clients. */
public abstract class QueueFeaturesContract extends QueueFixture {
    @Nested
    public class Priorities extends PriorityContract {
        @Override
        protected QueueClient connect(MeterRegistry registry) {
            return QueueFeaturesContract.this.connect(registry);
        }
    }

    @Nested
    public class Deduplication extends DeduplicationContract {
        @Override
        protected QueueClient connect(MeterRegistry registry) {
            return QueueFeaturesContract.this.connect(registry);
        }
    }

    @Nested
    public class Headers extends HeaderContract {
        @Override
        protected QueueClient connect(MeterRegistry registry) {
            return QueueFeaturesContract.this.connect(registry);
        }
    }

    @Nested
    public class Outcomes extends OutcomeContract {
        @Override
        protected QueueClient connect(MeterRegistry registry) {
            return QueueFeaturesContract.this.connect(registry);
        }
    }

    @Nested
    public class Cancelling extends CancelContract {
        @Override
        protected QueueClient connect(MeterRegistry registry) {
            return QueueFeaturesContract.this.connect(registry);
        }
    }

    @Nested
    public class Control extends ControlContract {
        @Override
        protected QueueClient connect(MeterRegistry registry) {
            return QueueFeaturesContract.this.connect(registry);
        }
    }

    @Nested
    public class SettingsUpdates extends SettingsUpdateContract {
        @Override
        protected QueueClient connect(MeterRegistry registry) {
            return QueueFeaturesContract.this.connect(registry);
        }
    }
}
