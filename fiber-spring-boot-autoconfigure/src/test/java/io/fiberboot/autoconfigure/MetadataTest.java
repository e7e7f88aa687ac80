package io.fiberboot.autoconfigure;

import static org.assertj.core.api.Assertions.assertThat;

import com.jayway.jsonpath.DocumentContext;
import com.jayway.jsonpath.JsonPath;
import io.fiberboot.autoconfigure.FiberConfigurationProperties.GroupProperties;
import io.fiberboot.autoconfigure.FiberConfigurationProperties.SchedulerProperties;
import io.fiberboot.scheduler.SchedulerPolicy;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.springframework.boot.context.properties.bind.DataObjectPropertyName;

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

    private static Stream<String> keys(String prefix, Class<?> section) {
        return Stream.of(section.getRecordComponents()).flatMap(component -> {
            String key = prefix + DataObjectPropertyName.toDashedForm(component.getName());
            return component.getType().isRecord() ? keys(key + ".", component.getType()) : Stream.of(key);
        });
    }

    @Test
    void everyKeyIsDescribed() {
        assertThat(Stream.concat(
                        keys("fiber.", FiberConfigurationProperties.class), keys(DEFAULT, SchedulerProperties.class)))
                .allSatisfy(key -> assertThat(property(key, "description"))
                        .as(key)
                        .singleElement()
                        .asString()
                        .isNotBlank());
        assertThat(property(DEFAULT + "groups", "description"))
                .singleElement()
                .asString()
                .contains(keys("", GroupProperties.class).toList());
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
