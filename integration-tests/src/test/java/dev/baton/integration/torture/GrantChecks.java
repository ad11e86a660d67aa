package dev.baton.integration.torture;

import static java.util.Comparator.comparingLong;

import dev.baton.integration.torture.Event.Held;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiPredicate;
import java.util.function.BinaryOperator;
import java.util.function.ToLongFunction;

/** The promises of locks, turns and terms. A pause or a kill only shortens what is recorded, so it breaks no check. */
final class GrantChecks {
    private GrantChecks() {}

    /** No two exclusive grants were valid at once, no reader beside a writer, and no more permits than the limit. */
    static List<String> withinLimit(History history) {
        List<String> violations = new ArrayList<>();
        for (List<Held> grants : history.grants().values()) {
            List<Held> standing = new ArrayList<>();
            for (Held next : grants) {
                standing.removeIf(held -> held.until() < next.from());
                standing.add(next);
                if (standing.stream().mapToInt(Held::weight).sum() > next.limit()) {
                    violations.add("Valid at once: " + standing);
                }
            }
        }
        return violations;
    }

    /** A downgraded hold keeps its writer's token, so only a grant that excludes all needs a strictly higher one. */
    static List<String> tokensRise(History history) {
        return againstEarlier(
                history,
                "The token did not rise",
                Held::token,
                (earlier, later) ->
                        later.token() < earlier.token() || (later.token() == earlier.token() && later.excludesAll()));
    }

    /** Judged by the clock alone: nobody who asked after another had a place went ahead of that other. */
    static List<String> inArrivalOrder(History history) {
        return againstEarlier(
                history,
                "A later arrival went first",
                Held::asked,
                (earlier, later) -> earlier.asked() > later.placed());
    }

    /** Tries each grant against the earlier ones that conflict with it. Of each weight, the highest-ranked is enough. */
    private static List<String> againstEarlier(
            History history, String what, ToLongFunction<Held> rank, BiPredicate<Held, Held> isWrong) {
        List<String> violations = new ArrayList<>();
        for (List<Held> grants : history.grants().values()) {
            Map<Integer, Held> highest = new HashMap<>();
            for (Held later : grants) {
                highest.values().stream()
                        .filter(earlier -> earlier.conflictsWith(later) && isWrong.test(earlier, later))
                        .forEach(earlier -> violations.add(what + ": " + earlier + " came before " + later));
                highest.merge(later.weight(), later, BinaryOperator.maxBy(comparingLong(rank)));
            }
        }
        return violations;
    }
}
