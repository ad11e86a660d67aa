package dev.baton.session.internal.line;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.baton.session.IncompatibleException;
import dev.baton.session.InvalidInputException;
import dev.baton.session.SessionManager;
import dev.baton.session.internal.recipe.StoredFormat;
import dev.baton.session.internal.wire.Paths;
import java.util.Locale;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.Tuple;
import net.jqwik.api.constraints.IntRange;
import org.apache.zookeeper.common.PathUtils;

class ParserPropertiesTest {
    private static final StoredFormat FORMAT = new StoredFormat("sample", 2);

    @Provide
    Arbitrary<String> nearMisses() {
        Arbitrary<String> pieces = Arbitraries.of(
                "/",
                ".",
                "-",
                ":",
                ",",
                "[",
                "]",
                " ",
                "\n",
                "\u001b",
                "lock-",
                "__READ__",
                "__lock__",
                "0000000007",
                "99999",
                "baton-sample/",
                "zookeeper",
                "1",
                "3");
        return Arbitraries.frequencyOf(
                        Tuple.of(6, pieces),
                        Tuple.of(1, Arbitraries.strings().all().ofMaxLength(3)))
                .list()
                .ofMaxSize(6)
                .map(parts -> String.join("", parts));
    }

    @Property(seed = "1", tries = 300)
    void contenderNamesRoundTrip(@ForAll String id, @ForAll Role role, @ForAll @IntRange int sequence) {
        String name = ContenderName.prefix(id, role) + String.format(Locale.ROOT, "%010d", sequence);
        assertThat(ContenderName.parse(name)).isEqualTo(new ContenderName(name, role, sequence));
    }

    @Property(seed = "2", tries = 3_000)
    void onlyAMarkerAndTenDigitsMakeAContender(@ForAll("nearMisses") String name) {
        boolean contender = name.matches("(?s).*(lock-|__READ__|__lock__)\\d{10}")
                && Long.parseLong(name.substring(name.length() - 10)) <= Integer.MAX_VALUE;
        assertThat(ContenderName.parse(name) != null).isEqualTo(contender);
    }

    @Property(seed = "3", tries = 300)
    void recordsRoundTripAndNewerOnesAreRefusedByName(@ForAll byte[] body) {
        assertThat(FORMAT.unwrap("/p", FORMAT.wrap(body))).isEqualTo(body);
        assertThatThrownBy(() -> FORMAT.unwrap("/p", new StoredFormat("sample", 3).wrap(body)))
                .isInstanceOf(IncompatibleException.class)
                .hasMessageContainingAll("/p", "baton-sample/3");
    }

    @Property(seed = "4", tries = 3_000)
    void garbageIsNoRecord(@ForAll("nearMisses") String text) {
        try {
            FORMAT.unwrap("/p", text.getBytes(UTF_8));
            assertThat(text).matches("(?s)baton-sample/\\d+\n.*");
        } catch (IncompatibleException e) {
            assertThat(e).hasMessageContaining("/p");
        }
    }

    @Property(seed = "5", tries = 3_000)
    void aPathIsLegalOrRefusedInPrintableWords(@ForAll("nearMisses") String text) {
        try {
            PathUtils.validatePath(Paths.checked("/" + text));
        } catch (InvalidInputException e) {
            assertThat(e.getMessage()).doesNotContainPattern("\\p{Cntrl}");
        }
    }

    @Property(seed = "6", tries = 300)
    void aConnectStringIsReadOrRefusedInPrintableWords(@ForAll("nearMisses") String text) {
        try {
            assertThat(SessionManager.builder(text)).isNotNull();
        } catch (InvalidInputException e) {
            assertThat(e.getMessage()).doesNotContainPattern("\\p{Cntrl}");
        }
    }
}
