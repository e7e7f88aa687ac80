package io.fiberboot.benchmarks;

import static io.fiberboot.benchmarks.Names.JDK;
import static io.fiberboot.benchmarks.Names.LIMITER;
import static io.fiberboot.benchmarks.Names.TOMCAT;
import static io.fiberboot.benchmarks.harness.Table.Layout.CONTENDERS_ACROSS;
import static io.fiberboot.benchmarks.harness.Target.atLeast;
import static io.fiberboot.benchmarks.harness.Target.atMost;
import static io.fiberboot.benchmarks.trial.Trial.THREADS;
import static org.springframework.util.StringUtils.capitalize;

import io.fiberboot.benchmarks.harness.Entry;
import io.fiberboot.benchmarks.harness.Options;
import io.fiberboot.benchmarks.harness.Probe;
import io.fiberboot.benchmarks.harness.Row;
import io.fiberboot.benchmarks.harness.Table;
import io.fiberboot.benchmarks.overload.Kind;
import io.fiberboot.benchmarks.overload.Manner;
import io.fiberboot.benchmarks.overload.Series;
import io.fiberboot.benchmarks.overload.Surge;
import io.fiberboot.benchmarks.service.Setup;
import io.fiberboot.benchmarks.trial.Metric;
import io.fiberboot.benchmarks.trial.Trial;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** The suite {@code overload}. One process serves all cells of a set-up. */
final class OverloadTables {
    /** The rows of the chart. */
    static final String CURVE = "overload/peers/compute";

    private static final String CALM = "Ours, no overload";
    private static final String KEEPING = "Ours with `drop-abandoned: false`";
    private static final List<Kind> KINDS = List.of(Kind.COMPUTE, Kind.CONNECTION, Kind.GROUP);
    private static final List<Double> LOADS = List.of(1.2, 2.0, 5.0);

    /** What a quick run takes unless it is given names. Of the peers it takes only the one on Jetty. */
    private static final List<String> FEW = List.of(
            CURVE + "/2",
            "overload/post/group/1s",
            "overload/retry/connection/1s",
            "overload/stall",
            "overload/neighbour/connection",
            "overload/mostly-patient");

    private final boolean allPeers;

    OverloadTables(Options options) {
        allPeers = !options.isSample();
    }

    List<Table> all() {
        return Stream.of(besidePeers(), capacities(), everyLoad(), retries(), others(), patient(), peak())
                .map(table -> table.select(allPeers ? List.of() : FEW))
                .toList();
    }

    Table besidePeers() {
        String note = """
                Each cell has the goodput, which is the answers that came in time as a percentage of that set-up's own \
                capacity, and their p99 in ms. Requests arrive at a fixed rate from another process, and each client closes \
                its connection after 1 s. An overload begins with a quarter of a timeout at 5 × the capacity, which fills \
                the queue, and the loads of one kind of work follow from the highest down. Requests that compute \
                have had four overloads of 6 s before, in which the JVM has compiled that code. Ours has `fiber.web.enabled` \
                and the group. The peers have `fiber.enabled=false`, and a semaphore for the group. Netflix's limiter is a \
                `Gradient2Limit` with its defaults. The `QoSHandler` runs on Jetty, and Resilience4j's bulkhead on 500 of \
                Tomcat's threads. Both admit 2, 10 or 4 requests, as suits the work, and refuse the others after 100 ms. \
                All servers have an accept queue of 1,000, and log no failed request. The target is 90%, and 70% at 5 ×. \
                A miss is in bold.
                """;
        List<Row> rows = new ArrayList<>(besidePeers(Kind.COMPUTE, Surge.CALM));
        LOADS.forEach(load -> rows.addAll(besidePeers(Kind.COMPUTE, load)));
        String first = Surge.FIRST + ":" + Kind.COMPUTE;
        rows.addAll(
                goodput("overload/peers/first", "The same in a JVM's first overload", first, peers(first), least(5)));
        rows.addAll(besidePeers(Kind.CONNECTION, 2));
        rows.addAll(besidePeers(Kind.GROUP, 2));
        return new Table("Overload", note, rows, CONTENDERS_ACROSS);
    }

    private List<Row> besidePeers(Kind kind, double load) {
        String cell = load < 1 ? "calm:" + kind : new Series(kind, Manner.GET, 1).cell(load);
        return goodput(
                "overload/peers/" + Names.of(kind) + "/" + text(load),
                capitalize(kind.describe()) + ", " + text(load) + " ×",
                cell,
                peers(cell),
                least(load));
    }

    private static double least(double load) {
        return load > 2 ? 70 : 90 * Math.min(1, load);
    }

    private static String text(double load) {
        return Double.toString(load).replace(".0", "");
    }

    private static List<Row> goodput(String name, String title, String cell, List<Entry> peers, double least) {
        return List.of(
                new Row(name, title, Metric.SHARE, ours(cell), peers, atLeast(least)),
                new Row(name, title, Metric.P99, ours(cell), peers));
    }

    private Table capacities() {
        List<Row> rows = KINDS.stream()
                .map(kind -> new Row(
                        "overload/capacity/" + Names.of(kind),
                        capitalize(kind.describe()),
                        Metric.REQUESTS,
                        ours("capacity:" + kind),
                        peers("capacity:" + kind)))
                .toList();
        String note = "Requests a second, for a few clients that each send one after another and never give up.";
        return new Table("The capacities", note, rows, CONTENDERS_ACROSS);
    }

