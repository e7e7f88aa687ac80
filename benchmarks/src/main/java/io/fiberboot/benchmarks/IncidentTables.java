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

    private IncidentTables() {}

    static List<Table> all(Options options) {
        return List.of(table().select(options.isSample() ? FEW : List.of()));
    }

    private static Table table() {
        String note = """
                Each cell has the figure with the starter, and then the control's. The targets are 0.9 × the control's \
                useful throughput (0.7 × for the imports and exports), no kind of failure that the control lacks, and a p99 of at \
                most 2 × the control's or 10 ms. Beside a flood, a noisy tenant, a held pool or a stale backlog, no request \
                that counts may fail. A miss is in bold.
                """;
        return new Table(
                "Incidents",
                note,
                Incidents.all().stream().flatMap(IncidentTables::rows).toList(),
                List.of("Useful, a second", "Errors", "Refused", "Unanswered", "p99, ms"));
    }

    private static Stream<Row> rows(Incident incident) {
        Target failures = incident.isSpared() ? atMost(0) : noneUnless(CONTROL);
        return Stream.of(
                row(incident, Metric.REQUESTS, atLeast(incident.leastThroughput(), CONTROL)),
                row(incident, Metric.ERRORS, failures),
                row(incident, Metric.REFUSALS, failures),
                row(incident, Metric.UNANSWERED, failures),
                row(incident, Metric.P99, atMost(2, CONTROL).orAtMost(10)));
    }

    private static Row row(Incident incident, Metric metric, Target target) {
        return new Row(
                name(incident),
                incident.title(),
                metric,
                cell(Side.STARTER, incident),
                List.of(new Entry(CONTROL, cell(Side.CONTROL, incident))),
                target);
    }

    private static Probe cell(Side side, Incident incident) {
        return new Probe.Cell(
                Probe.program(Drill.class, THREADS, side).withFlag(Trial.QUICK_COMPILER), incident.name());
    }

    private static String name(Incident incident) {
        return "incidents/" + incident.name();
    }
}
