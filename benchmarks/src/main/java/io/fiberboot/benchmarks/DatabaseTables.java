package io.fiberboot.benchmarks;

import static io.fiberboot.benchmarks.harness.Target.atLeast;
import static io.fiberboot.benchmarks.harness.Target.atMost;
import static io.fiberboot.benchmarks.trial.Trial.THREADS;

import io.fiberboot.benchmarks.database.Callers;
import io.fiberboot.benchmarks.database.Flood;
import io.fiberboot.benchmarks.database.Overhead;
import io.fiberboot.benchmarks.database.Protection;
import io.fiberboot.benchmarks.database.ReadRows;
import io.fiberboot.benchmarks.database.Service;
import io.fiberboot.benchmarks.harness.Entry;
import io.fiberboot.benchmarks.harness.Probe;
import io.fiberboot.benchmarks.harness.Row;
import io.fiberboot.benchmarks.harness.Table;
import io.fiberboot.benchmarks.trial.Metric;
import java.util.ArrayList;
import java.util.List;

/** The suite {@code database}, on the PostgreSQL server that {@code .ci/postgres start} provides. */
final class DatabaseTables {
    private static final String IDLE = "Idle service";
    private static final String UNPROTECTED = "Unprotected";
    private static final String GROUP = "Group of " + Service.BULK_CONNECTIONS;
    private static final String TWO_POOLS = "Two pools";
    private static final List<Integer> RATES = List.of(10, 500);
    private static final List<Integer> HOLDS = List.of(5, 50, 500);
    private static final int SLOW_QUERY_MILLIS = 3;

    private DatabaseTables() {}

    static List<Table> all() {
        return List.of(latency(), medians(), throughput(), reserve(), overhead(), rows());
    }

    /** A row of each table, as every trial starts an application and fills a pool. */
    static List<Table> few() {
        List<String> names = List.of("database/flood/500/50ms", "database/overhead/fibers/plain", "database/rows");
        return all().stream().map(table -> table.select(names)).toList();
    }

    private static Table latency() {
        List<Row> rows = new ArrayList<>();
        for (int rate : RATES) {
            for (int hold : HOLDS) {
                List<Entry> peers = new ArrayList<>(sizedByHand(rate, hold));
                peers.addFirst(idle(Callers.BOTH, rate));
                Probe ours = flood(Protection.GATE, Callers.BOTH, rate, hold);
                rows.add(new Row(name(rate, hold), work(rate, hold), Metric.P99, ours, peers, atMost(1.5, IDLE)));
            }
        }
        for (Callers callers : List.of(Callers.FIBERS, Callers.THREADS)) {
            rows.add(new Row(
                    "database/callers/" + Names.of(callers),
                    work(500, 50) + ", only from " + Names.of(callers),
                    Metric.P99,
                    flood(Protection.GATE, callers, 500, 50),
                    List.of(idle(callers, 500)),
                    atMost(1.5, IDLE)));
        }
        String note = """
                %d `@FiberAsync` calls at priority -10 each hold one of %d HikariCP connections for a `pg_sleep`, again and
                again. Urgent look-ups arrive at random, by turns on a fiber at priority 10 and on a plain thread, and are
                timed from when they were due. The idle service has no bulk calls. It and the other peers run
                without our database support; two pools give bulk calls %d connections and urgent ones the rest.
                """.formatted(Service.BULK_CALLS, Service.CONNECTIONS, Service.BULK_CONNECTIONS);
        return new Table("Urgent queries in a flooded pool: p99", note, rows);
    }

    private static Table medians() {
        List<Row> rows = latency().rows().stream()
                .map(row -> new Row(row.name(), row.work(), Metric.P50, row.ours(), row.peers()))
                .toList();
        return new Table("The same trials: p50", "A pause of the machine moves these far less.", rows);
    }

