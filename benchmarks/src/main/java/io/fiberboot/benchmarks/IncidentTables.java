package io.fiberboot.benchmarks;

import static io.fiberboot.benchmarks.harness.Target.atLeast;
import static io.fiberboot.benchmarks.harness.Target.atMost;
import static io.fiberboot.benchmarks.harness.Target.noneUnless;
import static io.fiberboot.benchmarks.trial.Trial.THREADS;

import io.fiberboot.benchmarks.harness.Entry;
import io.fiberboot.benchmarks.harness.Options;
import io.fiberboot.benchmarks.harness.Probe;
import io.fiberboot.benchmarks.harness.Row;
import io.fiberboot.benchmarks.harness.Table;
import io.fiberboot.benchmarks.harness.Target;
import io.fiberboot.benchmarks.incidents.Drill;
import io.fiberboot.benchmarks.incidents.Incident;
import io.fiberboot.benchmarks.incidents.Incidents;
import io.fiberboot.benchmarks.incidents.Side;
import io.fiberboot.benchmarks.trial.Metric;
import io.fiberboot.benchmarks.trial.Trial;
import java.util.List;
import java.util.stream.Stream;

/** The suite {@code incidents}. One process for each side goes through all the incidents that were asked for. */
final class IncidentTables {
    private static final String CONTROL = "Control";

    /** What a quick run takes unless it is given names. Between them they use each tool of the suite. */
    private static final List<String> FEW = List.of(
            "incidents/row-lock",
            "incidents/slow-database",
            "incidents/refusal-storm",
            "incidents/database/restart",
            "incidents/slow-clients/uploads",
            "incidents/pause",
            "incidents/rolling-shutdown");

    private final List<Incident> chosen;

    private IncidentTables(List<Incident> chosen) {
        this.chosen = chosen;
    }

    static List<Table> all(Options options) {
        List<String> paths = options.isSample() ? FEW : options.names();
        List<Incident> chosen = Incidents.all().stream()
                .filter(incident ->
                        paths.isEmpty() || paths.stream().anyMatch(path -> Row.isUnder(name(incident), path)))
                .toList();
        return List.of(new IncidentTables(chosen).table());
    }

    private Table table() {
        String note = """
                Each cell has the figure with the starter, and then the control's. The targets are 0.9 × the control's \
                useful throughput (0.7 × for the imports and exports), no kind of failure that the control lacks, and a p99 of at \
                most 2 × the control's or 10 ms. A miss is in bold.
                """;
        return new Table(
                "Incidents",
                note,
                chosen.stream().flatMap(this::rows).toList(),
                List.of("Useful, a second", "Errors", "Refused", "Unanswered", "p99, ms"));
    }

    private Stream<Row> rows(Incident incident) {
        return Stream.of(
                row(incident, Metric.REQUESTS, atLeast(incident.leastThroughput(), CONTROL)),
                row(incident, Metric.ERRORS, noneUnless(CONTROL)),
                row(incident, Metric.REFUSALS, noneUnless(CONTROL)),
                row(incident, Metric.UNANSWERED, noneUnless(CONTROL)),
                row(incident, Metric.P99, atMost(2, CONTROL).orAtMost(10)));
    }

    private Row row(Incident incident, Metric metric, Target target) {
        return new Row(
                name(incident),
                incident.title(),
                metric,
                cell(Side.STARTER, incident),
                List.of(new Entry(CONTROL, cell(Side.CONTROL, incident))),
                target);
    }

    private Probe cell(Side side, Incident incident) {
        Object[] arguments = Stream.concat(Stream.of(side), chosen.stream().map(Incident::name))
                .toArray();
        return new Probe.Cell(
                Probe.program(Drill.class, THREADS, arguments).withFlag(Trial.QUICK_COMPILER), incident.name());
    }

    private static String name(Incident incident) {
        return "incidents/" + incident.name();
    }
}
