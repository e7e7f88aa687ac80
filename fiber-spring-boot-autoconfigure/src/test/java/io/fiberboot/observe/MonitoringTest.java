package io.fiberboot.observe;

import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;

import com.jayway.jsonpath.JsonPath;
import io.fiberboot.annotation.FiberPriority;
import io.fiberboot.fiber.FiberState;
import io.fiberboot.testing.Managers;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Import;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;
import org.yaml.snakeyaml.Yaml;

/** Holds the dashboard and the alert rules that we ship against a scrape of a real application. */
class MonitoringTest {
    private static final Path FOLDER = Path.of("../docs/monitoring");

    /** Prometheus adds these to whatever it scrapes. */
    private static final Set<String> TARGET_LABELS = Set.of("job", "instance");

    /** Any word with an underscore, outside of a selector's quotes and of Grafana's variables, that is no function. */
    private static final Pattern METER = Pattern.compile("(?<![\\w\"$])([a-z]+_\\w++)(?!\\()");

    private static final Pattern GROUPING = Pattern.compile("by \\(([^)]*)\\)");
    private static final Pattern MATCHED_LABEL = Pattern.compile("(\\w+)(?:!?=|[=!]~)\"");
    private static final Pattern LITERAL_MATCHER = Pattern.compile("(\\w+!?=\"[^\"]*\")");
    private static final Pattern SHOWN_LABEL = Pattern.compile("\\{\\{ ?(?:\\$labels\\.)?(\\w+) ?}}");

    private static List<String> scrape;

    /** A query, with the legend or summary that shows its labels. */
    record Query(String promql, String caption) {}

    @EnableAutoConfiguration
    @Import({Reports.class, Shop.class})
    static class Application {}

    @RestController
    static class Shop {
        private final JdbcTemplate database;

        Shop(JdbcTemplate database) {
            this.database = database;
        }

        @GetMapping("/report")
        @FiberPriority(value = -10, group = "exports")
        String report() {
            return database.queryForObject("select 'report'", String.class);
        }
    }

    @BeforeAll
    @Timeout(120)
    static void scrapeAfterOneAnswerAndOneRefusal() throws Exception {
        try (HttpClient client = HttpClient.newHttpClient();
                ConfigurableApplicationContext context = new SpringApplicationBuilder(Application.class)
                        .properties(
                                "server.address=127.0.0.1",
                                "server.port=0",
                                "spring.main.banner-mode=off",
                                "management.endpoints.web.exposure.include=prometheus",
                                "fiber.web.enabled=true",
                                "fiber.schedulers.default.groups.exports.max-concurrency=1",
                                "fiber.schedulers.default.groups.exports.max-wait=1ms")
                        .run()) {
            CompletableFuture<String> release = new CompletableFuture<>();
            var export = context.getBean(Reports.class).export("", release::get);
            Managers.awaitState(export, FiberState.BLOCKED);
            int whileFull = get(client, context, "/report").statusCode();
            release.complete("done");
            export.join();

            assertThat(whileFull).isEqualTo(503);
            assertThat(get(client, context, "/report").body()).isEqualTo("report");
            scrape = get(client, context, "/actuator/prometheus").body().lines().toList();
        }
    }

    private static HttpResponse<String> get(HttpClient client, ConfigurableApplicationContext context, String path)
            throws Exception {
        URI uri = URI.create("http://127.0.0.1:" + context.getEnvironment().getProperty("local.server.port") + path);
        return client.send(HttpRequest.newBuilder(uri).build(), BodyHandlers.ofString());
    }

    static Stream<Query> alerts() throws IOException {
        Object rules = new Yaml().load(Files.readString(FOLDER.resolve("alerts.yml")));
        return queries(rules, "$.groups[*].rules[*]", "annotations");
    }

    static Stream<Query> dashboard() throws IOException {
        Object dashboard =
                JsonPath.parse(FOLDER.resolve("dashboard.json").toFile()).json();
        List<String> variables = JsonPath.read(dashboard, "$.templating.list[?(@.type == 'query')].query");
        return Stream.concat(
                queries(dashboard, "$.panels[*].targets[*]", "legendFormat"),
                variables.stream().map(variable -> new Query(variable, "")));
    }

    private static Stream<Query> queries(Object document, String path, String captionKey) {
        List<Map<String, Object>> found = JsonPath.read(document, path);
        assertThat(found).as(path).isNotEmpty();
        return found.stream()
                .map(query -> new Query(
                        query.get("expr").toString(), query.get(captionKey).toString()));
    }

    @ParameterizedTest
    @MethodSource({"alerts", "dashboard"})
    void everyMeterIsScrapedWithTheLabelsAndValuesThatItsQueryNames(Query query) {
        List<String> meters = find(METER, query.promql).toList();
        Set<String> labels = Stream.concat(grouping(query), find(MATCHED_LABEL, query.promql))
                .filter(label -> !TARGET_LABELS.contains(label))
                .collect(toSet());

        assertThat(meters).isNotEmpty();
        for (String meter : meters) {
            List<String> series = scrape.stream()
                    .filter(line -> line.startsWith(meter + "{") || line.startsWith(meter + " "))
                    .toList();
            assertThat(series)
                    .as(meter)
                    .isNotEmpty()
                    .allSatisfy(line -> assertThat(find(MATCHED_LABEL, line)).containsAll(labels));
            find(LITERAL_MATCHER, query.promql)
                    .map(matcher -> matcher.replace("!=", "="))
                    .forEach(value -> assertThat(series).as(value).anyMatch(line -> line.contains(value)));
        }
    }

    @ParameterizedTest
    @MethodSource({"alerts", "dashboard"})
    void captionShowsOnlyLabelsThatItsQueryKeeps(Query query) {
        assertThat(find(SHOWN_LABEL, query.caption)).isSubsetOf(grouping(query).toList());
    }

    private static Stream<String> grouping(Query query) {
        return find(GROUPING, query.promql).flatMap(labels -> Stream.of(labels.split(", ", -1)));
    }

    private static Stream<String> find(Pattern pattern, String text) {
        return pattern.matcher(text).results().map(result -> result.group(1));
    }
}
