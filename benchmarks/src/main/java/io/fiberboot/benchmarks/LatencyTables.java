package io.fiberboot.benchmarks;

import static io.fiberboot.benchmarks.Names.JDK;
import static io.fiberboot.benchmarks.harness.Target.atLeast;
import static io.fiberboot.benchmarks.harness.Target.atMost;
import static io.fiberboot.benchmarks.trial.Metric.P50;
import static io.fiberboot.benchmarks.trial.Metric.P99;
import static io.fiberboot.benchmarks.trial.Metric.THROUGHPUT;

import io.fiberboot.benchmarks.harness.Entry;
import io.fiberboot.benchmarks.harness.Probe;
import io.fiberboot.benchmarks.harness.Row;
import io.fiberboot.benchmarks.harness.Table;
import io.fiberboot.benchmarks.harness.Target;
import io.fiberboot.benchmarks.load.Dispatch;
import io.fiberboot.benchmarks.load.Latency;
import io.fiberboot.benchmarks.load.Sharing;
import io.fiberboot.benchmarks.trial.Metric;
import io.fiberboot.benchmarks.trial.Trial;
import java.util.ArrayList;
import java.util.List;

/** The suites {@code matrix}, {@code latency} and {@code mutex}, which share the trials that they have in common. */
final class LatencyTables {
    private static final String PRIORITY_POOL = "Priority pool";
    private static final String PAIR = "Pair of pools";
    private static final String NO_LOCK = "No lock";

    private static final String WORKLOAD = """
            %d bulk jobs are always in flight, each %d × (%d µs of CPU, a wait). An urgent call is due every %d ms, is
            %d × (%d µs of CPU, a 1 ms wait), and is timed from when it was due. Ours is shared-work on two threads with
            priorities 10 and -10, and nothing else set. Virtual threads have a parallelism of two.
            """.formatted(
                    Latency.BULK_JOBS,
                    Latency.BULK_STEPS,
                    Latency.BULK_MICROS,
                    Latency.URGENT_PERIOD.toMillis(),
                    Latency.URGENT_STEPS,
                    Latency.URGENT_MICROS);

    private static final String PEERS = """

            A pool for bulk work has 4/3 × processors × (1 + wait / CPU) threads: %d for 1 ms waits and %d for 50 ms. The
            priority pool is sized so for each cell. The pair has %d more for urgent calls, and is sized for 1 ms and then
            kept. The best peer is the best of these two and virtual threads.

            In each step, logback writes a line to a file; lock holds one `ReentrantLock` for %d µs; jdbc borrows one of %d
            HikariCP connections for a query to H2 over loopback TCP. Ours gets that pool as it does a bean; all other
            columns use it bare.
            """.formatted(
                    Dispatch.poolSize(1),
                    Dispatch.poolSize(50),
                    Dispatch.URGENT_THREADS,
                    Sharing.LOCKED_MICROS,
                    Sharing.CONNECTIONS);

    private LatencyTables() {}

    static List<Table> all() {
        return List.of(
                matrixLatency(),
                new Table(
                        "Matrix: bulk throughput",
                        "From the same windows as the latencies.",
                        matrix(THROUGHPUT, atLeast(0.95, JDK, PRIORITY_POOL, PAIR))),
                againstVirtualThreads(),
                mutex());
    }

    private static Table matrixLatency() {
        return new Table("Matrix: urgent p99", WORKLOAD + PEERS, matrix(P99, atMost(1.5, JDK, PRIORITY_POOL, PAIR)));
    }

    private static List<Row> matrix(Metric metric, Target target) {
        List<Row> rows = new ArrayList<>();
        for (Sharing sharing : List.of(Sharing.NOTHING, Sharing.LOGBACK, Sharing.LOCK, Sharing.JDBC)) {
            for (int wait : List.of(1, 50)) {
                List<Entry> peers = new ArrayList<>(List.of(
                        new Entry(JDK, probe(Dispatch.VIRTUAL_THREADS, sharing, wait)),
                        new Entry(PRIORITY_POOL, probe(Dispatch.PRIORITY_POOL, sharing, wait)),
                        new Entry(PAIR, probe(Dispatch.POOL_PAIR, sharing, wait))));
                if (wait != 1) {
                    peers.add(new Entry("Pair, re-tuned", probe(Dispatch.RETUNED_PAIR, sharing, wait)));
                }
                if (sharing == Sharing.JDBC) {
                    peers.add(new Entry("Fibers, bare pool", probe(Dispatch.FIBERS, Sharing.JDBC, wait)));
                }
                rows.add(new Row(
                        "matrix/" + Names.of(sharing) + "/" + wait + "ms",
                        "Sharing " + Names.of(sharing) + ", " + wait + " ms waits",
                        metric,
                        probe(Dispatch.FIBERS, sharing == Sharing.JDBC ? Sharing.JDBC_IN_ORDER : sharing, wait),
                        peers,
                        target));
            }
        }
        return rows;
    }

    private static Table againstVirtualThreads() {
        List<Row> rows = new ArrayList<>();
        for (Sharing sharing : List.of(Sharing.NOTHING, Sharing.LOGBACK)) {
            String name = "latency/" + Names.of(sharing);
            String work = "Sharing " + Names.of(sharing) + ": ";
            Probe ours = probe(Dispatch.FIBERS, sharing, 1);
            List<Entry> peers = List.of(new Entry(JDK, probe(Dispatch.VIRTUAL_THREADS, sharing, 1)));
            rows.add(new Row(name, work + "urgent p50", P50, ours, peers));
            rows.add(new Row(name, work + "urgent p99", P99, ours, peers, atMost(1.0 / 50, JDK)));
            rows.add(new Row(name, work + "bulk", THROUGHPUT, ours, peers, atLeast(0.95, JDK)));
        }
        return new Table("Urgent latency against virtual threads", WORKLOAD + "The waits are 1 ms.", rows);
    }

    private static Table mutex() {
        String note = """
                The latency workload with 1 ms waits, on fibers throughout. A seeded few of the bulk steps hold a lock while
                they wait, and every urgent step takes it. Ours is a `FiberMutex`. The more frequent holds need a fifth of
                the lock's time, and saturate it only if a holder that wakes is kept waiting.
                """;
        List<Row> rows = new ArrayList<>(
                held("seldom", Sharing.STEPS_PER_SELDOM_HOLD, Sharing.SELDOM_HELD_MUTEX, Sharing.SELDOM_HELD_LOCK));
        rows.addAll(held("often", Sharing.STEPS_PER_HOLD, Sharing.HELD_MUTEX, Sharing.HELD_LOCK));
        return new Table("Sleeping with a lock held", note, rows);
    }

    private static List<Row> held(String name, int stepsPerHold, Sharing mutex, Sharing lock) {
        Probe ours = probe(Dispatch.FIBERS, mutex, 1);
        List<Entry> peers = List.of(
                new Entry("ReentrantLock", probe(Dispatch.FIBERS, lock, 1)),
                new Entry(NO_LOCK, probe(Dispatch.FIBERS, Sharing.NOTHING, 1)));
        String work = "One step in " + stepsPerHold + ": ";
        return List.of(
                new Row("mutex/" + name, work + "urgent p99", P99, ours, peers, atMost(2, NO_LOCK)),
                new Row("mutex/" + name, work + "bulk", THROUGHPUT, ours, peers));
    }

    private static Probe probe(Dispatch dispatch, Sharing sharing, int waitMillis) {
        return Probe.program(Latency.class, Trial.THREADS, dispatch, sharing, waitMillis);
    }
}
