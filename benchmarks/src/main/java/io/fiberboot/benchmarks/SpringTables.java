package io.fiberboot.benchmarks;

import static io.fiberboot.benchmarks.harness.Target.atMost;
import static io.fiberboot.benchmarks.trial.Trial.THREADS;

import io.fiberboot.benchmarks.harness.Entry;
import io.fiberboot.benchmarks.harness.Probe;
import io.fiberboot.benchmarks.harness.Row;
import io.fiberboot.benchmarks.harness.Table;
import io.fiberboot.benchmarks.micro.MeteredYield;
import io.fiberboot.benchmarks.spring.Admission;
import io.fiberboot.benchmarks.spring.Application;
import io.fiberboot.benchmarks.spring.EmptyCall;
import io.fiberboot.benchmarks.spring.Route;
import io.fiberboot.benchmarks.trial.Metric;
import java.util.List;

/** The suite {@code spring}. */
final class SpringTables {
    private static final String VIRTUAL = "`@Async`, virtual threads";
    private static final String POOL = "`@Async`, pool";
    private static final String OFF = "Meters off";

    private SpringTables() {}

    static List<Table> all() {
        return List.of(annotations(), meters());
    }

    private static Table annotations() {
        // A call crosses much more code than a switch does, and the compiler needs that much longer.
        Probe.Jmh call = Probe.jmh(EmptyCall.class, THREADS).warmingUp(4);
        Row empty = new Row(
                "spring/call",
                "An empty call",
                Metric.NANOS,
                call.with("route", Route.FIBER),
                List.of(
                        new Entry(VIRTUAL, call.with("route", Route.VIRTUAL_THREAD)),
                        new Entry(POOL, call.with("route", Route.POOL))),
                atMost(1, VIRTUAL));
        Row admission = new Row(
                "spring/admission",
                "An urgent call's wait for a connection",
                Metric.P50,
                admission(Route.EXPORT_GROUP, Route.URGENT_FIBER),
                List.of(
                        new Entry(VIRTUAL, admission(Route.VIRTUAL_THREAD, Route.VIRTUAL_THREAD)),
                        new Entry(POOL, admission(Route.EXPORT_POOL, Route.VIRTUAL_THREAD))),
                atMost(1.0 / 100, VIRTUAL));
        String note = """
                All three propagate the caller's context with the same code. For the empty call each has two threads.
                The wait is the median of %d calls that follow %d exports, each holding one of %d HikariCP connections for
                %d ms. Ours caps the exports at %d with a group; the pool does so by having that many threads for them alone.
                """.formatted(
                        Admission.URGENT_CALLS,
                        Admission.EXPORTS,
                        Admission.CONNECTIONS,
                        Admission.HOLD.toMillis(),
                        Application.EXPORTS_AT_ONCE);
        return new Table("`@FiberAsync` against `@Async`", note, List.of(empty, admission));
    }

    private static Probe admission(Route exports, Route urgent) {
        return Probe.program(Admission.class, THREADS, exports, urgent);
    }

    private static Table meters() {
        Probe.Jmh yielding = Probe.jmh(MeteredYield.class, 1).warmingUp(2);
        Row row = new Row(
                "spring/meters",
                "Yield with meters on",
                Metric.NANOS,
                yielding.with("meters", true),
                List.of(new Entry(OFF, yielding.with("meters", false))),
                atMost(1.1, OFF));
        return new Table(
                "Meters",
                "100 fibers on one round-robin thread of an application, with and without a `MeterRegistry`.",
                List.of(row));
    }
}
