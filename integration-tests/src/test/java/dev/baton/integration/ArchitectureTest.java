package dev.baton.integration;

import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaMember;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.util.List;
import java.util.stream.Stream;
import org.apache.zookeeper.ZooKeeper;
import org.jspecify.annotations.NullMarked;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
    private static final List<String> RECIPES = List.of("locks", "queues", "election", "registry");
    private static final JavaClasses LIBRARY = new ClassFileImporter()
            .withImportOption(new ImportOption.DoNotIncludeTests())
            .withImportOption(location -> !location.contains("-tests.jar"))
            .importPackages(Stream.concat(Stream.of("session"), RECIPES.stream())
                    .map(module -> "dev.baton." + module)
                    .toList());

    @Test
    void eachModuleDependsOnTheSessionAlone() {
        for (String module :
                Stream.concat(Stream.of("session"), RECIPES.stream()).toList()) {
            String own = "dev.baton." + module + "..";
            noClasses()
                    .that()
                    .resideInAPackage(own)
                    .should()
                    .dependOnClassesThat(resideInAPackage("dev.baton..")
                            .and(JavaClass.Predicates.resideOutsideOfPackages(own, "dev.baton.session..")))
                    .check(LIBRARY);
        }
    }

    @Test
    void onlyTheRegistryNeedsJackson() {
        noClasses()
                .that()
                .resideOutsideOfPackage("dev.baton.registry..")
                .should()
                .dependOnClassesThat()
                .resideInAPackage("..jackson..")
                .check(LIBRARY);
    }

    @Test
    void recipesReachZooKeeperOnlyThroughTheWire() {
        noClasses()
                .that()
                .resideOutsideOfPackage("dev.baton.session")
                .should()
                .dependOnClassesThat()
                .resideInAPackage("org.apache.curator..")
                .orShould()
                .dependOnClassesThat()
                .areAssignableTo(ZooKeeper.class)
                .check(LIBRARY);
    }

    @Test
    void theApiHasNoRecords() {
        classes()
                .that()
                .arePublic()
                .and()
                .resideOutsideOfPackage("..internal")
                .should()
                .notBeRecords()
                .check(LIBRARY);
    }

    @Test
    void theApiShowsNoInternalType() {
        List<String> leaks = LIBRARY.stream()
                .filter(type -> isPublic(type) && !isInternal(type))
                .flatMap(type -> type.getMembers().stream())
                .filter(member -> member.getModifiers().contains(JavaModifier.PUBLIC)
                        && !member.getModifiers().contains(JavaModifier.SYNTHETIC))
                .filter(member -> member.getAllInvolvedRawTypes().stream().anyMatch(ArchitectureTest::isInternal))
                .map(JavaMember::getFullName)
                .toList();
        assertThat(leaks).isEmpty();
    }

    @Test
    void everyPackageIsNullMarked() {
        assertThat(LIBRARY).isNotEmpty().allMatch(type -> type.getPackage().isAnnotatedWith(NullMarked.class));
    }

    private static boolean isPublic(JavaClass type) {
        return type.getModifiers().contains(JavaModifier.PUBLIC)
                && type.getEnclosingClass().map(ArchitectureTest::isPublic).orElse(true);
    }

    private static boolean isInternal(JavaClass type) {
        return type.getPackageName().matches("dev\\.baton\\..*\\.internal");
    }
}