    private static Table throughput() {
        List<Row> rows = new ArrayList<>();
        for (int rate : RATES) {
            for (int hold : HOLDS) {
                List<Entry> peers = new ArrayList<>(sizedByHand(rate, hold));
                peers.addFirst(new Entry(UNPROTECTED, flood(Protection.NONE, Callers.BOTH, 0, hold)));
                Probe ours = flood(Protection.GATE, Callers.BOTH, rate, hold);
                rows.add(new Row(
                        name(rate, hold),
                        work(rate, hold),
                        Metric.THROUGHPUT,
                        ours,
                        peers,
                        atLeast(0.85, UNPROTECTED)));
            }
        }
        return new Table(
                "Bulk calls in the same trials",
                "The unprotected pool serves bulk calls alone, which is the most that it can do.",
                rows);
    }

    private static Table reserve() {
        String note = """
                The urgent queries take %d ms, so at 500 a second one connection is too few for them.
                """.formatted(SLOW_QUERY_MILLIS);
        List<Row> rows = new ArrayList<>();
        for (Metric metric : List.of(Metric.P99, Metric.THROUGHPUT)) {
            for (int hold : List.of(50, 500)) {
                rows.add(new Row(
                        "database/reserve/" + hold + "ms",
                        (metric == Metric.P99 ? "Urgent p99" : "Bulk calls") + ", holds of " + hold + " ms",
                        metric,
                        flood(Protection.GATE, Callers.BOTH, 500, hold, SLOW_QUERY_MILLIS),
                        List.of(new Entry(
                                GROUP, flood(Protection.GROUP, Callers.BOTH, 500, hold, SLOW_QUERY_MILLIS)))));
            }
        }
        return new Table("Urgent queries that need more than one connection", note, rows);
    }

    private static Table overhead() {
        List<Row> rows = new ArrayList<>();
        for (Callers callers : List.of(Callers.FIBERS, Callers.THREADS)) {
            for (boolean meters : List.of(false, true)) {
                String name = "database/overhead/" + Names.of(callers) + (meters ? "/meters" : "/plain");
                String work = "On " + Names.of(callers) + (meters ? " with our meters" : "");
                Probe probe = Probe.program(Overhead.class, THREADS, callers, meters);
                rows.add(new Row(name, work + ": the pool alone", Metric.NANOS, probe, List.of()));
                rows.add(new Row(name, work + ": what we add", Metric.SHARE, probe, List.of(), atMost(3)));
            }
        }
        String note = """
                `getConnection`, a look-up and `close`. One caller takes turns between the bean and the pool
                behind it, %d calls at a time. The figures are medians over those pairs.
                """.formatted(Overhead.BLOCK);
        return new Table("An uncontended query", note, rows);
    }

    private static Table rows() {
        String note = """
                One fiber reads five columns of each row, 1,000 rows to a fetch. It takes turns between our generated classes
                alone and a proxy of the JDK's in front of them. The figures are medians over those pairs.
                """;
        Probe probe = Probe.program(ReadRows.class, THREADS);
        return new Table(
                "Reading a million rows",
                note,
                List.of(
                        new Row("database/rows", "With generated classes", Metric.MILLIS, probe, List.of()),
                        new Row("database/rows", "What the JDK's proxy adds", Metric.SHARE, probe, List.of())));
    }

    private static List<Entry> sizedByHand(int rate, int hold) {
        return List.of(
                new Entry(GROUP, flood(Protection.GROUP, Callers.BOTH, rate, hold)),
                new Entry(TWO_POOLS, flood(Protection.TWO_POOLS, Callers.BOTH, rate, hold)));
    }

    private static Entry idle(Callers callers, int rate) {
        return new Entry(IDLE, flood(Protection.NONE, callers, rate, 0));
    }

    private static Probe flood(Protection protection, Callers callers, int rate, int hold) {
        return flood(protection, callers, rate, hold, 0);
    }

    private static Probe flood(Protection protection, Callers callers, int rate, int hold, int query) {
        return Probe.program(Flood.class, THREADS, protection, callers, rate, hold, query);
    }

    private static String name(int rate, int hold) {
        return "database/flood/" + rate + "/" + hold + "ms";
    }

    private static String work(int rate, int hold) {
        return rate + " a second, holds of " + hold + " ms";
    }
}
