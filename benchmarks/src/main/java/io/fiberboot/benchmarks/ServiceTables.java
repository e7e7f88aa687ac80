package io.fiberboot.benchmarks;

import static io.fiberboot.benchmarks.Names.JDK;
import static io.fiberboot.benchmarks.Names.LIMITER;
import static io.fiberboot.benchmarks.Names.SMALL_LIMITER;
import static io.fiberboot.benchmarks.Names.TOMCAT;
import static io.fiberboot.benchmarks.harness.Table.Layout.CASES_ACROSS;
import static io.fiberboot.benchmarks.harness.Target.atLeast;
import static io.fiberboot.benchmarks.harness.Target.atMost;
import static io.fiberboot.benchmarks.trial.Trial.THREADS;

import io.fiberboot.benchmarks.harness.Entry;
import io.fiberboot.benchmarks.harness.Options;
import io.fiberboot.benchmarks.harness.Probe;
import io.fiberboot.benchmarks.harness.Row;
import io.fiberboot.benchmarks.harness.Table;
import io.fiberboot.benchmarks.harness.Target;
import io.fiberboot.benchmarks.service.AdaptiveLimit;
import io.fiberboot.benchmarks.service.BusyVirtualThreads;
import io.fiberboot.benchmarks.service.Load;
import io.fiberboot.benchmarks.service.Peak;
import io.fiberboot.benchmarks.service.Setup;
import io.fiberboot.benchmarks.service.Work;
import io.fiberboot.benchmarks.trial.Metric;
import io.fiberboot.benchmarks.trial.Trial;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.springframework.util.StringUtils;

/** The suite {@code service}. One process serves all cells of a set-up, as it takes long to warm up. */
final class ServiceTables {
    private static final String IDLE = "Idle service";
    private static final String MARKED = "Ours, marked -10";
    private static final String ONE_ROUTE = "Ours, using one route";
    private static final String FEW_ROUTES = "Ours, 20 routes";
    private static final String SUB_POLLERS = "-Djdk.pollerMode=2";
    private static final String OTHER_POLLERS = "Ours with the JDK's default pollers";

    private static final List<Work> MARKED_FLOODS = List.of(Work.COMPUTE, Work.DATABASE, Work.UPSTREAM, Work.MIXED);
    private static final List<Work> UNMARKED_FLOODS =
            List.of(Work.SHORT_COMPUTE, Work.LONG_COMPUTE, Work.SLOW_DATABASE, Work.MIXED, Work.OWN_ENDPOINT);

    /** What a quick run takes unless it is given names. */
    private static final List<String> FEW = List.of(
            "service/flood/database",
            "service/unmarked/long-compute",
            "service/alone/short-compute",
            "service/peak",
            "service/idle",
            "service/crowd",
            "service/pollers",
            "service/routes/20");

    private ServiceTables() {}

    static List<Table> all(Options options) {
        return Stream.of(
                        unmarked(),
                        marked(),
                        new Table("The liveness probe's p99, in ms", "From the marked floods.", probes(), CASES_ACROSS),
                        failures("Quotes and probes that failed, with nothing marked", unmarked()),
                        failures("Quotes and probes that failed, with the flood marked", marked()),
                        alone(),
                        extremes(),
                        pollers(),
                        routes())
                .map(table -> table.select(options.isSample() ? FEW : List.of()))
                .toList();
    }

    static Table unmarked() {
        String note = """
                Each cell has the quote's p99 in ms, and the flood's requests a second. Ours has `fiber.web.enabled` and no \
                priority, and the peers have `fiber.enabled=false`. The bulkhead is Resilience4j's, on 500 of Tomcat's \
                threads, and lets its callers wait. The flooded endpoint's is sized for each flood: 2, 2, 9 and 16 places. \
                Netflix's limiter is a `Gradient2Limit` that promises 90% to the other endpoints. No mark or bulkhead can \
                divide one endpoint. The targets are 2 × the p99 with the mark, or 2 × Tomcat's in the last column, and \
                0.8 × the best peer's throughput. A miss is in bold.
                """;
        return new Table(
                "A flood that nobody marked",
                note,
                UNMARKED_FLOODS.stream().flatMap(ServiceTables::unmarked).toList(),
                CASES_ACROSS);
    }

