package dev.baton.session;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.List;
import java.util.Properties;
import java.util.regex.Pattern;
import org.apache.curator.framework.CuratorFramework;
import org.apache.zookeeper.Version;

/** Refuses libraries that are too old. With an older ZooKeeper client, a session would connect and then hear of no change. */
final class LeastVersions {
    private static final String ZOOKEEPER = "3.9.2";
    private static final String CURATOR = "5.5.0";
    private static final Pattern NUMBER = Pattern.compile("\\d{1,9}");

    private LeastVersions() {}

    static void check() {
        check("org.apache.zookeeper:zookeeper", Version.getVersion(), ZOOKEEPER);
        for (String artifact : List.of("curator-framework", "curator-client")) {
            check("org.apache.curator:" + artifact, curatorVersion(artifact), CURATOR);
        }
    }

    /** A version that cannot be told, as in some repackaged jars, passes. */
    static void check(String library, String found, String least) {
        int[] numbers = numbers(found);
        if (numbers.length > 0 && Arrays.compare(numbers, numbers(least)) < 0) {
            throw new IncompatibleException(
                    "Baton needs " + library + " " + least + " or later, but the class path has " + found
                            + "; raise it in your build's dependency management");
        }
    }

    private static int[] numbers(String version) {
        return NUMBER.matcher(version)
                .results()
                .mapToInt(number -> Integer.parseInt(number.group()))
                .toArray();
    }

    /** Not from the manifest, which in a merged jar is the application's. */
    private static String curatorVersion(String artifact) {
        Properties maven = new Properties();
        try (InputStream file = CuratorFramework.class.getResourceAsStream(
                "/META-INF/maven/org.apache.curator/" + artifact + "/pom.properties")) {
            if (file != null) {
                maven.load(file);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return maven.getProperty("version", "");
    }
}
