package io.fiberboot.observe;

import static org.assertj.core.api.Assertions.assertThat;

import io.fiberboot.autoconfigure.FiberAutoConfiguration;
import io.fiberboot.autoconfigure.FiberObservabilityAutoConfiguration;
import io.fiberboot.testing.ForkedJvm;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.File;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;

class OptionalLibrariesTest {
    private static ApplicationContextRunner runner() {
        return new ApplicationContextRunner()
                .withConfiguration(
                        AutoConfigurations.of(FiberAutoConfiguration.class, FiberObservabilityAutoConfiguration.class))
                .withPropertyValues(
                        "fiber.schedulers.default.groups.exports.max-concurrency=1",
                        "management.endpoints.web.exposure.include=fibers")
                .withBean(Reports.class);
    }

    /** Makes one call, and prints which parts are there. */
    static final class Probe {
        public static void main(String[] args) {
            runner().run(context -> {
                String ranOn = context.getBean(Reports.class)
                        .quote(() -> Thread.currentThread().getName())
                        .join();
                List<String> parts = Stream.of("fiberEvents", "fiberMeters", "fibersEndpoint")
                        .filter(context::containsBean)
                        .toList();
                System.out.println(ranOn + " with " + String.join(" ", parts) + ".");
            });
        }
    }

    /** The jars really are missing. A filtering class loader would fool the conditions, but not the linker. */
    @ParameterizedTest
    @CsvSource({
        "micrometer-core, fiberEvents fibersEndpoint",
        "spring-boot-actuator, fiberEvents fiberMeters",
        "micrometer-core|spring-boot-actuator, fiberEvents"
    })
    void worksWithout(String jars, String parts) throws Exception {
        Pattern missing = Pattern.compile(jars);
        List<String> classPath = Stream.of(System.getProperty("java.class.path").split(File.pathSeparator))
                .filter(entry -> !missing.matcher(new File(entry).getName()).lookingAt())
                .toList();

        assertThat(ForkedJvm.run(Probe.class, "-cp", String.join(File.pathSeparator, classPath)))
                .contains("Reports.quote with " + parts + ".");
    }

    @Test
    void registryBeanIsAllThatTheMetersNeed() {
        runner().withBean(MeterRegistry.class, SimpleMeterRegistry::new).run(context -> {
            context.getBean(Reports.class).quote(() -> "done").join();

            MeterRegistry registry = context.getBean(MeterRegistry.class);
            assertThat(registry.get("fiber.completed")
                            .tags("group", "none", "priority", "high")
                            .counter()
                            .count())
                    .isOne();
        });
    }

    @Test
    void nothingIsAddedWhenFibersAreOff() {
        runner().withPropertyValues("fiber.enabled=false")
                .run(context -> assertThat(context)
                        .doesNotHaveBean(FiberMonitoring.class)
                        .doesNotHaveBean(FiberCallObserver.class)
                        .doesNotHaveBean(FibersEndpoint.class));
    }
}
