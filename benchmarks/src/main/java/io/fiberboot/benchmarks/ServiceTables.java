package io.fiberboot.benchmarks;

import static io.fiberboot.benchmarks.Names.JDK;
import static io.fiberboot.benchmarks.harness.Target.atLeast;
import static io.fiberboot.benchmarks.harness.Target.atMost;
import static io.fiberboot.benchmarks.trial.Trial.THREADS;

import io.fiberboot.benchmarks.harness.Entry;
import io.fiberboot.benchmarks.harness.Probe;
import io.fiberboot.benchmarks.harness.Row;
import io.fiberboot.benchmarks.harness.Table;
import io.fiberboot.benchmarks.harness.Target;
import io.fiberboot.benchmarks.service.BusyVirtualThreads;
import io.fiberboot.benchmarks.service.Load;
import io.fiberboot.benchmarks.service.Setup;
import io.fiberboot.benchmarks.service.Work;
import io.fiberboot.benchmarks.trial.Metric;
import io.fiberboot.benchmarks.trial.Trial;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** The suite {@code service}. One process serves all cells of a set-up, as it takes long to warm up. */
final class ServiceTables {
    static final String IDLE = "Idle service";

    private static final String SUB_POLLERS = "-Djdk.pollerMode=2";
    private static final String OTHER_POLLERS = "Ours with the JDK's default pollers";

    private final List<Work> kinds;

    /** Takes the kinds of bulk work to measure. */
    ServiceTables(List<Work> kinds) {
        this.kinds = kinds;
    }

    List<Table> all() {
        String[] peers = peers(Work.MIXED).stream().map(Entry::heading).toArray(String[]::new);
        return List.of(
                quotes(),
                new Table("The liveness probe's p99", "From the same windows.", latencies(Metric.PROBE)),
                new Table(
                        "Bulk requests served", "From the same windows.", rows(Metric.REQUESTS, atLeast(0.85, peers))),
                new Table(
                        "Quotes and probes that failed",
                        "They are left out of the latencies.",
                        rows(Metric.ERRORS, atMost(0))),
                extremes(),
                pollers());
    }

    Table quotes() {
        String note = """
                %d clients flood the bulk endpoint of a Spring Boot service, from another process. A quote, which is one \
                query to PostgreSQL, and a liveness probe are each due every %d ms, and timed from then. A bulkhead is \
                Resilience4j's, lets its callers wait, and on Tomcat's threads has 500 of those. The kept one has the \
                size that suits the database. The idle service is Tomcat with its defaults.
                """.formatted(Load.CLIENTS, Load.PERIOD.toMillis());
        return new Table("A flooded service: the quote's p99", note, latencies(Metric.P99));
    }

    private List<Row> latencies(Metric metric) {
        List<Row> rows = new ArrayList<>();
        for (Work work : kinds) {
            List<Entry> columns = new ArrayList<>(peers(work));
            columns.addFirst(new Entry(IDLE, cell(Setup.TOMCAT_THREADS, "idle")));
            rows.add(row(work, metric, columns, atMost(2.5, IDLE)));
        }
        return rows;
    }

    private List<Row> rows(Metric metric, Target target) {
        return kinds.stream()
                .map(work -> row(work, metric, peers(work), target))
                .toList();
    }

    private Row row(Work work, Metric metric, List<Entry> peers, Target target) {
        return new Row(
                "service/flood/" + Names.of(work),
                describe(work),
                metric,
                cell(Setup.FIBERS, work + ":0"),
                peers,
                target);
    }

    private static String describe(Work work) {
        return switch (work) {
            case COMPUTE -> "Jackson and gzip";
            case DATABASE -> "A connection for " + Work.HOLD_MILLIS + " ms";
            case UPSTREAM -> "A wait of " + Work.UPSTREAM_MILLIS + " ms";
            case MIXED -> "All three by turns";
        };
    }

    private List<Entry> peers(Work work) {
        return List.of(
                new Entry("Tomcat's threads", cell(Setup.TOMCAT_THREADS, work + ":0")),
                new Entry(JDK, cell(Setup.VIRTUAL_THREADS, work + ":0")),
                new Entry("Tomcat, tuned bulkhead", cell(Setup.MANY_THREADS, tuned(work, Setup.MANY_THREADS))),
                new Entry("Virtual, tuned bulkhead", cell(Setup.VIRTUAL_THREADS, tuned(work, Setup.VIRTUAL_THREADS))),
                new Entry("Tomcat, kept bulkhead", cell(Setup.MANY_THREADS, kept(work, Setup.MANY_THREADS))),
                new Entry("Virtual, kept bulkhead", cell(Setup.VIRTUAL_THREADS, kept(work, Setup.VIRTUAL_THREADS))),
                new Entry("Adaptive limiter", cell(Setup.ADAPTIVE_LIMIT, work + ":0")));
    }

