package dev.baton.spring;

import static dev.baton.spring.Apps.PATIENCE;
import static dev.baton.spring.Apps.ZOOKEEPER;
import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.queues.PutOptions;
import dev.baton.testkit.ChildJvm;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.core.NestedExceptionUtils;

/** Everything that the starter does not bring stays optional. */
class BareClassPathTest {
    private static final Pattern OPTIONAL = Pattern.compile(
            "spring-(tx|jdbc|test|web|cloud|boot-(test|actuator|health|web|tomcat|servlet|micrometer|http))|"
                    + "reactor|mockito|lettuce|tracing|tomcat|redis|testkit");

    /** Has no thread of its own, and its item comes after {@code main} has returned. */
    static class App {
        @Autowired
        ConfigurableApplicationContext context;

        @QueueListener(name = "orders")
        @Locked(name = "orders", key = "#order")
        void ship(String order) {
            System.out.println("result: shipped " + order);
            new Thread(context::close).start();
        }

        @ImportAutoConfiguration(BatonAutoConfiguration.class)
        static class Baton {}

        public static void main(String[] properties) throws Exception {
            SpringApplication application = new SpringApplication(App.class, Baton.class);
            for (String option : List.of("--baton.embedded.enabled=true", "--baton.queues.mail.store=redis")) {
                try {
                    application.run(properties[0], option).close();
                } catch (RuntimeException e) {
                    System.out.println("result: "
                            + NestedExceptionUtils.getMostSpecificCause(e).getMessage());
                }
            }
            application
                    .run(properties)
                    .getBean(Queues.class)
                    .get("orders", String.class)
                    .put("tea", PutOptions.NONE.withDelay(Duration.ofSeconds(1)), Duration.ofSeconds(30));
        }
    }

    @Test
    void anApplicationWithBootAloneNamesWhatItLacksAndWorksUntilItIsClosed() throws Exception {
        String classPath = Stream.of(System.getProperty("java.class.path").split(File.pathSeparator, -1))
                .filter(entry -> !OPTIONAL.matcher(ownName(Path.of(entry))).find())
                .collect(Collectors.joining(File.pathSeparator));
        try (ChildJvm app = ChildJvm.start(
                List.of("-XX:TieredStopAtLevel=1", "-cp", classPath),
                App.class,
                "--baton.connect-string=" + ZOOKEEPER.connectString() + "/bare")) {
            Duration patience = PATIENCE.multipliedBy(3);
            assertThat(app.awaitLine("result", patience)).contains("baton-testkit is not on the class path");
            assertThat(app.awaitLine("result", patience)).contains("baton-redis is not on the class path");
            assertThat(app.awaitLine("result", patience)).contains("shipped tea");
            assertThat(app.awaitExit(patience)).isZero();
        }
    }

    /** A jar's name, or that of the module whose classes these are. */
    private static String ownName(Path entry) {
        return (Files.isDirectory(entry) ? entry.getParent().getParent() : entry)
                .getFileName()
                .toString();
    }
}
