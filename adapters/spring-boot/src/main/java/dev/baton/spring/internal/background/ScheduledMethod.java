package dev.baton.spring.internal.background;

import static java.util.Objects.requireNonNull;

import dev.baton.schedules.Missed;
import dev.baton.schedules.Run;
import dev.baton.schedules.Schedule;
import dev.baton.schedules.ScheduleState;
import dev.baton.schedules.Timetable;
import dev.baton.session.SessionManager;
import dev.baton.session.internal.runtime.Text;
import dev.baton.session.internal.wire.Paths;
import dev.baton.spring.internal.methods.Attributes;
import dev.baton.spring.internal.methods.BeanMethod;
import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationRegistry;
import java.time.Duration;
import java.time.ZoneId;
import java.util.Optional;
import java.util.concurrent.CompletionStage;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.scheduling.annotation.Scheduled;

/** A {@code ClusterScheduled} method and its schedule. */
final class ScheduledMethod extends BackgroundMethod {
    /** Null for a schedule that is turned off. */
    private final Schedule.@Nullable Builder builder;

    private final Supplier<ObservationRegistry> observations;

    ScheduledMethod(
            BeanMethod method,
            Attributes attributes,
            SessionManager session,
            String base,
            Duration grace,
            Supplier<ObservationRegistry> observations) {
        super("schedules", method, attributes);
        this.observations = observations;
        if (method.annotated().method().getParameterCount() > 0 && !takes(method, Run.class)) {
            throw method.annotated().refusal("it must have no parameter, or one Run");
        }
        this.builder = attributes.text("cron").equals(Scheduled.CRON_DISABLED)
                ? null
                : builder(attributes, session, Paths.child(base, name)).closeTimeout(grace);
    }

    private static Schedule.Builder builder(Attributes attributes, SessionManager session, String path) {
        Schedule.Builder builder = Schedule.builder(session, path, timetable(attributes));
        attributes.apply("missed", Missed.class, builder::missed);
        attributes.apply("maxAttempts", Integer.class, builder::maxAttempts);
        attributes.apply("timeLimit", Duration.class, builder::timeLimit);
        return builder;
    }

    private static Timetable timetable(Attributes attributes) {
        String cron = attributes.text("cron");
        Optional<Duration> every = attributes.optional("every", Duration.class);
        Optional<ZoneId> zone = attributes.optional("zone", ZoneId.class);
        if (cron.isEmpty() == every.isEmpty()) {
            throw attributes.method().refusal("it needs either cron or every");
        }
        if (every.isPresent() && zone.isPresent()) {
            throw attributes.method().refusal("its zone goes with cron alone; every counts elapsed time");
        }
        return every.isPresent()
                ? attributes.checked("every", () -> Timetable.every(every.get()))
                : attributes.checked("cron", () -> Timetable.cron(cron, zone.orElse(ZoneId.of("UTC"))));
    }

    @Override
    boolean isEnabled() {
        return super.isEnabled() && builder != null;
    }

    @Override
    Started start() {
        Schedule schedule = requireNonNull(builder).start(this::run);
        return new Started() {
            @Override
            public CompletionStage<?> stop() {
                return schedule.closeAsync();
            }

            @Override
            public Health health() {
                ScheduleState state = schedule.state();
                return new Health(Text.tag(state), state != ScheduleState.FAILED && state != ScheduleState.CLOSED);
            }
        };
    }

    private void run(Run run) throws Exception {
        Observation.createNotStarted("baton.spring.run", observations.get())
                .contextualName("run " + name)
                .lowCardinalityKeyValue("schedule", name)
                .highCardinalityKeyValue("slot", run.slot().toString())
                .highCardinalityKeyValue("attempt", Integer.toString(run.attempt()))
                .observeChecked(() -> call(run, run::isValid, run));
    }
}
