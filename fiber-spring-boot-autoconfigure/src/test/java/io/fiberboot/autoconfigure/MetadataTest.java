package io.fiberboot.autoconfigure;

import static org.assertj.core.api.Assertions.assertThat;

import com.jayway.jsonpath.DocumentContext;
import com.jayway.jsonpath.JsonPath;
import io.fiberboot.scheduler.SchedulerPolicy;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class MetadataTest {
    private static final String DEFAULT = "fiber.schedulers.default.";

    private final DocumentContext metadata;

    MetadataTest() throws Exception {
        Path classes = Path.of(FiberAutoConfiguration.class
                .getProtectionDomain()
                .getCodeSource()
                .getLocation()
                .toURI());
        metadata = JsonPath.parse(Files.readString(classes.resolve("META-INF/spring-configuration-metadata.json")));
    }

    private List<Object> property(String name, String field) {
        return metadata.read("$.properties[?(@.name == '" + name + "')]." + field);
    }

    @Test
    void everyKeyIsDescribed() {
        assertThat(Stream.of(
                                SettingsReader.ROOT_KEYS.keySet().stream().map("fiber."::concat),
                                SettingsReader.SCHEDULER_KEYS.keySet().stream().map(DEFAULT::concat),
                                Stream.of("fiber.priorities", "fiber.schedulers", DEFAULT + "groups"))
                        .flatMap(keys -> keys))
                .allSatisfy(key -> assertThat(property(key, "description"))
                        .as(key)
                        .singleElement()
                        .asString()
                        .isNotBlank());
        assertThat(property(DEFAULT + "groups", "description"))
                .singleElement()
                .asString()
                .contains(SettingsReader.GROUP_KEYS.keySet());
    }

    @Test
    void describedDefaultsAreTheRealOnes() {
        SchedulerPolicy policy = SchedulerPolicy.builder().build();
        assertThat(property(DEFAULT + "algorithm", "defaultValue")).containsExactly(Algorithms.DEFAULT);
        assertThat(property(DEFAULT + "capacity", "defaultValue")).containsExactly(policy.capacity());
        assertThat(property(DEFAULT + "spare-threads", "defaultValue")).containsExactly(policy.spareThreads());
        assertThat(property(DEFAULT + "time-slice", "defaultValue"))
                .containsExactly(policy.timeSlice().toMillis() + "ms");
    }

    @Test
    void algorithmsAndTheDefaultSchedulerAreHinted() {
        List<String> algorithms = metadata.read("$.hints[?(@.name == '" + DEFAULT + "algorithm')].values[*].value");
        List<String> schedulers = metadata.read("$.hints[?(@.name == 'fiber.schedulers.keys')].values[*].value");
        assertThat(algorithms).containsExactlyInAnyOrderElementsOf(Algorithms.BUILT_IN.keySet());
        assertThat(schedulers).containsExactly("default");
    }
}
