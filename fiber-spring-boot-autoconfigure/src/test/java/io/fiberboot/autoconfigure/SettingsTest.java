package io.fiberboot.autoconfigure;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import io.fiberboot.autoconfigure.FiberConfigurationProperties.GroupProperties;
import io.fiberboot.autoconfigure.FiberConfigurationProperties.HttpProperties;
import io.fiberboot.autoconfigure.FiberConfigurationProperties.JdbcProperties;
import io.fiberboot.autoconfigure.FiberConfigurationProperties.SchedulerProperties;
import io.fiberboot.autoconfigure.FiberConfigurationProperties.WebProperties;
import io.fiberboot.fiber.ThreadPriority;
import io.fiberboot.internal.support.FiberSetupException;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.context.properties.source.ConfigurationPropertySources;
import org.springframework.boot.env.YamlPropertySourceLoader;
import org.springframework.core.env.SystemEnvironmentPropertySource;
import org.springframework.core.io.ByteArrayResource;
import org.springframework.mock.env.MockEnvironment;

class SettingsTest {
    private static final String CLEAN = """
            fiber:
              shutdown-timeout: 10s
              priorities:
                very-urgent: 10
              schedulers:
                night-batch:
                  threads: 2
                  spare-threads: 4
                  capacity: 100000
                  thread-priority: low
                  groups:
                    big-exports:
                      max-concurrency: 8
                      max-wait: 2m
            """;

    private static FiberConfigurationProperties read(String yaml, String... variables) throws IOException {
        MockEnvironment environment = new MockEnvironment();
        Map<String, Object> values = new HashMap<>();
        for (String variable : variables) {
            values.put(variable.substring(0, variable.indexOf('=')), variable.substring(variable.indexOf('=') + 1));
        }
        environment.getPropertySources().addLast(new SystemEnvironmentPropertySource("systemEnvironment", values));
        new YamlPropertySourceLoader()
                .load("application.yml", new ByteArrayResource(yaml.getBytes(StandardCharsets.UTF_8)))
                .forEach(environment.getPropertySources()::addLast);
        ConfigurationPropertySources.attach(environment);
        return SettingsReader.read(environment);
    }

    @Test
    void cleanFileGivesItsValues() throws IOException {
        FiberConfigurationProperties properties = read(CLEAN);
        assertThat(properties.shutdownTimeout()).hasSeconds(10);
        assertThat(properties.priorities()).isEqualTo(Map.of("very-urgent", 10));
        assertThat(properties.schedulers())
                .containsOnlyKeys("default", "night-batch")
                .containsEntry(
                        "night-batch",
                        new SchedulerProperties(
                                "shared-work",
                                2,
                                4,
                                100_000,
                                ThreadPriority.LOW,
                                null,
                                Map.of("big-exports", new GroupProperties(8, 100_000, Duration.ofMinutes(2)))));
    }

    static Stream<String> variants() {
        return Stream.of(
                CLEAN.replace("\n", "\r\n"),
                "\uFEFF" + CLEAN,
                "---\n" + CLEAN.replace("\n", "  # note\n"),
                CLEAN.replaceAll(": (\\w+)", ": \" $1 \""),
                CLEAN.replace("spare-threads", "spareThreads").replace("max-wait", "max_wait"),
                CLEAN.replace("schedulers", "Schedulers").replace("groups", "GROUPS"),
                CLEAN.replace("low", "LOW").replace("10s", "10 S").replace("2m", "PT2M"),
                CLEAN.replace("100000", "100_000"),
                CLEAN.replace("100000", "'100_000'"),
                CLEAN.replace("threads: 2", "threads: ${THREADS:2}"),
                CLEAN.replace("threads: 2", "threads: 2\n      time-slice:\n      algorithm: ~"),
                CLEAN + "          queue-capacity:\n",
                CLEAN + "    default:\n",
                CLEAN + "    DEFAULT:\n      groups:\n");
    }

