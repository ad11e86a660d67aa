package dev.baton.integration.torture;

import dev.baton.integration.torture.Event.Finished;
import dev.baton.integration.torture.Event.Ran;
import dev.baton.schedules.Attempt;
import dev.baton.schedules.Missed;
import dev.baton.schedules.Run;
import dev.baton.schedules.Schedule;
import dev.baton.schedules.Timetable;
import java.io.IOException;
import java.time.Duration;

/** A member of a schedule that owes every second a run. Its tasks now and then throw, and its steps read the history. */
final class ScheduleWork implements Work {
    static final String RECIPE = "schedule";

    private final Context context;
    private final Holder holder;
    private final Schedule schedule;
    private long latestFinished;

    ScheduleWork(Context context) {
        this.context = context;
        this.holder = new Holder(context, RECIPE, 1, 1);
        this.schedule = Schedule.builder(
                        context.session(), context.path(RECIPE), Timetable.every(Duration.ofSeconds(1)))
                .missed(Missed.ALL)
                .maxAttempts(1_000)
                .backoff(Duration.ZERO, Duration.ZERO)
                .start(this::run);
    }

    private void run(Run run) throws Exception {
        long slot = run.slot().getEpochSecond();
        context.journal().add(new Ran(slot, run.attempt(), run.token(), false));
        long now = System.nanoTime();
        holder.keep(run, now, now);
        if (context.oneIn(10)) {
            throw new IOException("On purpose");
        }
        context.journal().add(new Ran(slot, run.attempt(), run.token(), true));
    }

    /** Gets through if a slot has been finished since the last step. */
    @Override
    public boolean step() throws Exception {
        schedule.awaitJoined(context.timeout());
        long known = latestFinished;
        for (Attempt attempt :
                Schedule.control(context.session(), context.path(RECIPE)).history(context.timeout())) {
            long slot = attempt.slot().getEpochSecond();
            if (attempt.isFinal() && slot > known) {
                context.journal().add(new Finished(slot, attempt.number()));
                latestFinished = Math.max(latestFinished, slot);
            }
        }
        return latestFinished > known;
    }

    @Override
    public void finish() {
        schedule.close();
    }
}
