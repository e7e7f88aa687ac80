package io.fiberboot.annotation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.fiberboot.fiber.FiberManager;
import io.fiberboot.web.FiberRequestClassifier;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnProperty;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.http.ResponseEntity;
import org.springframework.stereotype.Component;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.bind.annotation.RestControllerAdvice;

/** Sends a real server names that are unknown, too long or of several lines. */
@ExtendWith(OutputCaptureExtension.class)
class ClientTextTest {
    private static final String LONGEST = "t".repeat(256);
    private static final String TWO_LINES = "bulk\nSECOND LINE";

    /** But for its length it is a spelling of "urgent". */
    private static final String TOO_LONG = "urgent" + "-".repeat(251);

    private static final String MARKS = "a" + "\u0301\u0316".repeat(120_000);

    enum Level {
        URGENT
    }

    @EnableAutoConfiguration
    @Import({Jobs.class, Ranking.class, Front.class, CatchAll.class})
    static class Application {
        @Bean
        FiberRequestClassifier byParameter() {
            return (request, proposed) -> proposed.withTenant(request.getParameter("customer"));
        }
    }

    static class Jobs {
        @FiberAsync(priorityExpression = "#name")
        public CompletableFuture<String> run(String name) {
            return CompletableFuture.completedFuture("ran");
        }
    }

    @Component("ranking")
    static class Ranking {
        public Level of(Level level) {
            return level;
        }
    }

    @RestController
    static class Front {
        private final Jobs jobs;

        Front(Jobs jobs) {
            this.jobs = jobs;
        }

        @PostMapping("/priority")
        @FiberPriority(priorityExpression = "#name")
        public String priority(@RequestParam String name) {
            return "ran";
        }

        @PostMapping("/converted")
        @FiberPriority(priorityExpression = "@ranking.of(#name)")
        public String converted(@RequestParam String name) {
            return "ran";
        }

        @PostMapping("/parsed")
        @FiberPriority(priorityExpression = "T(Integer).parseInt(#name)")
        public String parsed(@RequestParam String name) {
            return "ran";
        }

        @PostMapping("/job")
        public CompletableFuture<String> job(@RequestParam String name) {
            return jobs.run(name);
        }

        @PostMapping("/tenant")
        @FiberPriority(tenantExpression = "#name")
        public String tenant(@RequestParam String name) {
            return "ran";
        }
    }

    @RestControllerAdvice(assignableTypes = Front.class)
    @ConditionalOnProperty("fiber.web.enabled")
    static class CatchAll {
        @ExceptionHandler
        ResponseEntity<String> failed(Exception failure) {
            return ResponseEntity.internalServerError().build();
        }
    }

    @TestInstance(TestInstance.Lifecycle.PER_CLASS)
    abstract static class OnAServer {
        private final HttpClient client = HttpClient.newHttpClient();
        ConfigurableApplicationContext context;

        abstract boolean onFibers();

        @BeforeAll
        void start() {
            context = new SpringApplicationBuilder(Application.class)
                    .properties(
                            "server.port=0",
                            "server.address=127.0.0.1",
                            "spring.main.banner-mode=off",
                            "logging.level.io.fiberboot.internal.web.BadRequests=debug",
                            "management.endpoints.web.exposure.include=fibers",
                            "management.endpoint.fibers.access=unrestricted",
                            "fiber.priorities.urgent=10",
                            "fiber.web.enabled=" + onFibers())
                    .run();
        }

        @AfterAll
        void stop() {
            client.close();
            context.close();
        }

        HttpResponse<String> post(String path, String name) throws Exception {
            return post(
                    path,
                    "application/x-www-form-urlencoded",
                    "name=" + URLEncoder.encode(name, StandardCharsets.UTF_8));
        }

        HttpResponse<String> post(String path, String type, String body) throws Exception {
            String port = context.getEnvironment().getProperty("local.server.port");
            return client.send(
                    HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + path))
                            .header("Content-Type", type)
                            .POST(BodyPublishers.ofString(body))
                            .build(),
                    BodyHandlers.ofString());
        }

        @ParameterizedTest
        @ValueSource(strings = {"/priority", "/converted", "/parsed", "/job"})
        void badPriorityIsA400WithoutAStackTrace(String path, CapturedOutput output) throws Exception {
            for (String name : List.of("unknown", TWO_LINES, "x" + TOO_LONG, MARKS)) {
                assertThat(post(path, name).statusCode()).isEqualTo(400);
            }
            assertThat(post(path, path.equals("/parsed") ? "5" : "URGENT").body())
                    .isEqualTo("ran");
            assertThat(output).doesNotContain("\nSECOND LINE", "\tat ", TOO_LONG, "\u0301");
        }

        @Test
        void nameMayHave256Characters() throws Exception {
            assertThat(post("/priority", TOO_LONG.substring(0, 256)).body()).isEqualTo("ran");
            assertThat(post("/priority", TOO_LONG).statusCode()).isEqualTo(400);
            assertThat(post("/tenant", LONGEST).body()).isEqualTo("ran");
            assertThat(post("/tenant", LONGEST + "t").statusCode()).isEqualTo(400);
        }
    }

    @Nested
    class OnPlainThreads extends OnAServer {
        @Override
        boolean onFibers() {
            return false;
        }

        @ParameterizedTest
        @ValueSource(strings = {"scheduler", "group", "tenant", "maxWait"})
        void endpointRefusesALongArgument(String argument, CapturedOutput output) throws Exception {
            String body = "{\"capacity\": 5, \"%s\": \"%s\"}".formatted(argument, MARKS);

            assertThat(post("/actuator/fibers", "application/json", body).statusCode())
                    .isEqualTo(400);
            assertThat(context.getBean(FiberManager.class).capacity()).isNotEqualTo(5);
            assertThat(output).doesNotContain("\tat ", "\u0301");
        }

        @Test
        void outsideARequestTheCallerGetsTheNameShortenedAndEscaped() {
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> context.getBean(Jobs.class).run("it's\n" + "x".repeat(1000)))
                    .withMessageContaining("gave 'it\\'s\\u000a" + "x".repeat(59) + "...', which is no priority");
            assertThatIllegalArgumentException()
                    .isThrownBy(
                            () -> context.getBean(FiberManager.class).fiber().tenant(LONGEST + "t"))
                    .withMessageContaining("at most 256");
        }
    }

    @Nested
    class OnFibers extends OnAServer {
        @Override
        boolean onFibers() {
            return true;
        }

        @Test
        void classifierThatPassesOnALongTenantGivesA400(CapturedOutput output) throws Exception {
            assertThat(post("/priority?customer=" + LONGEST, "urgent").body()).isEqualTo("ran");
            assertThat(post("/priority?customer=%0A" + LONGEST, "urgent").statusCode())
                    .isEqualTo(400);
            assertThat(output).contains("gave the tenant '\\u000attt").doesNotContain("\tat ", LONGEST);
        }
    }
}
