package dev.baton.integration.released;

import static dev.baton.integration.released.ReleasedClient.FOLDER;
import static dev.baton.integration.released.ReleasedClient.ROOT;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

/** Covers what japicmp cannot notice: a released jar that was replaced, and a module that is gone or not compared. */
class ReleasedJarsTest {
    @Test
    void everyReleasedJarIsThereUnchanged() throws Exception {
        List<String> sums = new ArrayList<>();
        for (Path jar : ReleasedClient.jars()) {
            byte[] digest = MessageDigest.getInstance("SHA-256").digest(Files.readAllBytes(jar));
            sums.add(HexFormat.of().formatHex(digest) + "  " + jar.getFileName());
        }

        assertThat(sums).isNotEmpty().isEqualTo(Files.readAllLines(FOLDER.resolve("SHA256SUMS")));
    }

    @Test
    void everyReleasedLibraryIsStillBuiltComparedAndInTheBom() throws IOException {
        List<String> released = ReleasedClient.jars().stream()
                .map(jar -> jar.getFileName().toString().replace(".jar", ""))
                .toList();
        List<String> built = new ArrayList<>();
        for (String module : find(ROOT, "<module>(.+)</module>")) {
            built.addAll(find(ROOT.resolve(module), "(?s)</parent>.*?<artifactId>(.+?)</artifactId>"));
        }

        assertThat(built).containsAll(released);
        assertThat(find(ROOT, "<includeModule>(.+)</includeModule>")).hasSameElementsAs(released);
        assertThat(find(ROOT.resolve("bom"), "<artifactId>(.+)</artifactId>")).containsAll(released);
    }

    private static List<String> find(Path module, String regex) throws IOException {
        String pom = Files.readString(module.resolve("pom.xml")).replaceAll("(?s)<!--.*?-->", "");
        return Pattern.compile(regex)
                .matcher(pom)
                .results()
                .map(match -> match.group(1))
                .toList();
    }
}
