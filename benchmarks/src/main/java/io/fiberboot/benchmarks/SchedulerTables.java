package io.fiberboot.benchmarks;

import static io.fiberboot.benchmarks.Names.JDK;
import static io.fiberboot.benchmarks.harness.Target.atMost;
import static io.fiberboot.benchmarks.trial.Trial.THREADS;

import io.fiberboot.benchmarks.harness.Entry;
import io.fiberboot.benchmarks.harness.Probe;
import io.fiberboot.benchmarks.harness.Row;
import io.fiberboot.benchmarks.harness.Table;
import io.fiberboot.benchmarks.load.GiveWay;
import io.fiberboot.benchmarks.load.Idle;
import io.fiberboot.benchmarks.micro.Contenders;
import io.fiberboot.benchmarks.trial.Metric;
import io.fiberboot.fiber.ThreadPriority;
import java.util.List;

/** The suite {@code scheduler}. */
final class SchedulerTables {
    private static final String NORMAL = "Normal priority";

    private SchedulerTables() {}

    static List<Table> all() {
        Row idle = new Row(
                "scheduler/idle",
                "CPU of an idle manager's threads",
                Metric.CPU,
                Probe.program(Idle.class, THREADS, Contenders.SHARED_WORK),
                List.of(new Entry(JDK, Probe.program(Idle.class, THREADS, Contenders.VIRTUAL_THREADS))),
                atMost(0));
        Row giveWay = new Row(
                "scheduler/low",
                "Share of the work done by a `low` scheduler",
                Metric.SHARE,
                Probe.program(GiveWay.class, THREADS, ThreadPriority.LOW),
                List.of(new Entry(NORMAL, Probe.program(GiveWay.class, THREADS, ThreadPriority.NORMAL))),
                atMost(0.5, NORMAL));
        return List.of(new Table("Schedulers", """
                The idle manager has run 1,000 fibers and rested for the warm-up. The `low` scheduler competes with a
                normal one; both are saturated and have a thread for each processor.
                """, List.of(idle, giveWay)));
    }
}
