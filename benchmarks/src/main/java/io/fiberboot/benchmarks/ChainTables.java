package io.fiberboot.benchmarks;

import static io.fiberboot.benchmarks.harness.Target.atLeast;
import static io.fiberboot.benchmarks.harness.Target.atMost;
import static io.fiberboot.benchmarks.trial.Trial.THREADS;

import io.fiberboot.benchmarks.harness.Entry;
import io.fiberboot.benchmarks.harness.Options;
import io.fiberboot.benchmarks.harness.Probe;
import io.fiberboot.benchmarks.harness.Row;
import io.fiberboot.benchmarks.harness.Table;
import io.fiberboot.benchmarks.harness.Target;
import io.fiberboot.benchmarks.incidents.Chain;
import io.fiberboot.benchmarks.incidents.Chain.Bottleneck;
import io.fiberboot.benchmarks.incidents.Side;
import io.fiberboot.benchmarks.trial.Metric;
import io.fiberboot.benchmarks.trial.Trial;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** The suite {@code chain}. One process measures all the rows that were asked for, and all their peers. */
final class ChainTables {
    private static final String IDLE = "Idle";
    private static final String NONE = "No protection";
    private static final String SEMAPHORE = "Tuned semaphore";
    private static final String SECOND = "Second client";
    private static final String OFF = "Without `fiber.http`";

    private final List<String> chosen;
    private final Probe.Program program;

    private ChainTables(List<String> chosen) {
        this.chosen = chosen;
        this.program = Probe.program(Chain.class, THREADS, chosen.toArray()).withFlag(Trial.QUICK_COMPILER);
    }

    static List<Table> all(Options options) {
        List<String> paths =
                options.quick() && options.names().isEmpty() ? List.of("chain/processors") : options.names();
        return new ChainTables(Stream.concat(
                                Stream.of(Bottleneck.values()).map(Bottleneck::name),
                                Stream.of(Chain.DEADLINE, Chain.UNCONTENDED))
                        .filter(part ->
                                paths.isEmpty() || paths.stream().anyMatch(path -> Row.isUnder(name(part), path)))
                        .toList())
                .tables();
    }

    private List<Table> tables() {
        String note = """
                Service A calls service B, and only A's exports are marked. 50 clients export, and a quote that takes B \
                1 ms comes 100 times a second. The peers run without the starter. The semaphore has the size that gives \
                the best p99 with at least three quarters of the unprotected throughput.
                """;
        List<Bottleneck> bottlenecks = Stream.of(Bottleneck.values())
                .filter(bottleneck -> chosen.contains(bottleneck.name()))
                .toList();
        return List.of(
                new Table(
                        "A chain of services: quotes",
                        note,
                        bottlenecks.stream().map(this::quotes).toList()),
                new Table(
                        "A chain of services: exports",
                        "",
                        bottlenecks.stream().map(this::exports).toList()),
                new Table(
                        "A chain of services: deadlines and cost",
                        "A gives up after 200 ms, on calls that come twice as fast as B can compute them.",
                        Stream.of(deadline(), uncontended())
                                .filter(row ->
                                        chosen.stream().map(ChainTables::name).anyMatch(row.name()::equals))
                                .toList()));
    }

    private Row quotes(Bottleneck bottleneck) {
        Target target = bottleneck == Bottleneck.POOL ? atMost(2, IDLE).orAtMost(10) : atMost(1.25, SEMAPHORE);
        Entry idle = new Entry(IDLE, cell(bottleneck, "idle"));
        return row(bottleneck, Metric.P99, Stream.concat(Stream.of(idle), peers(bottleneck)), target);
    }

    private Row exports(Bottleneck bottleneck) {
        return row(bottleneck, Metric.REQUESTS, peers(bottleneck), atLeast(0.8, NONE, SEMAPHORE, SECOND));
    }

    private Row row(Bottleneck bottleneck, Metric metric, Stream<Entry> peers, Target target) {
        String title = switch (bottleneck) {
            case POOL -> "Exports fill A's pool";
            case PROCESSORS -> "Exports use up B's processors";
            case CONNECTIONS -> "Exports use up B's connections";
        };
        return new Row(name(bottleneck.name()), title, metric, cell(bottleneck, "ours"), peers.toList(), target);
    }

    private Stream<Entry> peers(Bottleneck bottleneck) {
        return Stream.of(
                new Entry(NONE, cell(bottleneck, "none")),
                new Entry(SEMAPHORE, cell(bottleneck, "semaphore")),
                new Entry(SECOND, cell(bottleneck, "second")));
    }

    private Row deadline() {
        return new Row(
                name(Chain.DEADLINE),
                "Work that B starts after A has given up",
                Metric.LATE,
                cell(Chain.DEADLINE, Side.STARTER),
                List.of(new Entry(NONE, cell(Chain.DEADLINE, Side.CONTROL))),
                atMost(0));
    }

    private Row uncontended() {
        return new Row(
                name(Chain.UNCONTENDED),
                "An uncontended call",
                Metric.NANOS,
                cell(Chain.UNCONTENDED, "ours"),
                List.of(
                        new Entry(NONE, cell(Chain.UNCONTENDED, "none")),
                        new Entry(OFF, cell(Chain.UNCONTENDED, "off"))),
                atMost(1.03, OFF));
    }

    private Probe cell(Object part, Object contender) {
        return new Probe.Cell(program, part + "/" + contender);
    }

    private static String name(String part) {
        return "chain/" + part.toLowerCase(Locale.ROOT);
    }
}
