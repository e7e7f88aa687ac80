package io.fiberboot.benchmarks.tenants;

import io.fiberboot.algorithm.SharedWork;
import io.fiberboot.benchmarks.trial.Cpu;
import io.fiberboot.benchmarks.trial.Metric;
import io.fiberboot.benchmarks.trial.Trial;
import io.fiberboot.fiber.FiberBuilder;
import io.fiberboot.fiber.FiberManager;
import io.fiberboot.fiber.ThisFiber;
import java.lang.management.ManagementFactory;
import java.util.Map;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.LongAdder;

/** Tenants that all have work. */
public final class BusyTenants {
    public static final int SHORT_MICROS = 500;
    public static final int LONG_MICROS = 10 * SHORT_MICROS;
    public static final int YIELDING_FIBERS = 20_000;
    public static final int PASSING_TENANTS = 1_000_000;

    private static final int IN_FLIGHT = 100;

    private BusyTenants() {}

    /** Takes {@code share} and two weights, {@code pick} and a number of tenants, or {@code heap}. */
    public static void main(String[] arguments) {
        Trial.runAndExit(() -> {
            FiberManager manager = FiberManager.builder(SharedWork.factory())
                    .threads(Trial.threads())
                    .build();
            switch (arguments[0]) {
                case "share" -> share(manager, Integer.parseInt(arguments[1]), Integer.parseInt(arguments[2]));
                case "pick" -> pick(manager, Integer.parseInt(arguments[1]));
                default -> heap(manager);
            }
        });
    }

    /** Reports the part of the work done that is for the tenant with the long calls. */
    private static void share(FiberManager manager, int ofLong, int ofShort) throws InterruptedException {
        manager.setTenantWeights(Map.of("long", ofLong, "short", ofShort));
        LongAdder slow = keepBusy(manager.fiber().tenant("long"), LONG_MICROS);
        LongAdder quick = keepBusy(manager.fiber().tenant("short"), SHORT_MICROS);
        Thread.sleep(Trial.warmUp());
        slow.reset();
        quick.reset();
        Thread.sleep(Trial.window());
        Metric.SHARE.report(100.0 * slow.sum() / (slow.sum() + quick.sum()));
    }

    private static LongAdder keepBusy(FiberBuilder tenant, int micros) {
        LongAdder done = new LongAdder();
        for (int call = 0; call < IN_FLIGHT; call++) {
            callForEver(tenant, micros, done);
        }
        return done;
    }

    private static void callForEver(FiberBuilder tenant, int micros, LongAdder done) {
        var _ = tenant.spawn(() -> {
            Cpu.burn(micros);
            done.add(micros);
            callForEver(tenant, micros, done);
        });
    }

    /** Reports the time of a yield among a fixed number of fibers. */
    private static void pick(FiberManager manager, int tenants) throws InterruptedException {
        LongAdder yields = new LongAdder();
        for (int fiber = 0; fiber < YIELDING_FIBERS; fiber++) {
            var _ = manager.fiber()
                    .tenant(tenants == 0 ? null : "tenant-" + fiber % tenants)
                    .spawn((Runnable) () -> {
                        while (true) {
                            ThisFiber.yieldNow();
                            yields.increment();
                        }
                    });
        }
        Thread.sleep(Trial.warmUp());
        long before = yields.sum();
        long start = System.nanoTime();
        Thread.sleep(Trial.window());
        Metric.NANOS.report((double) (System.nanoTime() - start) / (yields.sum() - before));
    }

    /** Reports what each tenant that has come and gone leaves, while another keeps the carriers from falling idle. */
    private static void heap(FiberManager manager) throws InterruptedException {
        keepBusy(manager.fiber().tenant("steady"), 10);
        pass(manager, "early-", PASSING_TENANTS / 10);
        long before = liveHeap();
        pass(manager, "tenant-", PASSING_TENANTS);
        Metric.BYTES.report((double) (liveHeap() - before) / PASSING_TENANTS);
    }

    private static void pass(FiberManager manager, String prefix, int tenants) throws InterruptedException {
        Semaphore places = new Semaphore(10 * IN_FLIGHT);
        for (int tenant = 0; tenant < tenants; tenant++) {
            places.acquire();
            var _ = manager.fiber().tenant(prefix + tenant).spawn(() -> places.release());
        }
        places.acquire(10 * IN_FLIGHT);
    }

    private static long liveHeap() {
        System.gc();
        return ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed();
    }
}
