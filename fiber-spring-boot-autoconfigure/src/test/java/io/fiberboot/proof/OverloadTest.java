package io.fiberboot.proof;

import static io.fiberboot.testing.Managers.eventually;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.fiberboot.algorithm.SharedWork;
import io.fiberboot.fiber.Fiber;
import io.fiberboot.fiber.FiberBuilder;
import io.fiberboot.fiber.FiberContext;
import io.fiberboot.fiber.FiberManager;
import io.fiberboot.fiber.FiberRejectedException;
import io.fiberboot.fiber.FiberState;
import io.fiberboot.scheduler.GroupLimits;
import io.fiberboot.scheduler.Scheduler;
import io.fiberboot.scheduler.SchedulerPolicy;
import io.fiberboot.testing.ForkedJvm;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryType;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class OverloadTest {
    private static final String EXIT_WHEN_FULL = "-XX:+ExitOnOutOfMemoryError";

    @Test
    void tenTimesTheCapacityIsRefusedWithFlatMemoryAndServiceResumes() throws Exception {
        String printed = ForkedJvm.run(Flood.class, "-Xmx512m", EXIT_WHEN_FULL);

        assertThat(printed).contains("900000 refused for CAPACITY", "900000 refused for QUEUE_FULL");
        System.out.print(printed);
    }

    @Test
    void millionParkedFibersAllWake() throws Exception {
        String printed = ForkedJvm.run(Million.class, "-Xmx3g", "-XX:+UseParallelGC", EXIT_WHEN_FULL);

        assertThat(printed).contains("1000000 fibers woke");
        System.out.print(printed);
    }

    /** As of the collection's end. The heap's present usage includes the buffers that other threads have taken since. */
    private static long liveBytes() {
        System.gc();
        return ManagementFactory.getMemoryPoolMXBeans().stream()
                .filter(pool -> pool.getType() == MemoryType.HEAP)
                .mapToLong(pool -> pool.getCollectionUsage().getUsed())
                .sum();
    }

    private static void awaitAllParked(FiberManager manager) {
        eventually()
                .until(() -> manager.fibers().stream()
                        .map(Fiber::fiberState)
                        .allMatch(state -> state == FiberState.BLOCKED || state == FiberState.ADMITTING));
    }

    static final class Flood {
        private static final int CAPACITY = FiberManager.Builder.DEFAULT_CAPACITY;

        /** Two bytes for each refusal would exceed it. */
        private static final long NOISE_BYTES = 1 << 20;

        public static void main(String[] arguments) throws Exception {
            // A slow flood is reported as a standstill, and the log's first use keeps over half the allowed noise.
            System.getLogger("test").log(System.Logger.Level.INFO, "Flooding");
            Scheduler scheduler = Scheduler.create(
                    SchedulerPolicy.builder().algorithm(SharedWork.factory()).build());
            FiberManager manager = scheduler.manager();
            try {
                flood(manager, manager.fiber(), FiberRejectedException.Reason.CAPACITY);
                GroupLimits limits = GroupLimits.of(10).withQueueCapacity(CAPACITY - 10);
                FiberBuilder grouped =
                        scheduler.createScheduleGroup("exports", limits).fiber();
                flood(manager, grouped, FiberRejectedException.Reason.QUEUE_FULL);
            } finally {
                manager.closeNow();
            }
        }

        /** No fiber ends during the flood, so a spawn that waited for room would hang. */
        private static void flood(FiberManager manager, FiberBuilder fibers, FiberRejectedException.Reason reason)
                throws Exception {
            CountDownLatch backend = new CountDownLatch(1);
            AtomicInteger served = new AtomicInteger();
            for (int call = 0; call < CAPACITY; call++) {
                fibers.spawn(() -> {
                    backend.await();
                    return served.incrementAndGet();
                });
            }
            awaitAllParked(manager);
            // The first refusal counts the priorities, and keeps that count.
            assertThatThrownBy(() -> fibers.spawn(() -> {})).isInstanceOf(FiberRejectedException.class);
            long whenFull = liveBytes();

            int refused = 0;
            long began = System.nanoTime();
            for (int call = CAPACITY; call < 10 * CAPACITY; call++) {
                try {
                    fibers.spawn(served::incrementAndGet);
                } catch (FiberRejectedException rejection) {
                    refused += rejection.reason() == reason ? 1 : 0;
                }
            }
            long nanosEach = (System.nanoTime() - began) / (9 * CAPACITY);
            long afterwards = liveBytes();
            assertThat(afterwards).isLessThan(whenFull + NOISE_BYTES);

            backend.countDown();
            eventually().until(() -> manager.statistics().unfinished() == 0);
            assertThat(served).hasValue(CAPACITY);
            assertThat(fibers.spawn(() -> "served").get(30, SECONDS)).isEqualTo("served");
            System.out.printf(
                    "%d refused for %s, %d ns each; live heap %d KB before and %d KB after%n",
                    refused, reason, nanosEach, whenFull >> 10, afterwards >> 10);
        }
    }

    static final class Million {
        private static final int FIBERS = 1_000_000;

        public static void main(String[] arguments) {
            FiberManager manager =
                    FiberManager.builder(SharedWork.factory()).capacity(FIBERS).build();
            try {
                AtomicInteger woken = new AtomicInteger();
                List<Fiber<?>> fibers = new ArrayList<>(FIBERS);
                long empty = liveBytes();
                for (int fiber = 0; fiber < FIBERS; fiber++) {
                    fibers.add(manager.spawn(() -> {
                        FiberContext.active().suspend();
                        woken.incrementAndGet();
                    }));
                }
                awaitAllParked(manager);
                assertThat(woken).hasValue(0);
                long bytesEach = (liveBytes() - empty) / FIBERS;

                fibers.forEach(fiber -> fiber.context().setReady());
                manager.close();

                System.out.printf("%d fibers woke, having taken %d bytes each%n", woken.get(), bytesEach);
            } finally {
                manager.closeNow();
            }
        }
    }
}
