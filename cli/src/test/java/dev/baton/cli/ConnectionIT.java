package dev.baton.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.cli.common.Exit;
import dev.baton.locks.FairLock;
import dev.baton.session.SessionManager;
import dev.baton.testkit.LocalZooKeeper;
import dev.baton.testkit.SelfSignedStore;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class ConnectionIT extends OnOneServer {
    @Test
    void logsInFromTheEnvironmentOrAFile() throws Exception {
        SessionManager owner = keep(SessionManager.builder(SERVER.connectString())
                .digest("ops", "pass word")
                .build());
        FairLock.of(owner, path).withLabel("owner").acquire(PATIENCE);
        environment.putAll(Map.of("BATON_USER", "ops", "BATON_PASSWORD", "wrong-secret"));
        assertThat(baton("status PATH").error(Exit.DENIED))
                .contains(path, "--credentials")
                .doesNotContain("wrong-secret");

        Files.writeString(directory.resolve("login"), "User = ops\r\nPassword = pass word\r\n");
        TestProcess verbose = baton("status PATH --credentials login --verbose").exits(0);
        assertThat(verbose.out()).contains("owner");
        assertThat(verbose.err()).contains("org.apache.zookeeper").doesNotContain("pass word", "wrong-secret");

        environment.put("BATON_PASSWORD", "pass word\r");
        assertThat(baton("status PATH").output()).contains("owner");
    }

    @Test
    void aPasswordThatCannotBeDecodedIsRefusedRatherThanAltered() throws Exception {
        List<String> command = new ArrayList<>(
                List.of("sh", "-c", "BATON_USER=ops BATON_PASSWORD=$(printf 'caf\\351') exec \"$@\"", "sh"));
        command.addAll(commandOf("status PATH"));
        assertThat(start(command).error(Exit.USAGE))
                .contains("BATON_PASSWORD", "encoding")
                .doesNotContain("caf");
    }

    @Test
    void connectsOverTls() throws Exception {
        Path store = SelfSignedStore.create(directory.resolve("store.p12"), "changeit");
        LocalZooKeeper secure =
                keep(LocalZooKeeper.builder().tls(store, store, "changeit").start());
        environment.putAll(Map.of(
                "BATON_CONNECT",
                secure.secureConnectString(),
                "BATON_KEY_STORE",
                "store.p12",
                "BATON_KEY_STORE_PASSWORD",
                "changeit",
                "BATON_TRUST_STORE_PASSWORD",
                "changeit"));
        assertThat(baton("status --trust-store store.p12 --connect-timeout 1m").output())
                .isEqualTo("No locks, turns, queues, elections, schedules, shards or routes under /\n");
    }

    @Test
    void anUnreachableServerFailsWithOneLine() throws Exception {
        LocalZooKeeper stopped = keep(LocalZooKeeper.start());
        stopped.stopAll();
        assertThat(baton("status -c " + stopped.connectString()).error(Exit.UNREACHABLE))
                .contains("within 5 s", "refuses the connection", "Check --connect");
    }

    @Test
    void mistakesGetOneLineWithTheNextStep() throws Exception {
        assertThat(baton("lock locks/a -- true").error(Exit.USAGE)).contains("must start with /", "baton lock --help");
        assertThat(baton("lock PATH --timeout 30 -- true").error(Exit.USAGE)).contains("a number and a unit");
        assertThat(baton("status --password s3cret").error(Exit.USAGE))
                .contains("BATON_PASSWORD")
                .doesNotContain("s3cret");
        assertThat(baton("statsu").error(Exit.USAGE)).contains("Did you mean status?");
        environment.remove("BATON_CONNECT");
        assertThat(baton("status").error(Exit.USAGE)).contains("BATON_CONNECT");
    }

    @Test
    void theLocalServerKeepsItsDataAndGuardsItsPortAndDirectory() throws Exception {
        TestProcess first = baton("server --port 0 --data data");
        String address = first.awaitOutput("BATON_CONNECT=(127\\.0\\.0\\.1:\\d+)\n");
        String port = address.substring(address.indexOf(':') + 1);
        try (SessionManager session = SessionManager.builder(address).build()) {
            session.awaitConnected(PATIENCE);
            session.curator().create().forPath("/kept", "yes".getBytes(UTF_8));
        }
        assertThat(baton("server --port 0 --data data").error(Exit.FAILED)).contains("Another server is using");
        assertThat(baton("server --data other --port " + port).error(Exit.FAILED))
                .contains(port, "--port");
        assertThat(first.signal("TERM").exits(143).err()).isEmpty();

        String again = baton("server --port 0 --data data").awaitOutput("BATON_CONNECT=(.*)\n");
        SessionManager session = keep(SessionManager.builder(again).build());
        session.awaitConnected(PATIENCE);
        assertThat(session.curator().getData().forPath("/kept")).asString(UTF_8).isEqualTo("yes");
    }

    @Test
    void bashCompletesCommands() throws Exception {
        Files.writeString(directory.resolve("completion"), baton("completion").output());
        String script =
                "source completion; COMP_WORDS=(baton queue dead re); COMP_CWORD=3; COMP_LINE='baton queue dead re'; _complete_baton; echo ${COMPREPLY[@]}";
        assertThat(start(List.of(tool("bash"), "-c", script)).exits(0).out()).isEqualTo("requeue\n");
    }
}
