package dev.baton.integration;

import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideOutsideOfPackages;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaMember;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.zookeeper.ZooKeeper;
import org.jspecify.annotations.NullMarked;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.EnumSource.Mode;

class ArchitectureTest {
    /** Each module's directory, and the packages below {@code dev.baton} that it may use. */
    enum Part {
        TESTKIT("testkit", "testkit"),
        SESSION("session", "session"),
        LOCKS("locks", "locks|session"),
        QUEUES("queues", "queues|session"),
        ELECTION("election", "election|session"),
        SCHEDULES("schedules", "schedules|session"),
        SHARDS("shards", "shards|session"),
        REGISTRY("registry", "registry|session"),
        REDIS("adapters/redis", "redis|queues|session"),
        SPRING("adapters/spring-boot", "spring|locks|queues|election|schedules|shards|registry|session|redis|testkit"),
        TESTKIT_RECIPES("testkit-recipes", "testkit|queues|schedules|shards|session|spring"),
        CLI("cli", "cli|locks|queues|redis|election|schedules|shards|registry|session|testkit");

        private final String directory;
        private final String allowed;

        Part(String directory, String uses) {
            this.directory = directory;
            this.allowed = "dev.baton.(" + uses + ")..";
        }
    }

    private static final String WALL_CLOCK =
            "java\\.(lang\\.System\\.currentTimeMillis|time\\.(\\w+\\.now|Clock|InstantSource)|util\\.Date).*";
    private static final Map<Part, JavaClasses> IMPORTED = new EnumMap<>(Part.class);

    @ParameterizedTest
    @EnumSource
    void aModuleUsesOnlyThoseBelowIt(Part part) {
        noClasses()
                .should()
                .dependOnClassesThat(resideInAPackage("dev.baton..").and(resideOutsideOfPackages(part.allowed)))
                .check(classesOf(part));
    }

    @Test
    void eachPackageOfTheSessionUsesOnlyThoseBeforeIt() {
        List<String> order = List.of("runtime", "wire", "client", "recipe", "line");
        assertThat(classesOf(Part.SESSION).stream()
                        .filter(type ->
                                isInternal(type) && !type.getSimpleName().equals("package-info"))
                        .map(type -> type.getPackageName().replace("dev.baton.session.internal.", "")))
                .hasSameElementsAs(order);
        for (int i = 1; i < order.size(); i++) {
            noClasses()
                    .that()
                    .resideInAPackage("..internal.(" + String.join("|", order.subList(0, i)) + ")")
                    .should()
                    .dependOnClassesThat()
                    .resideInAPackage("..internal." + order.get(i))
                    .check(classesOf(Part.SESSION));
        }
    }

    @ParameterizedTest
    @EnumSource(
            mode = Mode.EXCLUDE,
            names = {"REGISTRY", "CLI"})
    void noOtherModuleNeedsJackson(Part part) {
        noClasses()
                .that()
                .doNotHaveFullyQualifiedName("dev.baton.queues.JsonCodec")
                .should()
                .dependOnClassesThat()
                .resideInAPackage("..jackson..")
                .check(classesOf(part));
    }

    @ParameterizedTest
    @EnumSource(
            mode = Mode.EXCLUDE,
            names = {"TESTKIT", "CLI"})
    void recipesReachZooKeeperOnlyThroughTheWire(Part part) {
        noClasses()
                .that()
                .resideOutsideOfPackages(
                        "dev.baton.session", "dev.baton.session.internal.wire", "dev.baton.spring.internal.config")
                .should()
                .dependOnClassesThat()
                .resideInAPackage("org.apache.curator..")
                .orShould()
                .dependOnClassesThat()
                .areAssignableTo(ZooKeeper.class)
                .check(classesOf(part));
    }

    @ParameterizedTest
    @EnumSource(names = {"SESSION", "LOCKS", "QUEUES", "ELECTION", "SCHEDULES", "SHARDS", "REGISTRY"})
    void onlyTheLoopReadsTheWallClock(Part part) {
        assertThat(callersOf(WALL_CLOCK, part))
                .isEqualTo(
                        part == Part.SESSION
                                ? List.of("dev.baton.session.internal.runtime.SerialLoop.wallMillis()")
                                : List.of());
    }

    @ParameterizedTest
    @EnumSource(names = {"SESSION", "LOCKS", "ELECTION", "SCHEDULES", "SHARDS"})
    void aJumpOfTheWallClockCannotMoveATimeoutOrALease(Part part) {
        assertThat(callersOf(".*\\.wallMillis\\(\\)", part)).isEmpty();
    }

    @ParameterizedTest
    @EnumSource
    void theApiHasNoRecords(Part part) {
        assertThat(api(part)).isNotEmpty().noneMatch(JavaClass::isRecord);
    }

    @ParameterizedTest
    @EnumSource
    void theApiShowsNoInternalType(Part part) {
        List<String> leaks = api(part)
                .flatMap(type -> type.getMembers().stream())
                .filter(member -> member.getModifiers().contains(JavaModifier.PUBLIC)
                        && !member.getModifiers().contains(JavaModifier.SYNTHETIC))
                .filter(member -> member.getAllInvolvedRawTypes().stream().anyMatch(ArchitectureTest::isInternal))
                .map(JavaMember::getFullName)
                .toList();
        assertThat(leaks).isEmpty();
    }

    @ParameterizedTest
    @EnumSource
    void everyPackageIsNullMarked(Part part) {
        assertThat(classesOf(part))
                .isNotEmpty()
                .allMatch(type -> type.getPackage().isAnnotatedWith(NullMarked.class));
    }

    /** Read from the build's output: as a dependency, the starter would configure the Spring peers' applications. */
    private static JavaClasses classesOf(Part part) {
        Path classes = Path.of("..", part.directory, "target/classes");
        assumeTrue(Files.isDirectory(classes) || System.getenv("BATON_REQUIRE_TOOLS") != null, part + " is not built");
        return IMPORTED.computeIfAbsent(part, unused -> new ClassFileImporter().importPath(classes));
    }

    /** Method references count as calls. */
    private static List<String> callersOf(String targets, Part part) {
        return classesOf(part).stream()
                .flatMap(type -> type.getAccessesFromSelf().stream())
                .filter(access -> access.getTarget().getFullName().matches(targets))
                .map(access -> access.getOrigin().getFullName())
                .toList();
    }

    /** The command line is a program: below its entry point, classes are public only so that its packages can share them. */
    private static Stream<JavaClass> api(Part part) {
        return classesOf(part).stream()
                .filter(type -> isPublic(type) && !isInternal(type))
                .filter(type -> !type.getPackageName().startsWith("dev.baton.cli."));
    }

    private static boolean isPublic(JavaClass type) {
        return type.getModifiers().contains(JavaModifier.PUBLIC)
                && type.getEnclosingClass().map(ArchitectureTest::isPublic).orElse(true);
    }

    private static boolean isInternal(JavaClass type) {
        return type.getPackageName().matches("dev\\.baton\\..*\\.internal(\\..*)?");
    }
}
