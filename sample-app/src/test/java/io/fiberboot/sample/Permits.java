package io.fiberboot.sample;

import io.fiberboot.fiber.Fiber;
import io.fiberboot.scheduler.ScheduleGroup;
import io.fiberboot.scheduler.Scheduler;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;

/** Takes every permit of the group "exports", so that exports wait for as long as a test needs. */
final class Permits implements AutoCloseable {
    private final Queue<Fiber<?>> holders = new ArrayDeque<>();

    Permits(Scheduler scheduler) {
        ScheduleGroup exports = scheduler.group("exports").orElseThrow();
        while (holders.size() < exports.limits().maxConcurrency()) {
            holders.add(exports.fiber().spawn(() -> new CompletableFuture<>().get()));
        }
    }

    /** Lets the waiting exports run one at a time. */
    void releaseOne() {
        holders.remove().cancel(true);
    }

    @Override
    public void close() {
        holders.forEach(holder -> holder.cancel(true));
    }
}
