package io.fiberboot;

import static com.tngtech.archunit.base.DescribedPredicate.alwaysTrue;
import static com.tngtech.archunit.base.DescribedPredicate.not;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.belongToAnyOf;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.base.DescribedPredicate;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaMember;
import com.tngtech.archunit.core.domain.JavaMethod;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import io.fiberboot.fiber.Fiber;
import io.fiberboot.fiber.FiberContext;
import io.fiberboot.fiber.FiberManager;
import io.fiberboot.fiber.ThisFiber;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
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
            "io.fiberboot.annotation",
            "io.fiberboot.internal.declaration",
            "io.fiberboot.internal.context",
            "io.fiberboot.internal.transaction",
            "io.fiberboot.internal.messaging",
            "io.fiberboot.internal.aop",
            "io.fiberboot.jdbc",
            "io.fiberboot.internal.http",
            "io.fiberboot.http",
            "io.fiberboot.web",
            "io.fiberboot.internal.web",
            "io.fiberboot.observe",
            "io.fiberboot.autoconfigure");

    private static final List<String> RUNTIME = List.of("io.fiberboot.internal.task", "io.fiberboot.internal.carrier");

    /** The API's static entry points may call the runtime, and {@code Fiber} has its superclass there. */
    private static final DescribedPredicate<JavaClass> HAS_ENTRY_POINTS =
            belongToAnyOf(Fiber.class, FiberContext.class, FiberManager.class, ThisFiber.class);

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
                    .and(RUNTIME.contains(LAYERS.get(layer)) ? not(HAS_ENTRY_POINTS) : alwaysTrue())
                    .should()
                    .dependOnClassesThat()
                    .resideInAPackage(LAYERS.get(layer))
                    .check(main);
        }
    }

    @Test
    void theApiReachesTheRuntimeOnlyFromInsideStaticMethods() {
        for (JavaClass api : main.that(HAS_ENTRY_POINTS)) {
            for (JavaMember member : api.getMembers()) {
                if (!member.getModifiers().contains(JavaModifier.PRIVATE)) {
                    assertThat(member.getAllInvolvedRawTypes())
                            .as(member.getFullName())
                            .noneMatch(ArchitectureTest::isRuntime);
                }
                if (member instanceof JavaMethod method
                        && !method.getModifiers().contains(JavaModifier.STATIC)) {
                    assertThat(method.getAccessesFromSelf()).noneMatch(access -> isRuntime(access.getTargetOwner()));
                }
            }
        }
    }

    private static boolean isRuntime(JavaClass type) {
        return RUNTIME.contains(type.getPackageName());
    }

    @Test
    void theFiberPackageHidesNoMember() throws IOException {
        try (Stream<Path> sources = Files.list(Path.of("src/main/java/io/fiberboot/fiber"))) {
            assertThat(sources)
                    .isNotEmpty()
                    .allSatisfy(source -> assertThat(source).content().doesNotContain("@hidden"));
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
