package io.fiberboot.observe;

import io.fiberboot.fiber.Fiber;
import io.fiberboot.fiber.FiberManager;
import io.fiberboot.fiber.FiberState;
import io.fiberboot.fiber.ManagerStatistics.CarrierStatistics;
import io.micrometer.core.instrument.Clock;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Counts a manager's fibers for its gauges. A registry reads gauges one by one and does not say where a scrape begins,
 * so each scan serves all that are read within a second of it.
 */
final class Census {
    private static final long SHELF_LIFE_NANOS = Duration.ofSeconds(1).toNanos();

    /** The fibers that one gauge stands for. */
    record Cell(String group, PriorityBand band, FiberState state) {}

    private static final class Tally {
        int fibers;
        long longestWaitNanos;
    }

    private record Scan(Map<Cell, Tally> tallies, double utilization, long finished) {}

    private final FiberManager manager;
    private final Clock clock;
    private @Nullable Scan latest;
    private long busyNanos;
    private long busyReadAt = System.nanoTime();

    Census(FiberManager manager, Clock clock) {
        this.manager = manager;
        this.clock = clock;
        this.busyNanos = busyNanos(manager);
    }

    static long busyNanos(FiberManager manager) {
        List<CarrierStatistics> carriers = manager.statistics().carriers();
        return carriers.stream().mapToLong(carrier -> carrier.busy().toNanos()).sum();
    }

    int fibers(Cell cell) {
        Tally tally = scan().tallies().get(cell);
        return tally == null ? 0 : tally.fibers;
    }

    long longestWaitNanos(Cell cell) {
        Tally tally = scan().tallies().get(cell);
        return tally == null ? 0 : tally.longestWaitNanos;
    }

    /** Returns the share of the carriers' time that was not idle between the last two scans. */
    double utilization() {
        return scan().utilization();
    }

    private synchronized Scan scan() {
        if (latest == null || clock.monotonicTime() - latest.finished() >= SHELF_LIFE_NANOS) {
            latest = new Scan(countFibers(), measureUtilization(), clock.monotonicTime());
        }
        return latest;
    }

    private Map<Cell, Tally> countFibers() {
        Map<Cell, Tally> tallies = new HashMap<>();
        for (Fiber<?> fiber : manager.fibers()) {
            FiberState state = Vocabulary.shown(fiber.fiberState());
            Cell cell = new Cell(Vocabulary.group(fiber.group()), PriorityBand.of(fiber), state);
            Tally tally = tallies.computeIfAbsent(cell, _ -> new Tally());
            tally.fibers++;
            if (state == FiberState.ADMITTING || state == FiberState.READY) {
                fiber.timings()
                        .ifPresent(timings -> tally.longestWaitNanos = Math.max(
                                tally.longestWaitNanos, timings.presentWait().toNanos()));
            }
        }
        return tallies;
    }

    private double measureUtilization() {
        long busy = busyNanos(manager);
        long now = System.nanoTime();
        double share = (double) (busy - busyNanos) / Math.max(1, now - busyReadAt) / manager.threads();
        busyNanos = busy;
        busyReadAt = now;
        return Math.clamp(share, 0, 1);
    }
}
