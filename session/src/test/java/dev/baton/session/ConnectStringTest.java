package dev.baton.session;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ConnectStringTest {
    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            ignoreLeadingAndTrailingWhitespace = false,
            value = {
                "zk1:2181,zk2:2182|zk1:2181,zk2:2182|''",
                " zk1 : 2181 , zk2 , |zk1:2181,zk2:2181|''",
                "zk1/|zk1:2181|''",
                "zk1,zk2:1/apps/shop/ |zk1:2181,zk2:1|/apps/shop",
                "[::1]:2182,[fe80::1%eth0],::1 /a|[::1]:2182,[fe80::1%eth0]:2181,[::1]:2181|/a"
            })
    void readsWhatPeopleType(String typed, String hosts, String chroot) {
        assertThat(ConnectString.parse(typed + "\r\n").hosts()).isEqualTo(hosts);
        assertThat(ConnectString.parse(typed).chroot()).isEqualTo(chroot);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "' , '|names no server",
                "zk1 zk2|commas",
                "zk1;zk2|commas",
                "zk1:port|not host or host:port",
                "zk1:70000|between 1 and 65535",
                "::1:2181|brackets",
                "zk://zk1|no scheme",
                "zk1//a|Illegal path",
                "zk1:2181/a,zk2:2181/a|once, at the end",
                "user:hunter2@zk1|no credentials"
            })
    void namesWhatIsWrong(String typed, String cause) {
        assertThatThrownBy(() -> SessionManager.builder(typed))
                .isInstanceOf(InvalidInputException.class)
                .hasMessageContaining(cause)
                .hasMessageNotContaining("hunter2");
    }
}
