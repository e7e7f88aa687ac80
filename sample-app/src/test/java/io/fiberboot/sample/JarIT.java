package io.fiberboot.sample;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.jayway.jsonpath.DocumentContext;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Starts the repackaged jar as a user would, with no JVM flag. */
class JarIT {
    private static final Duration PATIENCE = Duration.ofMinutes(2);
    private static final Pattern INVITATION = Pattern.compile("Open (http://127\\.0\\.0\\.1:\\d+/) ");

    @Test
    void servesOnLoopbackRunsARaceAndAnOverloadAndStopsWithoutAWarning(@TempDir Path directory) throws Exception {
        Path log = directory.resolve("output.log");
        String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
        Process process = new ProcessBuilder(java, "-jar", System.getProperty("sample.jar"), "--server.port=0")
                .redirectErrorStream(true)
                .redirectOutput(log.toFile())
                .start();
        try {
            await().atMost(PATIENCE)
                    .until(() -> !process.isAlive()
                            || INVITATION.matcher(Files.readString(log)).find());
            assertThat(log).content().containsPattern(INVITATION);
            Matcher invitation = INVITATION.matcher(Files.readString(log));
            Client client = new Client(
                    URI.create(invitation.results().findFirst().orElseThrow().group(1)));

            assertThat(client.expect(200, "GET", "")).contains("Urgent calls overtake bulk ones");
            client.expect(200, "GET", "webjars/uplot/dist/uPlot.iife.min.js");
            assertThat(client.get("quotes?product=1").<Integer>read("totalCents"))
                    .isEqualTo(12900);
            assertThat(client.get("revenue").<List<?>>read("$")).hasSize(4);
            assertThat(client.get("reports/1").<Integer>read("bytes")).isPositive();
            runRace(client);
            runOverload(client);
            assertThat(client.expect(200, "GET", "actuator/prometheus"))
                    .containsPattern("fiber_completed_total\\{group=\"revenue\",priority=\"normal\".*} 1.0");

            process.destroy();
            assertThat(process.waitFor(1, TimeUnit.MINUTES)).as("stopped").isTrue();
            assertThat(log).content().doesNotContain("WARN", "ERROR");
        } finally {
            process.destroyForcibly();
        }
    }

    private static void runOverload(Client client) throws Exception {
        client.expect(204, "GET", "overload");
        client.expect(202, "POST", "overload?seconds=3");
        client.expect(409, "POST", "race");
        DocumentContext overload = await().atMost(PATIENCE)
                .until(() -> client.get("overload"), report -> !report.<Boolean>read("running"));

        assertThat(overload.<String>read("phase")).isEqualTo("FINISHED");
        assertThat(overload.<List<Integer>>read("sent")).containsExactly(80, 80, 20);
        for (String side : List.of("threads", "fibers")) {
            assertThat(overload.<List<Integer>>read(side)).hasSize(3).anyMatch(answers -> answers > 0);
        }
    }

    private static void runRace(Client client) throws Exception {
        client.expect(204, "GET", "race");
        client.expect(202, "POST", "race?seconds=1&workload=QUERY");
        client.expect(409, "POST", "race");
        DocumentContext race =
                await().atMost(PATIENCE).until(() -> client.get("race"), report -> !report.<Boolean>read("running"));

        assertThat(race.<String>read("phase")).isEqualTo("FINISHED");
        for (String contender : List.of("virtualThreads", "fibers")) {
            assertThat(race.<Integer>read(contender + ".quotes")).isEqualTo(50);
            assertThat(race.<Integer>read(contender + ".failures")).isZero();
            assertThat(race.<Double>read(contender + ".medianMillis")).isPositive();
        }
    }
}