    @ParameterizedTest
    @MethodSource("variants")
    void fileAsPeopleTypeItGivesTheSameValues(String yaml) throws IOException {
        assertThat(read(yaml)).isEqualTo(read(CLEAN));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                "fiber:",
                "fiber:\n  schedulers:\n  priorities:",
                "fiber: {schedulers: {}}",
                "fiber.jdbc:",
                "fiber.jdbc.enabled:"
            })
    void emptySectionsGiveTheDefaults(String yaml) throws IOException {
        assertThat(read(yaml))
                .isEqualTo(new FiberConfigurationProperties(
                        true,
                        Duration.ofSeconds(25),
                        Map.of(),
                        Map.of(
                                "default",
                                new SchedulerProperties("shared-work", null, null, null, null, null, Map.of())),
                        new JdbcProperties(true),
                        new HttpProperties(true, List.of()),
                        new WebProperties(false, "default", null, true, Map.of()),
                        Map.of(),
                        Map.of()));
    }

    @Test
    void variablesAloneGiveTheSameValues() throws IOException {
        assertThat(read(
                        "",
                        "FIBER_SHUTDOWN_TIMEOUT=10s",
                        "FIBER_PRIORITIES_VERY_URGENT=10",
                        "FIBER_SCHEDULERS_NIGHT_BATCH_THREADS=2",
                        "FIBER_SCHEDULERS_NIGHT_BATCH_SPARE_THREADS=4",
                        "FIBER_SCHEDULERS_NIGHT_BATCH_CAPACITY=100000",
                        "FIBER_SCHEDULERS_NIGHT_BATCH_THREADPRIORITY=LOW",
                        "FIBER_SCHEDULERS_NIGHT_BATCH_GROUPS_BIG_EXPORTS_MAX_CONCURRENCY=8",
                        "FIBER_SCHEDULERS_NIGHT_BATCH_GROUPS_BIG_EXPORTS_MAX_WAIT=2m\r"))
                .isEqualTo(read(CLEAN));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            FIBER_SCHEDULERS_NIGHTBATCH_SPARETHREADS=9                          | spare-threads: 4   | spare-threads: 9
            FIBER_SCHEDULERS_NIGHT_BATCH_SPARETHREADS=9                         | spare-threads: 4   | spare-threads: 9
            FIBER_SCHEDULERS_NIGHTBATCH_SPARE_THREADS=9                         | spare-threads: 4   | spare-threads: 9
            FIBER_SCHEDULERS_NIGHTBATCH_GROUPS_BIGEXPORTS_MAXCONCURRENCY=9      | max-concurrency: 8 | max-concurrency: 9
            FIBER_SCHEDULERS_NIGHT_BATCH_GROUPS_BIG_EXPORTS_MAX_CONCURRENCY=9   | max-concurrency: 8 | max-concurrency: 9
            FIBER_PRIORITIES_VERYURGENT=9                                       | very-urgent: 10    | very-urgent: 9
            FIBER_SHUTDOWNTIMEOUT=9s                                            | timeout: 10s       | timeout: 9s
            fiber.schedulers.night-batch.threads=9                              | threads: 2         | threads: 9
            FIBER_SCHEDULERS_NIGHT_BATCH_SPARE_THREADS=                         | spare-threads: 4   | 'spare-threads:'
            FIBER=unrelated                                                     | threads: 2         | threads: 2
            FIBER_SERVICE_HOST=unrelated                                        | threads: 2         | threads: 2
            """)
    void variableOverridesTheFileAndMakesNoSecondEntry(String variable, String before, String after)
            throws IOException {
        assertThat(read(CLEAN, variable)).isEqualTo(read(CLEAN.replace(before, after)));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            fiber.shutdown-timeout: 30                          | '30' is not valid      | with its unit
            fiber.scheduler.default.threads: 1                  | unknown key            | priorities, schedulers
            fiber.schedulers.threads: 4                         | value where keys       | Put a name before
            fiber.schedulers: [batch]                           | is in a list           | map
            fiber.schedulers: [{threads: 2}]                    | is in a list           | map
            fiber.schedulers.a.threads: 2.5                     | '2.5' is not valid     | whole number
            fiber.schedulers.a.capacity: 100.000                | is not valid           | whole number
            fiber.schedulers.a.capacity: 100,000                | is not valid           | whole number
            fiber.schedulers.a.capacity: 99999999999            | is not valid           | whole number
            fiber.schedulers.a.pool.threads: 2                  | unknown key            | groups, spare-threads
            fiber.schedulers.a.thread-priority: lowest          | 'lowest' is not valid  | low, normal, high
            fiber.schedulers.a.thread-priority: low.            | 'low.' is not valid    | low, normal, high
            fiber.schedulers.a.thread-priority: ｌｏｗ             | is not valid           | low, normal, high
            fiber.schedulers.a.time-slice: 0                    | '0' is not valid       | positive
            fiber.schedulers.a.groups.g.max-concurrency: 0      | '0' is not valid       | 1 or more
            fiber.schedulers.a.groups.g.max-wait: -1s           | '-1s' is not valid     | positive
            fiber.schedulers.a.groups.g.threads: 1              | unknown key            | max-concurrency, max-wait, queue-capacity
            fiber.priorities.urgent: high                       | 'high' is not valid    | whole number
            fiber: shutdown-timeout:30s                         | value where keys       | a colon and a space
            fiber.schedulers.a: threads=2                       | value where keys       | a colon and a space
            fiber: false                                        | value where keys       | enabled,
            fiber.schedulers.a.groups.partner.api.max-wait: 1s  | name 'partner.api'     | [partner.api]
            fiber.schedulers.a.groups.api.example.com:          | name 'api.example.com' | [api.example.com]
            fiber.schedulers.a.groups.*.max-wait: 1s            | no letter or digit     | another name
            fiber.schedulers.a.threads.max: 2                   | unknown key            | groups, spare-threads
            fiber.shutdown.timeout: 2s                          | unknown key            | shutdown-timeout
            fiber.jdbc: false                                   | value where keys       | any of: enabled
            fiber.jdbc.enable: false                            | unknown key            | are: enabled
            fiber.http.enabled: ture                            | 'ture' is not valid    | true or false
            fiber.http.peer: inventory                          | unknown key            | enabled, peers
            fiber.http.peers: [a, 'https://Inventory/api']      | is not valid           | port or path: inventory.
            fiber.http.peers: a, inventory:8080                 | is not valid           | port or path: inventory.
            fiber.http.peers: ['*inventory']                    | is not valid           | *. and a domain
            fiber.http.peers: ['*']                             | is not valid           | *. and a domain
            fiber.http.peers: [{host: inventory}]               | keys where a list      | values alone
            fiber.enabled: ture                                 | 'ture' is not valid    | true or false
            """)
    void mistakeNamesTheKeyItsPlaceAndTheChoices(String yaml, String problem, String cure) {
        assertThatExceptionOfType(FiberSetupException.class)
                .isThrownBy(() -> read(yaml))
                .satisfies(mistake -> {
                    assertThat(mistake.problem()).contains(yaml.substring(0, yaml.indexOf(':')), problem, "Origin");
                    assertThat(mistake.cure()).contains(cure);
                });
    }

    @Test
    void peersAreAListWhichAVariableReplacesWhole() throws IOException {
        String yaml = "fiber.http.peers: [Inventory, '*.svc.cluster.local', '::1']";

        assertThat(read(yaml).http().peers()).hasToString("[inventory, *.svc.cluster.local, ::1]");
        assertThat(read(yaml, "FIBER_HTTP_PEERS=a, b").http().peers()).hasToString("[a, b]");
        assertThat(read(yaml, "FIBER_HTTP_PEERS_0=a").http().peers()).hasToString("[a]");
        assertThat(read(yaml, "FIBER_HTTP_PEERS=").http().peers()).isEmpty();
        assertThat(read("fiber.http.peers: []").http().peers()).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "FIBER_SCHEDULERS_DEFAULT_THREDS",
                "FIBER_SCHEDULERS_DEFAULT_MAX_THREADS",
                "FIBER_SCHEDULERS_NIGHT_BATCH_QUEUE_CAPACITY",
                "FIBER_SCHEDULERS_NIGHTBATCH_GROUPS_BIGEXPORTS_CONCURRENCY"
            })
    void misspeltVariableStopsStartUp(String variable) {
        assertThatExceptionOfType(FiberSetupException.class)
                .isThrownBy(() -> read(CLEAN, variable + "=2"))
                .withMessageContainingAll("unknown key", variable);
    }

    @ParameterizedTest
    @CsvSource({"envíos,envíos", "出荷,出荷", "2024,2024", "big exports,big exports", "\"[partner.api]\",partner.api"})
    void nameIsKeptAsWritten(String written, String name) throws IOException {
        FiberConfigurationProperties properties = read("""
                fiber:
                  priorities:
                    NAME: 3
                  schedulers:
                    NAME:
                      groups:
                        NAME: {max-concurrency: 2}
                """.replace("NAME", written));
        assertThat(properties.priorities()).isEqualTo(Map.of(name, 3));
        assertThat(properties.schedulers().get(name).groups())
                .isEqualTo(Map.of(name, new GroupProperties(2, 100_000, null)));
    }

    @Test
    void namesThatDifferOnlyOutsideAsciiStayApart() throws IOException {
        assertThat(read(
                                "fiber.priorities: {envíos: 1, envos: 2, 出荷: 3, 請求: 4, मेल: 5, माल: 6}",
                                "FIBER_PRIORITIES_ENVÍOS=7")
                        .priorities())
                .isEqualTo(Map.of("envíos", 7, "envos", 2, "出荷", 3, "請求", 4, "मेल", 5, "माल", 6));
    }

    @Test
    void variableReachesANameThatEndsLikeAKey() throws IOException {
        assertThat(read("fiber.schedulers.hot-spare:", "FIBER_SCHEDULERS_HOT_SPARE_THREADS=3"))
                .isEqualTo(read("fiber.schedulers.hot-spare.threads: 3"));
    }

    @Test
    void jdbcCanBeSwitchedOff() throws IOException {
        assertThat(read("fiber.jdbc.enabled: false").jdbc().enabled()).isFalse();
        assertThat(read("", "FIBER_JDBC_ENABLED=off", "FIBER_JDBC_URL=not ours")
                        .jdbc()
                        .enabled())
                .isFalse();
    }

    @Test
    void switchIsReadWhateverElseIsWrong() {
        assertThat(SettingsReader.isEnabled(new MockEnvironment()
                        .withProperty("fiber.enabled", "false")
                        .withProperty("fiber.treads", "1")))
                .isFalse();
    }

    @ParameterizedTest
    @CsvSource({"yes,true", "TRUE,true", "'',true", "off,false", "False,false"})
    void switchTakesTheUsualWords(String text, boolean enabled) {
        assertThat(SettingsReader.isEnabled(new MockEnvironment().withProperty("fiber.enabled", text)))
                .isEqualTo(enabled);
    }
}
