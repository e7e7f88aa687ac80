package io.fiberboot.application;

import static org.assertj.core.api.Assertions.assertThat;

import io.fiberboot.annotation.FiberAsync;
import io.fiberboot.autoconfigure.FiberAutoConfiguration;
import io.fiberboot.fiber.FiberManager;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.slf4j.LoggerFactory;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Import;
import org.springframework.core.task.AsyncTaskExecutor;

/** The application has no OpenTelemetry API, as is usual with the agent. Its log shows which trace is current. */
class OpenTelemetryAgentTest {
    private static final List<String> ROUTES = List.of("annotation", "nested", "execute", "submit", "manager");

    @Test
    void eachCallRunsInTheTraceOfItsCaller(@TempDir Path directory) throws Exception {
        Path log = directory.resolve("log");
        Process process = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-XX:TieredStopAtLevel=1",
                        "-javaagent:" + System.getProperty("agent.jar"),
                        "-Dotel.traces.exporter=none",
                        "-Dotel.metrics.exporter=none",
                        "-Dotel.logs.exporter=none",
                        "-Dotel.instrumentation.methods.include=" + Traced.class.getName() + "[request]",
                        "-cp",
                        System.getProperty("java.class.path"),
                        Traced.class.getName(),
                        "--logging.pattern.console=%m=%X{trace_id}%n")
                .redirectErrorStream(true)
                .redirectOutput(log.toFile())
                .start();
        try {
            assertThat(process.waitFor(Duration.ofSeconds(110))).isTrue();
        } finally {
            process.destroyForcibly();
        }
        List<String> lines = Files.readAllLines(log);
        assertThat(process.exitValue()).as("status after %s", lines).isZero();
        assertThat(trace(lines, "first caller")).isNotEqualTo(trace(lines, "second caller"));
        for (String request : List.of("first", "second")) {
            String callers = trace(lines, request + " caller");
            assertThat(callers).matches("[0-9a-f]{32}");
            assertThat(ROUTES)
                    .allSatisfy(route ->
                            assertThat(trace(lines, request + " " + route)).isEqualTo(callers));
        }
        assertThat(ROUTES)
                .allSatisfy(
                        route -> assertThat(trace(lines, "untraced " + route)).isEmpty());
    }

    private static String trace(List<String> lines, String message) {
        return lines.stream()
                .filter(line -> line.startsWith(message + "="))
                .map(line -> line.substring(message.length() + 1))
                .findFirst()
                .orElseThrow(() -> new AssertionError("No '" + message + "' in " + lines));
    }

    static class Service {
        @FiberAsync
        public CompletableFuture<Void> run(Runnable work) {
            work.run();
            return CompletableFuture.completedFuture(null);
        }
    }

    @ImportAutoConfiguration(FiberAutoConfiguration.class)
    @Import(Service.class)
    static class Traced {
        public static void main(String[] arguments) throws Exception {
            try (var context = SpringApplication.run(Traced.class, arguments)) {
                request("first", context);
                request("second", context);
                callEveryWay("untraced", context);
            }
        }

        /** The agent starts a trace for each call of this method. */
        static void request(String name, ApplicationContext context) throws Exception {
            log(name + " caller");
            callEveryWay(name, context);
        }

        private static void callEveryWay(String name, ApplicationContext context) throws Exception {
            Service service = context.getBean(Service.class);
            AsyncTaskExecutor executor = context.getBean("defaultFiberExecutor", AsyncTaskExecutor.class);
            service.run(() -> log(name + " annotation")).get();
            service.run(() -> service.run(() -> log(name + " nested")).join()).get();
            CompletableFuture.runAsync(() -> log(name + " execute"), executor).get();
            executor.submit(() -> log(name + " submit")).get();
            context.getBean(FiberManager.class)
                    .spawn(() -> log(name + " manager"))
                    .get();
        }

        private static void log(String message) {
            LoggerFactory.getLogger(Traced.class).info(message);
        }
    }
}
