package io.fiberboot.benchmarks;

import io.fiberboot.benchmarks.harness.Entry;
import io.fiberboot.benchmarks.harness.Probe;
import io.fiberboot.benchmarks.harness.Row;
import io.fiberboot.benchmarks.harness.Table;
import io.fiberboot.benchmarks.harness.Target;
import io.fiberboot.benchmarks.load.Callees;
import io.fiberboot.benchmarks.load.Dispatch;
import io.fiberboot.benchmarks.load.LastInGroup;
import io.fiberboot.benchmarks.load.Latency;
import io.fiberboot.benchmarks.load.LibraryLocks;
import io.fiberboot.benchmarks.load.LongSteps;
import io.fiberboot.benchmarks.trial.Metric;
import io.fiberboot.benchmarks.trial.Trial;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

/** The suite {@code overtaking}: priorities in code that was not written for them. */
final class OvertakingTables {
    private static final String POOLS = "Pair of pools";
    private static final String LARGER_POOLS = "Larger pair";
    private static final String URGENT_CHILDREN = "Urgent children";

    /** Starting a process takes some milliseconds of CPU, so about this many that sleep for 50 ms fill two cores. */
    private static final int SUBPROCESS_THREADS = 32;

    private OvertakingTables() {}

    static List<Table> all() {
        return List.of(longSteps(), libraryLocks(), callees());
    }

    private static Table longSteps() {
        List<Row> rows = new ArrayList<>();
        for (LongSteps work : LongSteps.values()) {
            boolean blocks = work == LongSteps.SUBPROCESS;
            int threads = blocks ? SUBPROCESS_THREADS : Trial.THREADS;
            Probe ours = longSteps(Dispatch.FIBERS, work, threads);
            List<Entry> peers = new ArrayList<>(List.of(
                    new Entry(POOLS, longSteps(Dispatch.RETUNED_PAIR, work, threads)),
                    new Entry(Names.JDK, longSteps(Dispatch.VIRTUAL_THREADS, work, threads))));
            if (blocks) {
                peers.add(new Entry(LARGER_POOLS, longSteps(Dispatch.RETUNED_PAIR, work, 4 * threads)));
            }
            String name = "overtaking/steps/" + Names.of(work);
            double limit = work == LongSteps.JACKSON || work == LongSteps.BCRYPT ? 1.25 : 1.1;
            rows.add(new Row(
                    name, Names.of(work) + ": urgent p99", Metric.P99, ours, peers, Target.atMost(limit, POOLS)));
            rows.add(new Row(
                    name,
                    Names.of(work) + ": bulk",
                    Metric.THROUGHPUT,
                    ours,
                    peers,
                    blocks ? Target.atLeast(0.8, Names.JDK) : Target.atLeast(0.95, POOLS, Names.JDK)));
        }
        String note = """
                The urgent calls of the matrix, beside %d bulk jobs of one long step: compute and five-waits burn %d ms, \
                jackson writes %d orders through gzip, bcrypt hashes a password, and subprocess reads the output of \
                `sleep 0.05`. The pair has %d threads for urgent calls and %d for bulk jobs; for the subprocess %d, and \
                the larger pair %d.
                """.formatted(
                        Latency.BULK_JOBS,
                        LongSteps.COMPUTE_MILLIS,
                        LongSteps.ORDERS,
                        Dispatch.URGENT_THREADS,
                        Trial.THREADS,
                        SUBPROCESS_THREADS,
                        4 * SUBPROCESS_THREADS);
        return new Table("Long steps with no checkpoint", note, rows);
    }

    private static Probe longSteps(Dispatch dispatch, LongSteps work, int bulkThreads) {
        return Probe.program(LongSteps.class, Trial.THREADS, dispatch, work, bulkThreads);
    }

    private static Table libraryLocks() {
        List<Row> rows = new ArrayList<>();
        for (int steps : List.of(5, 50, 500)) {
            Function<Dispatch, Probe> probe =
                    dispatch -> Probe.program(LibraryLocks.class, Trial.THREADS, dispatch, steps);
            Probe ours = probe.apply(Dispatch.FIBERS);
            List<Entry> peers = List.of(
                    new Entry(POOLS, probe.apply(Dispatch.POOL_PAIR)),
                    new Entry(Names.JDK, probe.apply(Dispatch.VIRTUAL_THREADS)));
            String name = "overtaking/locks/" + steps;
            for (Metric lock : List.of(Metric.CAFFEINE, Metric.MAP, Metric.WRITELOCK)) {
                rows.add(
                        new Row(name, steps + " steps: " + Names.of(lock), lock, ours, peers, Target.atMost(2, POOLS)));
            }
            rows.add(new Row(
                    name,
                    steps + " steps: bulk",
                    Metric.THROUGHPUT,
                    ours,
                    peers,
                    Target.atLeast(0.95, POOLS, Names.JDK)));
        }
        String note = """
                The bulk jobs of the matrix with 1 ms waits, and its pair of pools. One job at a time takes a lock and \
                waits %d times for 1 ms inside. The figure is the 90th percentile of an urgent call's wait for that lock.
                """.formatted(LibraryLocks.WAITS);
        return new Table("Locks inside libraries", note, rows);
    }

    private static Table callees() {
        Probe lent = Probe.program(Callees.class, Trial.THREADS, 0);
        List<Entry> urgent = List.of(new Entry(URGENT_CHILDREN, Probe.program(Callees.class, Trial.THREADS, 10)));
        Function<Dispatch, Probe> last = dispatch -> Probe.program(LastInGroup.class, Trial.THREADS, dispatch);
        String note = """
                An urgent parent joins %d children that name no priority, among the matrix's bulk jobs at priority 0. Then \
                an urgent call joins the last of %d bulk calls of %d ms, in a group or a pool of one.
                """.formatted(Callees.CHILDREN, LastInGroup.CALLS, LastInGroup.CALL_MILLIS);
        return new Table(
                "Callees",
                note,
                List.of(
                        new Row(
                                "overtaking/callees/children",
                                "Three children: p99",
                                Metric.P99,
                                lent,
                                urgent,
                                Target.atMost(1.5, URGENT_CHILDREN)),
                        new Row(
                                "overtaking/callees/children",
                                "Three children: bulk",
                                Metric.THROUGHPUT,
                                lent,
                                urgent,
                                Target.atLeast(0.95, URGENT_CHILDREN)),
                        new Row(
                                "overtaking/callees/group",
                                "Last in a group",
                                Metric.MILLIS,
                                last.apply(Dispatch.FIBERS),
                                List.of(new Entry("Pool of one", last.apply(Dispatch.POOL_PAIR))),
                                Target.atMost(3.0 * LastInGroup.CALL_MILLIS))));
    }
}
