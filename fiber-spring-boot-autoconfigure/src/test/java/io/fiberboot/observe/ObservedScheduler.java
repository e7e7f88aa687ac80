package io.fiberboot.observe;

import io.fiberboot.annotation.FiberSchedulers;
import io.fiberboot.fiber.Fiber;
import io.fiberboot.fiber.FiberManager;
import io.fiberboot.fiber.FiberState;
import io.fiberboot.scheduler.GroupLimits;
import io.fiberboot.scheduler.ScheduleGroup;
import io.fiberboot.scheduler.Scheduler;
import io.fiberboot.scheduler.SchedulerPolicy;
import io.fiberboot.testing.Managers;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;

/** A scheduler named "work", whose group "exports" has one permit. */
final class ObservedScheduler implements AutoCloseable {
    final Scheduler scheduler;
    final FiberManager manager;
    final ScheduleGroup exports;
    final FiberSchedulers schedulers;
    private final CountDownLatch open = new CountDownLatch(1);
    private final List<Process> processes = new ArrayList<>();

    ObservedScheduler(SchedulerPolicy.Builder policy, GroupLimits limits) {
        scheduler = Scheduler.create(policy.name("work").build());
        manager = scheduler.manager();
        exports = scheduler.createScheduleGroup("exports", limits);
        schedulers = new FiberSchedulers(Map.of("work", scheduler), Map.of());
    }

    static SchedulerPolicy.Builder oneThread() {
        return SchedulerPolicy.builder().threads(1);
    }

    /** Returns a fiber that is blocked with the group's permit until {@link #open}. */
    Fiber<?> holdPermit() {
        Fiber<?> holder = exports.fiber().name("holder").spawn(this::awaitOpening);
        Managers.awaitState(holder, FiberState.BLOCKED);
        return holder;
    }

    /** Spawns a fiber that reads a pipe from a process, which holds its carrier until {@link #open}. */
    Fiber<?> blockCarrier() throws IOException {
        Process reader = new ProcessBuilder("cat").start();
        processes.add(reader);
        return manager.fiber()
                .name("blocker")
                .spawn(() -> reader.getInputStream().read());
    }

    void open() {
        open.countDown();
        processes.forEach(Process::destroy);
    }

    private boolean awaitOpening() throws InterruptedException {
        open.await();
        return true;
    }

    @Override
    public void close() {
        open();
        manager.closeNow();
        scheduler.release();
    }
}
