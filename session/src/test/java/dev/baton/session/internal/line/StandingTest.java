package dev.baton.session.internal.line;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class StandingTest {
    private static final List<Role> ROLES = List.of(Role.MUTEX, Role.READER, Role.READER, Role.WRITER);

    @Test
    void onePassGivesEachContenderWhatTheRulesSay() {
        Random random = new Random(1);
        for (int round = 0; round < 2_000; round++) {
            List<ContenderName> own = new ArrayList<>();
            List<ContenderName> listed = new ArrayList<>();
            for (int i = 0, sequence = 0; i < 12; i++, sequence += random.nextInt(3)) {
                ContenderName name = new ContenderName("n" + i, ROLES.get(random.nextInt(ROLES.size())), sequence);
                if (random.nextBoolean()) {
                    own.add(name);
                }
                if (random.nextInt(4) > 0) {
                    listed.add(name);
                }
            }
            Collections.shuffle(listed, random);

            assertThat(Standing.ofEach(own, listed))
                    .isEqualTo(
                            own.stream().map(name -> byTheRules(name, listed)).toList());
        }
    }

    private static Standing byTheRules(ContenderName own, List<ContenderName> listed) {
        List<ContenderName> ahead = listed.stream()
                .filter(other -> other.sequence() < own.sequence())
                .toList();
        ContenderName blocker = ahead.stream()
                .filter(other -> own.role().waitsFor(other.role()))
                .max(Comparator.comparingInt(ContenderName::sequence))
                .orElse(null);
        return new Standing(listed.contains(own), ahead.size(), blocker);
    }
}
