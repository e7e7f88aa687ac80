package io.fiberboot.benchmarks;

import static io.fiberboot.benchmarks.harness.Target.atLeast;
import static io.fiberboot.benchmarks.harness.Target.atMost;
import static io.fiberboot.benchmarks.trial.Trial.THREADS;

import io.fiberboot.benchmarks.harness.Entry;
import io.fiberboot.benchmarks.harness.Probe;
import io.fiberboot.benchmarks.harness.Row;
import io.fiberboot.benchmarks.harness.Table;
import io.fiberboot.benchmarks.tenants.BusyTenants;
import io.fiberboot.benchmarks.tenants.QuietTenant;
import io.fiberboot.benchmarks.trial.Metric;
import java.util.List;

/** The suite {@code tenants}. */
final class TenantTables {
    private static final String TEN = "Ten tenants";

    private TenantTables() {}

    static List<Table> all() {
        String quiet = """
                One tenant has %d calls of %d ms queued. Another's call of %d µs is due every %d ms. The group has a \
                permit for each carrier, and each pool a thread. The aim is twice the idle figure and one bulk call.
                """.formatted(
                        QuietTenant.BACKLOG,
                        QuietTenant.BULK_MICROS / 1_000,
                        QuietTenant.QUIET_MICROS,
                        QuietTenant.PERIOD.toMillis());
        String busy = "One tenant's calls take %d µs and the other's %d µs."
                .formatted(BusyTenants.LONG_MICROS, BusyTenants.SHORT_MICROS);
        return List.of(
                new Table(
                        "A quiet tenant's p99", quiet, List.of(quiet(QuietTenant.CARRIERS), quiet(QuietTenant.GROUP))),
                new Table("Busy tenants", busy, List.of(share(1, 1), share(3, 1), share(1, 3))),
                new Table("Many tenants", "The yield is on one thread.", List.of(pick(), heap())));
    }

    private static Row quiet(QuietTenant where) {
        return new Row(
                "tenants/quiet/" + Names.of(where),
                "Waiting for: " + Names.of(where),
                Metric.P99,
                Probe.program(QuietTenant.class, THREADS, where),
                List.of(
                        new Entry("Idle", Probe.program(QuietTenant.class, THREADS, QuietTenant.IDLE)),
                        new Entry(
                                "A pool for each", Probe.program(QuietTenant.class, THREADS, QuietTenant.OWN_POOLS))));
    }

    private static Row share(int ofLong, int ofShort) {
        double due = 100.0 * ofLong / (ofLong + ofShort);
        return new Row(
                "tenants/share/" + ofLong + "-" + ofShort,
                "The long calls' part of the work, at weights of " + ofLong + " to " + ofShort,
                Metric.SHARE,
                Probe.program(BusyTenants.class, THREADS, "share", ofLong, ofShort),
                List.of(),
                atLeast(0.95 * due),
                atMost(1.05 * due));
    }

    private static Row pick() {
        return new Row(
                "tenants/pick",
                "Yield among " + BusyTenants.YIELDING_FIBERS + " fibers of 10000 tenants",
                Metric.NANOS,
                Probe.program(BusyTenants.class, 1, "pick", 10_000),
                List.of(
                        new Entry(TEN, Probe.program(BusyTenants.class, 1, "pick", 10)),
                        new Entry("No tenants", Probe.program(BusyTenants.class, 1, "pick", 0))),
                atMost(2, TEN));
    }

    private static Row heap() {
        return new Row(
                "tenants/heap",
                "Left by each of " + BusyTenants.PASSING_TENANTS + " tenants that come and go",
                Metric.BYTES,
                Probe.program(BusyTenants.class, THREADS, "heap"),
                List.of(),
                atMost(1));
    }
}
