package io.fiberboot;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import java.util.List;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
    private static final List<String> LAYERS = List.of(
            "io.fiberboot.internal.concurrent",
            "io.fiberboot.internal.platform",
            "io.fiberboot.fiber",
            "io.fiberboot.internal.task",
            "io.fiberboot.internal.carrier",
            "io.fiberboot.internal.gate",
            "io.fiberboot.algorithm",
            "io.fiberboot.sync",
            "io.fiberboot.scheduler",
            "io.fiberboot.internal.support",
            "io.fiberboot.internal.messaging",
            "io.fiberboot.annotation",
            "io.fiberboot.internal.declaration",
            "io.fiberboot.internal.context",
            "io.fiberboot.internal.transaction",
            "io.fiberboot.internal.aop",
            "io.fiberboot.jdbc",
            "io.fiberboot.web",
            "io.fiberboot.observe",
            "io.fiberboot.autoconfigure");

    private final JavaClasses main = new ClassFileImporter()
            .withImportOption(location -> !location.contains("/test-classes/"))
            .importPackages("io.fiberboot");

    private static String[] layers(int from, int to) {
        return LAYERS.subList(from, to).toArray(String[]::new);
    }

    @Test
    void aPackageUsesOnlyThoseBelowIt() {
        classes().should().resideInAnyPackage(layers(0, LAYERS.size())).check(main);
        for (int layer = 1; layer < LAYERS.size(); layer++) {
            noClasses()
                    .that()
                    .resideInAnyPackage(layers(0, layer))
                    .should()
                    .dependOnClassesThat()
                    .resideInAPackage(LAYERS.get(layer))
                    .check(main);
        }
    }

    @Test
    void theRuntimeNeedsOnlyTheJdk() {
        classes()
                .that()
                .resideInAnyPackage(layers(0, LAYERS.indexOf("io.fiberboot.internal.support")))
                .should()
                .onlyDependOnClassesThat()
                .resideInAnyPackage("io.fiberboot..", "java..", "org.jspecify..", "com.google.errorprone.annotations..")
                .check(main);
    }
}
