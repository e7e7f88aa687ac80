package io.fiberboot.autoconfigure;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import io.fiberboot.autoconfigure.FiberConfigurationProperties.GroupProperties;
import io.fiberboot.internal.support.FiberSetupException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.core.env.MutablePropertySources;
import org.springframework.core.env.PropertySource;
import org.springframework.core.env.StandardEnvironment;
import org.springframework.core.env.SystemEnvironmentPropertySource;

/** Reads settings from the property sources that a real application has. */
class SettingSourcesTest {
    @TempDir
    Path directory;

    private final Map<String, Object> variables = new HashMap<>();
    private final SpringApplicationBuilder application = new SpringApplicationBuilder(Empty.class)
            .web(WebApplicationType.NONE)
            .registerShutdownHook(false);

    static class Empty {}

    private FiberConfigurationProperties read(String yaml, String... arguments) throws IOException {
        return read(yaml, _ -> {}, arguments);
    }

    private FiberConfigurationProperties read(String yaml, Consumer<MutablePropertySources> change, String... arguments)
            throws IOException {
        Path file = Files.writeString(directory.resolve("application.yml"), yaml);
        StandardEnvironment environment = new StandardEnvironment();
        String name = StandardEnvironment.SYSTEM_ENVIRONMENT_PROPERTY_SOURCE_NAME;
        environment.getPropertySources().replace(name, new SystemEnvironmentPropertySource(name, variables));
        try (var context = application
                .environment(environment)
                .properties("spring.config.location=" + file.toUri())
                .run(arguments)) {
            change.accept(context.getEnvironment().getPropertySources());
            return SettingsReader.read(context.getEnvironment());
        }
    }

    private static PropertySource<Object> lookUpOnly(Map<String, String> values) {
        return new PropertySource<>("vault") {
            @Override
            public Object getProperty(String name) {
                return values.get(name);
            }
        };
    }

    private static Map<String, GroupProperties> groups(FiberConfigurationProperties properties) {
        return properties.schedulers().get("default").groups();
    }

    @Test
    void sourceThatCannotBeListedGivesItsValues() throws IOException {
        FiberConfigurationProperties properties = read(
                "fiber: {shutdown-timeout: 9s, priorities.urgent: 1, schedulers.night-batch.groups.envíos: }",
                sources -> sources.addFirst(lookUpOnly(Map.of(
                        "fiber.shutdown-timeout", "3s",
                        "fiber.priorities.urgent", "7",
                        "fiber.schedulers.default.threads", "5",
                        "fiber.schedulers.night-batch.groups.envíos.max-concurrency", "2"))));
        assertThat(properties.shutdownTimeout()).hasSeconds(3);
        assertThat(properties.priorities()).isEqualTo(Map.of("urgent", 7));
        assertThat(properties.schedulers().get("default").threads()).isEqualTo(5);
        assertThat(properties.schedulers().get("night-batch").groups())
                .isEqualTo(Map.of("envíos", new GroupProperties(2, 100_000, null)));
    }

    @Test
    void sourceThatCannotBeListedKeepsItsRank() throws IOException {
        assertThat(read(
                                "fiber.shutdown-timeout: 9s",
                                sources -> sources.addLast(lookUpOnly(Map.of("fiber.shutdown-timeout", "3s"))))
                        .shutdownTimeout())
                .hasSeconds(9);
    }

    @Test
    void sourceThatCannotBeListedIsCheckedAndCanSwitchFibersOff() {
        StandardEnvironment environment = new StandardEnvironment();
        environment
                .getPropertySources()
                .addFirst(lookUpOnly(Map.of("fiber.enabled", "false", "fiber.shutdown-timeout", "30")));
        assertThat(SettingsReader.isEnabled(environment)).isFalse();
        assertThatExceptionOfType(FiberSetupException.class)
                .isThrownBy(() -> SettingsReader.read(environment))
                .withMessageContainingAll("fiber.shutdown-timeout = '30'", "vault", "with its unit");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "fiber:\n  schedulers:\n    mail: {}\n    default.groups.free: { }",
                "fiber.schedulers: {mail: {}, default: {groups: {free: {}}}}\nother: a {} b",
                "a: &none {}\nfiber.schedulers: {mail: {<<: *none}, default.groups.free: *none}",
                "fiber.schedulers.mail: {}\n---\nfiber.schedulers.default.groups.free: {}\n---\n"
                        + "spring.config.activate.on-profile: other\nfiber.schedulers.inactive: {}"
            })
    void emptyMapDeclaresItsName(String yaml) throws IOException {
        FiberConfigurationProperties properties = read(yaml);
        assertThat(properties.schedulers()).containsOnlyKeys("default", "mail");
        assertThat(groups(properties)).isEqualTo(Map.of("free", new GroupProperties(null, 100_000, null)));
    }

    @Test
    void emptyMapInAFileOnTheClassPathDeclaresItsName() throws IOException {
        assertThat(read("", "--spring.config.location=classpath:bare-names.yml").schedulers())
                .containsOnlyKeys("default", "mail");
    }

    @Test
    void jsonMayHoldEmptyObjectsAndNulls() throws IOException {
        variables.put("SPRING_APPLICATION_JSON", """
                {"fiber": {"priorities": {}, "schedulers": {
                    "batch": {}, "mail": null, "default": {"groups": {"g": {"maxConcurrency": 2, "maxWait": null}}}}}}""");
        FiberConfigurationProperties properties = read("fiber.schedulers.default.groups.g.max-wait: 1s");
        assertThat(properties.schedulers()).containsOnlyKeys("default", "batch", "mail");
        assertThat(groups(properties)).isEqualTo(Map.of("g", new GroupProperties(2, 100_000, null)));
    }

    @Test
    void variablesFollowTheEnvironmentPrefix() throws IOException {
        application.environmentPrefix("shop");
        variables.put("SHOP_FIBER_SHUTDOWN_TIMEOUT", "3s");
        variables.put("OTHER_FIBER_SHUTDOWN_TIMEOUT", "4s");
        assertThat(read("").shutdownTimeout()).hasSeconds(3);
    }

    @Test
    void commandLineOverridesVariablesAndFile() throws IOException {
        variables.put("FIBER_SCHEDULERS_NIGHTBATCH_THREADS", "2");
        assertThat(read("fiber.schedulers.night-batch.threads: many", "--fiber.schedulers.nightBatch.threads=3")
                        .schedulers()
                        .get("night-batch")
                        .threads())
                .isEqualTo(3);
    }
}
