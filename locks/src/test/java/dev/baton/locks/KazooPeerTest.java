package dev.baton.locks;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.baton.session.Participant;
import dev.baton.session.SessionManager;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Python's kazoo on the same path, set up as the manual says. */
class KazooPeerTest extends LockTestBase {
    /** Debian installs kazoo for this interpreter alone. */
    private static final String PYTHON = "/usr/bin/python3";

    private static final String CONNECT = """
            import sys
            from kazoo.client import KazooClient
            zk = KazooClient(sys.argv[1])
            zk.start(60)
            path = sys.argv[2]
            """;

    private final List<Process> pythons = new ArrayList<>();

    @BeforeAll
    static void requireKazoo() throws Exception {
        boolean installed = Files.isExecutable(Path.of(PYTHON))
                && new ProcessBuilder(PYTHON, "-c", "import kazoo").start().waitFor() == 0;
        assumeTrue(installed || System.getenv("BATON_REQUIRE_TOOLS") != null, "python3-kazoo is not installed");
    }

    @AfterEach
    void stopPython() {
        pythons.forEach(Process::destroyForcibly);
    }

    @Test
    void bothRaiseOneCounterAndNoStepIsLost() throws Exception {
        String counter = path + "-counter";
        zooKeeper.client().create().creatingParentsIfNeeded().forPath(path);
        zooKeeper.client().create().forPath(counter, bytes("0"));
        SessionManager session = session();
        Process python = python("""
                lock = zk.Lock(path, "billing", extra_lock_patterns=["-lock-"])
                print("ready", flush=True)
                for _ in range(200):
                    with lock:
                        count = int(zk.get(path + "-counter")[0])
                        zk.set(path + "-counter", str(count + 1).encode())
                """);
        assertThat(python.inputReader().readLine()).isEqualTo("ready");

        for (int i = 0; i < 200; i++) {
            try (Hold hold = FairLock.of(session, path).acquire(LONG)) {
                int count =
                        Integer.parseInt(new String(session.curator().getData().forPath(counter), UTF_8));
                session.curator().setData().forPath(counter, bytes(Integer.toString(count + 1)));
            }
        }

        assertThat(python.waitFor()).isZero();
        assertThat(session.curator().getData().forPath(counter)).asString().isEqualTo("400");
    }

    @Test
    void readersShareAndWritersExcludeAcrossTheLibraries() throws Exception {
        zooKeeper.client().create().creatingParentsIfNeeded().forPath(path);
        FairReadWriteLock ours = FairReadWriteLock.of(session(), path);
        Hold read = ours.readLock().acquire(LONG);
        Process python = python("""
                read = zk.ReadLock(path, "billing", extra_lock_patterns=["__WRIT__"])
                write = zk.WriteLock(path, "billing", extra_lock_patterns=["__WRIT__", "__READ__"])
                print(write.acquire(blocking=False), read.acquire(blocking=False), flush=True)
                input()
                read.release()
                print(write.acquire(blocking=False), flush=True)
                input()
                """);
        assertThat(python.inputReader().readLine()).isEqualTo("False True");
        read.release(LONG);
        assertThat(ours.writeLock().tryAcquire()).isEmpty();
        ours.readLock().tryAcquire().orElseThrow().release(LONG);

        python.outputWriter().append('\n').flush();
        assertThat(python.inputReader().readLine()).isEqualTo("True");
        assertThat(ours.readLock().tryAcquire()).isEmpty();
        assertThat(ours.readLock().participants(LONG))
                .extracting(Participant::label)
                .containsExactly("billing");
    }

    private Process python(String script) throws IOException {
        Process python = new ProcessBuilder(PYTHON, "-c", CONNECT + script, zooKeeper.connectString(), path)
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start();
        pythons.add(python);
        return python;
    }
}