    private Table extremes() {
        String note =
                "With no flood, %d clients ask for one quote after another. The crowd is %d clients of the mixed flood."
                        .formatted(Load.PEAK_CLIENTS, Load.CROWD);
        Probe crowd = cell(Setup.FIBERS, "crowd");
        List<Entry> unprotected = List.of(
                new Entry(JDK, cell(Setup.VIRTUAL_THREADS, "peak")),
                new Entry("Tomcat's threads", cell(Setup.TOMCAT_THREADS, "peak")));
        return new Table(
                "No flood, and ten times the flood",
                note,
                List.of(
                        new Row(
                                "service/peak",
                                "No flood: quotes served",
                                Metric.REQUESTS,
                                cell(Setup.FIBERS, "peak"),
                                unprotected,
                                atLeast(0.95, JDK)),
                        new Row(
                                "service/idle",
                                "Idle: the quote's p99",
                                Metric.P99,
                                cell(Setup.FIBERS, "idle"),
                                List.of()),
                        new Row("service/crowd", "The crowd: the quote's p99", Metric.P99, crowd, List.of()),
                        new Row(
                                "service/crowd",
                                "The crowd: quotes and probes that failed",
                                Metric.ERRORS,
                                crowd,
                                List.of(),
                                atMost(0)),
                        new Row("service/crowd", "The crowd: live heap", Metric.HEAP, crowd, List.of())));
    }

    private Table pollers() {
        String note =
                "Beside the round trip, %d ordinary virtual threads compute for %d ms at a time. A trip that has no end counts as twice the window."
                        .formatted(BusyVirtualThreads.THREADS, BusyVirtualThreads.STEP_MICROS / 1_000);
        Probe.Program trip = Probe.program(BusyVirtualThreads.class, THREADS);
        Probe other = new Probe.Cell(load(Setup.FIBERS).withFlag(SUB_POLLERS), "peak");
        return new Table(
                "The JDK's pollers",
                note,
                List.of(
                        new Row(
                                "service/pollers/peak",
                                "No flood: quotes served",
                                Metric.REQUESTS,
                                cell(Setup.FIBERS, "peak"),
                                List.of(new Entry(OTHER_POLLERS, other)),
                                atLeast(0.95, OTHER_POLLERS)),
                        new Row(
                                "service/pollers/busy",
                                "An urgent fiber's round trip, of which 1 ms is the echo's",
                                Metric.P50,
                                trip,
                                List.of(new Entry(OTHER_POLLERS, trip.withFlag(SUB_POLLERS))))));
    }

    private Probe cell(Setup setup, String name) {
        return new Probe.Cell(load(setup), name);
    }

    private Probe.Program load(Setup setup) {
        Object[] arguments =
                Stream.concat(Stream.of(setup), cellsOf(setup).stream()).toArray();
        return Probe.program(Load.class, THREADS, arguments).withFlag(Trial.QUICK_COMPILER);
    }

    /** The peak comes late, as it depends most on the compiler. */
    private Set<String> cellsOf(Setup setup) {
        Set<String> cells = new LinkedHashSet<>();
        for (Work work : kinds) {
            if (setup == Setup.MANY_THREADS || setup == Setup.VIRTUAL_THREADS) {
                cells.addAll(List.of(tuned(work, setup), kept(work, setup)));
            }
            if (setup != Setup.MANY_THREADS) {
                cells.add(work + ":0");
            }
        }
        cells.addAll(
                switch (setup) {
                    case FIBERS -> List.of("idle", "peak", "crowd");
                    case TOMCAT_THREADS -> List.of("idle", "peak");
                    case VIRTUAL_THREADS -> List.of("peak");
                    case MANY_THREADS, ADAPTIVE_LIMIT -> List.<String>of();
                });
        return cells;
    }

    private static String tuned(Work work, Setup setup) {
        return work + ":" + work.bulkhead(setup);
    }

    private static String kept(Work work, Setup setup) {
        return work + ":" + Work.DATABASE.bulkhead(setup);
    }
}