    private static Stream<Row> unmarked(Work work) {
        boolean separate = work != Work.OWN_ENDPOINT;
        List<Entry> columns = new ArrayList<>(unprotected(work));
        if (separate) {
            columns.add(bulkhead("A bulkhead for each endpoint", Setup.MANY_THREADS, work, work));
        }
        columns.add(new Entry(LIMITER, plain(Setup.ADAPTIVE_LIMIT, work, 0)));
        columns.add(new Entry(SMALL_LIMITER, plain(Setup.ADAPTIVE_LIMIT, work, AdaptiveLimit.SMALL_MINIMUM)));
        Target throughput = atLeast(0.8, headings(columns));
        if (separate) {
            columns.addFirst(new Entry(MARKED, cell(Setup.FIBERS, "marked:" + work)));
        }
        String name = "service/unmarked/" + Names.of(work);
        String title = work.clients() + " clients: " + describe(work);
        Probe ours = plain(Setup.FIBERS, work, 0);
        return Stream.of(
                new Row(name, title, Metric.P99, ours, columns, atMost(2, separate ? MARKED : TOMCAT)),
                new Row(name, title, Metric.REQUESTS, ours, columns, throughput));
    }

    static Table marked() {
        String note = """
                Each cell has the quote's p99 in ms, and the flood's requests a second. %d clients flood an endpoint with \
                `@FiberPriority(-10)`, from another process. A quote, which is one query to PostgreSQL, and a liveness probe \
                are each due every %d ms, and timed from then. Ours has `fiber.web.enabled`, and the peers have \
                `fiber.enabled=false`. A bulkhead is Resilience4j's, lets its callers wait, and on Tomcat's threads has 500 \
                of those. The tuned one has 2 (1 on virtual threads), 9, 400 and 16 places, and the kept one always 9. The \
                idle service is Tomcat with its defaults. The targets are 2.5 × its p99, and 0.85 × the best peer's \
                throughput. A miss is in bold.
                """.formatted(Work.MIXED.clients(), Load.PERIOD.toMillis());
        List<Row> rows = new ArrayList<>();
        for (Work work : MARKED_FLOODS) {
            rows.add(latency(work, Metric.P99));
            rows.add(marked(work, Metric.REQUESTS, peers(work), atLeast(0.85, headings(peers(work)))));
        }
        return new Table("A flood that is marked", note, rows, CASES_ACROSS);
    }

    private static List<Row> probes() {
        return MARKED_FLOODS.stream().map(work -> latency(work, Metric.PROBE)).toList();
    }

    private static Table failures(String title, Table floods) {
        List<Row> rows = floods.rows().stream()
                .filter(row -> row.metric() == Metric.REQUESTS)
                .map(row -> new Row(row.name(), row.work(), Metric.ERRORS, row.ours(), row.peers(), atMost(0)))
                .toList();
        return new Table(title, "They are left out of the latencies.", rows, CASES_ACROSS);
    }

    private static Row latency(Work work, Metric metric) {
        List<Entry> columns = new ArrayList<>(peers(work));
        columns.addFirst(new Entry(IDLE, cell(Setup.TOMCAT_THREADS, "idle")));
        return marked(work, metric, columns, atMost(2.5, IDLE));
    }

    private static Row marked(Work work, Metric metric, List<Entry> peers, Target target) {
        String title = StringUtils.capitalize(describe(work));
        return new Row(
                "service/flood/" + Names.of(work), title, metric, cell(Setup.FIBERS, "marked:" + work), peers, target);
    }

    private static String describe(Work work) {
        return switch (work) {
            case COMPUTE -> "writing JSON through gzip";
            case DATABASE -> "a connection for " + Work.HOLD_MILLIS + " ms";
            case UPSTREAM -> "a wait of " + Work.UPSTREAM_MILLIS + " ms";
            case MIXED -> "JSON, a connection and a wait by turns";
            case SHORT_COMPUTE -> "computing for " + Work.SHORT_MILLIS + " ms";
            case LONG_COMPUTE -> "computing for " + Work.LONG_MILLIS / 1_000 + " s";
            case SLOW_DATABASE -> "a connection for " + Work.HOLD_MILLIS + " to " + 10 * Work.HOLD_MILLIS + " ms";
            case OWN_ENDPOINT -> Work.LONG_MILLIS / 1_000 + " s in the quote's own endpoint";
        };
    }

    private static List<Entry> unprotected(Work work) {
        return List.of(
                new Entry(TOMCAT, plain(Setup.TOMCAT_THREADS, work, 0)),
                new Entry(JDK, plain(Setup.VIRTUAL_THREADS, work, 0)));
    }

