package dev.baton.schedules;

import static dev.baton.schedules.Cast.DAY;
import static dev.baton.schedules.Cast.MOMENT;
import static dev.baton.schedules.Cast.WAIT;
import static dev.baton.schedules.Cast.night;
import static dev.baton.schedules.Cast.throughout;
import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.schedules.Cast.Member;
import dev.baton.testkit.SeenRequest;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Counts requests and threads. Times are left to the benchmarks. */
class CostTest extends OnOneServer {
    @Test
    void waitingSchedulesSendNothingAndShareOneReadingOfTheClock() throws Exception {
        Member a = cast.member("a");
        a.session.awaitConnected(WAIT);
        List<Schedule> schedules = IntStream.range(0, 100)
                .mapToObj(
                        i -> Schedule.builder(a.session, cast.path + "/" + i, Timetable.every(Duration.ofDays(36_500)))
                                .start(run -> {}))
                .toList();
        for (Schedule schedule : schedules) {
            schedule.awaitJoined(WAIT);
        }

        assertThat(a.link.requests())
                .as("readings of the clock, which rewrite a member's node")
                .filteredOn(request -> request.contains(SeenRequest.Kind.SET_DATA)
                        && request.paths().stream().anyMatch(path -> path.contains("/members/")))
                .hasSizeBetween(1, 10);
        a.link.resetCounts();
        throughout(MOMENT, () -> a.requestsButHeartbeats().isEmpty());
    }

    @Test
    void onlyTheMemberWhoseTurnIsFirstWrites() throws Exception {
        List<Member> members = new ArrayList<>();
        for (int i = 0; i < 8; i++) {
            members.add(cast.member("m" + i).start());
        }
        members.forEach(member -> member.link.resetCounts());

        for (int night = 1; night <= 10; night++) {
            cast.clock.advance(DAY);
            cast.ended(night);
        }
        // Two for each slot, and room for a few that try because a loaded machine has held the first one up.
        assertThat(members.stream()
                        .flatMap(member -> member.link.requests().stream())
                        .filter(SeenRequest::isWrite))
                .hasSizeBetween(20, 45);
    }
}