    private static Table everyLoad() {
        List<Row> rows = new ArrayList<>();
        for (Series series :
                Stream.concat(series(Manner.GET), series(Manner.POST)).toList()) {
            LOADS.forEach(load -> rows.addAll(goodput(series, load, least(load))));
        }
        List<String> columns = LOADS.stream()
                .flatMap(load -> Stream.of(text(load) + " ×: goodput, %", "p99, ms"))
                .toList();
        String note = "Ours, with one configuration. A `POST` has a body, and its timeout in `Expect-Within`.";
        return new Table("Overload of every kind", note, rows, columns);
    }

    private static Table retries() {
        List<Row> rows = series(Manner.RETRY)
                .flatMap(series -> goodput(series, 2, 80).stream())
                .toList();
        String note = """
                Ours, with new clients at twice the capacity. One that is refused or gives up tries again at once, twice \
                at most, and is timed from its first try. The target is 80%.
                """;
        return new Table("Clients that try again", note, rows, List.of("Goodput, %", "p99, ms"));
    }

    private static Stream<Series> series(Manner manner) {
        return KINDS.stream().flatMap(kind -> Stream.of(1, 5).map(timeout -> new Series(kind, manner, timeout)));
    }

    private static List<Row> goodput(Series series, double load, double least) {
        String name =
                "overload/%s/%s/%ds".formatted(Names.of(series.manner()), Names.of(series.kind()), series.timeout());
        String title = "`%s`, %s, timeout %d s"
                .formatted(
                        series.manner() == Manner.POST ? "POST" : "GET",
                        series.kind().describe(),
                        series.timeout());
        return goodput(name, title, series.cell(load), List.of(), least);
    }

    private Table others() {
        String note = """
                Each cell has the percentage of these requests that was served in time, and their p99 in ms. Fresh requests \
                hold a connection, and come from one timeout after the change. Lookups are %d queries a second to another \
                route. With no overload, the load is %s × the capacity. The targets are 100%%, and 2 × the p99 with no \
                overload or 10 ms.
                """.formatted(Surge.LOOKUPS_PER_SECOND, text(Surge.CALM));
        Kind held = Kind.CONNECTION;
        List<Row> rows = Stream.of(
                        unharmed(
                                "fall",
                                "Fresh requests when the load has fallen from 2 × to 0.5 ×",
                                "fall",
                                "fresh",
                                held),
                        unharmed(
                                "stall",
                                "Fresh requests when the database has stalled for 2 s",
                                "stall",
                                "fresh",
                                held),
                        neighbour(held),
                        neighbour(Kind.COMPUTE),
                        neighbour(Kind.BACKGROUND))
                .flatMap(List::stream)
                .toList();
        return new Table("After an overload, and beside one", note, rows, CONTENDERS_ACROSS);
    }

    private List<Row> neighbour(Kind kind) {
        return unharmed(
                "neighbour/" + Names.of(kind),
                "Lookups beside 2 ×: " + kind.describe(),
                "neighbour",
                "calm-neighbour",
                kind);
    }

    private List<Row> unharmed(String name, String title, String script, String calmScript, Kind kind) {
        String cell = script + ":" + kind;
        List<Entry> peers = new ArrayList<>(List.of(new Entry(CALM, ours(calmScript + ":" + kind))));
        if (allPeers && kind == Kind.CONNECTION) {
            peers.add(new Entry(TOMCAT, cell(Setup.TOMCAT_THREADS, cell)));
        }
        return List.of(
                new Row("overload/" + name, title, Metric.SHARE, ours(cell), peers, atLeast(100)),
                new Row(
                        "overload/" + name,
                        title,
                        Metric.P99,
                        ours(cell),
                        peers,
                        atMost(2, CALM).orAtMost(10)));
    }

    private static Table patient() {
        String note = """
                Ours. Clients that never give up come to the group at twice its capacity for %s s. The impatient one gives \
                up after 100 ms, again and again. A client is overtaken for as long as it waits after a later one has had \
                its answer. The targets are 100%%, and 50 ms.
                """.formatted(Surge.WINDOW);
        List<Row> rows = Stream.concat(
                        patient("patient", "Alone"), patient("mostly-patient", "Beside one impatient client"))
                .toList();
        return new Table("A patient queue", note, rows, List.of("Served, %", "Overtaken for at most, ms"));
    }

    private static Stream<Row> patient(String script, String title) {
        Probe probe = ours(script + ":" + Kind.GROUP);
        return Stream.of(
                new Row("overload/" + script, title, Metric.SHARE, probe, List.of(), atLeast(100)),
                new Row("overload/" + script, title, Metric.MILLIS, probe, List.of(), atMost(50)));
    }

    private static Table peak() {
        Row row = new Row(
                "overload/peak",
                "Quotes served",
                Metric.REQUESTS,
                ServiceTables.peak(Setup.FIBERS),
                List.of(new Entry(KEEPING, ServiceTables.peak(Setup.FIBERS_KEEPING_ABANDONED))),
                atLeast(0.98, KEEPING));
        return new Table("No overload", "The peak of one light route, as in the suite `service`.", List.of(row));
    }

    private List<Entry> peers(String cell) {
        Entry jetty = new Entry("Jetty's QoSHandler", cell(Setup.QOS_HANDLER, cell));
        if (!allPeers) {
            return List.of(jetty);
        }
        return List.of(
                new Entry(TOMCAT, cell(Setup.TOMCAT_THREADS, cell)),
                new Entry(JDK, cell(Setup.VIRTUAL_THREADS, cell)),
                new Entry(LIMITER, cell(Setup.ADAPTIVE_LIMIT, cell)),
                jetty,
                new Entry("Tuned bulkhead", cell(Setup.MANY_THREADS, cell)));
    }

    private static Probe ours(String cell) {
        return cell(Setup.FIBERS, cell);
    }

    private static Probe cell(Setup setup, String name) {
        return new Probe.Cell(Probe.program(Surge.class, THREADS, setup).withFlag(Trial.QUICK_COMPILER), name);
    }
}