    private static List<Entry> peers(Work work) {
        List<Entry> peers = new ArrayList<>(unprotected(work));
        peers.add(bulkhead("Tomcat, tuned bulkhead", Setup.MANY_THREADS, work, work));
        peers.add(bulkhead("Virtual, tuned bulkhead", Setup.VIRTUAL_THREADS, work, work));
        peers.add(bulkhead("Tomcat, kept bulkhead", Setup.MANY_THREADS, work, Work.DATABASE));
        peers.add(new Entry(LIMITER, plain(Setup.ADAPTIVE_LIMIT, work, 0)));
        return peers;
    }

    private static Entry bulkhead(String heading, Setup setup, Work work, Work sizedFor) {
        return new Entry(heading, plain(setup, work, sizedFor.bulkhead(setup)));
    }

    private static String[] headings(List<Entry> entries) {
        return entries.stream().map(Entry::heading).toArray(String[]::new);
    }

    private static Table alone() {
        List<Row> rows = Stream.of(Work.SHORT_COMPUTE, Work.LONG_COMPUTE)
                .map(work -> new Row(
                        "service/alone/" + Names.of(work),
                        work.clients() + " clients: " + describe(work),
                        Metric.REQUESTS,
                        cell(Setup.FIBERS, "alone:" + work),
                        List.of(new Entry(TOMCAT, cell(Setup.TOMCAT_THREADS, "alone:" + work))),
                        atLeast(0.95, TOMCAT)))
                .toList();
        return new Table(
                "A flooded endpoint alone",
                "Nothing is marked, and there are no quotes or probes. `incidents/small-pool` has the same for connections.",
                rows);
    }

    private static Table routes() {
        String note = """
                %d clients ask for one quote after another, each time from any of the routes. Every route is a handler \
                method of its own, and each number of routes has a process of its own.
                """.formatted(Load.PEAK_CLIENTS);
        Row few = routes(20, new Entry(ONE_ROUTE, peak(Setup.FIBERS)));
        Row many = routes(2_000, new Entry(FEW_ROUTES, few.ours()));
        return new Table("Many light routes", note, List.of(few, many));
    }

    private static Row routes(int count, Entry fewer) {
        return new Row(
                "service/routes/" + count,
                count + " routes",
                Metric.REQUESTS,
                peak(Setup.FIBERS, count, count),
                List.of(fewer, new Entry(JDK, peak(Setup.VIRTUAL_THREADS, count, count))),
                atLeast(0.95, fewer.heading()));
    }

    /** The peak of one route. */
    static Probe peak(Setup setup) {
        return peak(setup, 20, 1);
    }

    private static Probe peak(Setup setup, int routes, int used) {
        Probe.Program program = Probe.program(Peak.class, THREADS, setup, routes);
        return new Probe.Cell(program.withFlag(Trial.QUICK_COMPILER), Integer.toString(used));
    }

    private static Table extremes() {
        String note =
                "With no flood, %d clients ask for one quote after another. The crowd is %d clients of the mixed flood."
                        .formatted(Load.PEAK_CLIENTS, Load.CROWD);
        Probe crowd = cell(Setup.FIBERS, "crowd");
        List<Entry> unprotected =
                List.of(new Entry(JDK, peak(Setup.VIRTUAL_THREADS)), new Entry(TOMCAT, peak(Setup.TOMCAT_THREADS)));
        return new Table(
                "No flood, and ten times the flood",
                note,
                List.of(
                        new Row(
                                "service/peak",
                                "No flood: quotes served",
                                Metric.REQUESTS,
                                peak(Setup.FIBERS),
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

    private static Table pollers() {
        String note =
                "Beside the round trip, %d ordinary virtual threads compute for %d ms at a time. A trip that has no end counts as twice the window."
                        .formatted(BusyVirtualThreads.THREADS, BusyVirtualThreads.STEP_MICROS / 1_000);
        Probe.Program trip = Probe.program(BusyVirtualThreads.class, THREADS);
        return new Table(
                "The JDK's pollers",
                note,
                List.of(new Row(
                        "service/pollers/busy",
                        "An urgent fiber's round trip, of which 1 ms is the echo's",
                        Metric.P50,
                        trip,
                        List.of(new Entry(OTHER_POLLERS, trip.withFlag(SUB_POLLERS))))));
    }

    private static Probe plain(Setup setup, Work work, int limit) {
        return cell(setup, "plain:" + work + ":" + limit);
    }

    private static Probe cell(Setup setup, String name) {
        return new Probe.Cell(Probe.program(Load.class, THREADS, setup).withFlag(Trial.QUICK_COMPILER), name);
    }
}
