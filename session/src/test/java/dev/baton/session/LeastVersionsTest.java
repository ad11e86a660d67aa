package dev.baton.session;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.baton.testkit.ChildJvm;
import dev.baton.testkit.LocalZooKeeper;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Execution(ExecutionMode.CONCURRENT)
class LeastVersionsTest {
    private static final Path DEBIANS_ZOOKEEPER = Path.of("/usr/share/java/zookeeper.jar");

    @Test
    void anOlderZooKeeperClientIsRefused() throws Exception {
        assumeTrue(
                Files.exists(DEBIANS_ZOOKEEPER) || System.getenv("BATON_REQUIRE_TOOLS") != null,
                "Debian's package zookeeper is not installed");
        assertThat(refusalWithFirstOnClassPath(DEBIANS_ZOOKEEPER)).contains("zookeeper 3.9.2 or later", "has 3.8.");
    }

    @Test
    void anOlderCuratorIsRefused(@TempDir Path jar) throws Exception {
        Path maven = Files.createDirectories(jar.resolve("META-INF/maven/org.apache.curator/curator-framework"));
        Files.writeString(maven.resolve("pom.properties"), "version=5.1.0\n");
        assertThat(refusalWithFirstOnClassPath(jar)).contains("curator-framework 5.5.0 or later", "has 5.1.0");
    }

    @ParameterizedTest
    @ValueSource(strings = {"3.9.2", "3.9.2-vendor-7", "3.9.10", "3.10.0-SNAPSHOT", "4.0", ""})
    void laterAndUnknownVersionsPass(String version) {
        assertThatCode(() -> LeastVersions.check("library", version, "3.9.2")).doesNotThrowAnyException();
    }

    private static String refusalWithFirstOnClassPath(Path library) throws Exception {
        String classPath = library + File.pathSeparator + System.getProperty("java.class.path");
        try (ChildJvm child =
                ChildJvm.start(List.of("-cp", classPath), Builds.class, "127.0.0.1:" + LocalZooKeeper.freePort())) {
            return child.readLine(Duration.ofSeconds(90));
        }
    }

    static final class Builds {
        public static void main(String[] servers) {
            try {
                SessionManager.builder(servers[0]).build().close();
            } catch (IncompatibleException e) {
                System.out.println(e.getMessage());
            }
        }
    }
}
