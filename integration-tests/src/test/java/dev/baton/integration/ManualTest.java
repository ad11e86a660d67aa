package dev.baton.integration;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Keeps the manual true to the code. */
class ManualTest {
    private static final Path ROOT = Path.of("..").toAbsolutePath().normalize();
    private static final Pattern JAVA_BLOCK = Pattern.compile("```java\n(.*?)```", Pattern.DOTALL);
    private static final Pattern ALERT = Pattern.compile("\\bBaton[A-Z]\\w+");
    private static final Pattern LINK = Pattern.compile("]\\((?!https?:|#)([^)#]+)[^)]*\\)");

    @Test
    void everyJavaExampleIsPartOfATest() throws IOException {
        List<String> tests = new ArrayList<>();
        for (Path source : files(path ->
                path.toString().contains("/src/test/java/") && path.toString().endsWith(".java"))) {
            tests.add(withoutLayout(Files.readString(source)));
        }
        Map<String, Path> examples = find(JAVA_BLOCK);
        assertThat(examples).isNotEmpty();
        examples.keySet().removeIf(example -> tests.stream().anyMatch(test -> test.contains(withoutLayout(example))));
        assertThat(examples).as("examples that no test holds").isEmpty();
    }

    @Test
    void everyLinkLeadsToAFile() throws IOException {
        for (Path page : pages()) {
            assertThat(LINK.matcher(Files.readString(page)).results().map(link -> page.resolveSibling(link.group(1))))
                    .as("links in %s", page)
                    .allMatch(Files::exists);
        }
    }

    @Test
    void theFrontPageListsEveryPage() throws IOException {
        String frontPage = Files.readString(ROOT.resolve("README.md"));
        assertThat(pages())
                .filteredOn(page -> page.getParent().endsWith("docs"))
                .isNotEmpty()
                .allMatch(page -> frontPage.contains("(docs/" + page.getFileName() + ")"));
    }

    @Test
    void theRunbookCoversExactlyTheAlerts() throws IOException {
        assertThat(alertsIn("docs/runbook.md")).isNotEmpty().hasSameElementsAs(alertsIn("docs/dashboards/alerts.yml"));
    }

    private static List<String> alertsIn(String file) throws IOException {
        return ALERT.matcher(Files.readString(ROOT.resolve(file)))
                .results()
                .map(name -> name.group())
                .toList();
    }

    private static Map<String, Path> find(Pattern pattern) throws IOException {
        Map<String, Path> found = new LinkedHashMap<>();
        for (Path page : pages()) {
            pattern.matcher(Files.readString(page)).results().forEach(match -> found.put(match.group(1), page));
        }
        return found;
    }

    private static String withoutLayout(String code) {
        return code.replaceAll("(?m)^import .*$", "").replaceAll("\\s+", "");
    }

    private static List<Path> pages() throws IOException {
        return files(path -> path.toString().endsWith(".md"));
    }

    private static List<Path> files(Predicate<Path> which) throws IOException {
        try (Stream<Path> all = Files.walk(ROOT)) {
            return all.filter(path -> !ROOT.relativize(path).toString().contains("target/"))
                    .filter(which)
                    .toList();
        }
    }
}
