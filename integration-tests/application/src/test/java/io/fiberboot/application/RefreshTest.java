package io.fiberboot.application;

import static org.assertj.core.api.Assertions.assertThat;

import io.fiberboot.scheduler.GroupLimits;
import io.fiberboot.scheduler.ScheduleGroup;
import io.fiberboot.scheduler.Scheduler;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.cloud.context.refresh.ContextRefresher;
import org.springframework.context.ConfigurableApplicationContext;

@ExtendWith(OutputCaptureExtension.class)
class RefreshTest {
    @EnableAutoConfiguration
    static class Application {}

    @TempDir
    Path folder;

    @Test
    void refreshAppliesWhatHasChangedAndABadValueNothing(CapturedOutput log) throws IOException {
        write(100, "2", "acme: {weight: 3}");
        try (ConfigurableApplicationContext context = new SpringApplicationBuilder(Application.class)
                .run("--spring.config.location="
                        + folder.resolve("application.yml").toUri())) {
            ContextRefresher refresher = context.getBean(ContextRefresher.class);
            Scheduler scheduler = context.getBean(Scheduler.class);
            ScheduleGroup mail = scheduler.group("mail").orElseThrow();
            assertThat(scheduler.manager().tenantWeights()).isEqualTo(Map.of("acme", 3));
            mail.setLimits(GroupLimits.of(7));

            write(200, "many", "acme: {weight: 4}");
            refresher.refresh();
            assertThat(log).contains("No fiber setting was changed", "max-concurrency = 'many' is not valid");
            assertThat(scheduler.manager().capacity()).isEqualTo(100);

            write(200, "16", "globex: {weight: 2}");
            refresher.refresh();
            assertThat(scheduler.manager().capacity()).isEqualTo(200);
            assertThat(scheduler.group("exports").orElseThrow().limits()).isEqualTo(GroupLimits.of(16));
            assertThat(scheduler.manager().tenantWeights()).isEqualTo(Map.of("globex", 2));
            assertThat(mail.limits()).as("what an operator has set").isEqualTo(GroupLimits.of(7));
        }
    }

    private void write(int capacity, String exports, String tenant) throws IOException {
        Files.writeString(folder.resolve("application.yml"), """
                fiber:
                  tenants: {%s}
                  schedulers.default:
                    capacity: %d
                    groups:
                      exports: {max-concurrency: %s}
                      mail: {max-concurrency: 1}
                """.formatted(tenant, capacity, exports));
    }
}
