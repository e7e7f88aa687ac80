package io.fiberboot.sample.orders;

import io.fiberboot.fiber.Fiber;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentNavigableMap;
import java.util.concurrent.ConcurrentSkipListMap;
import org.springframework.stereotype.Component;

/** Keeps the fibers of all unfinished exports and of the latest finished ones, so that clients can refer to them. */
@Component
public class ExportJobs {
    private static final int FINISHED_TO_KEEP = 5000;

    private final OrderService orders;
    private final ConcurrentNavigableMap<Long, Fiber<Export>> fibers = new ConcurrentSkipListMap<>();
    private final Queue<Long> finished = new ArrayDeque<>();

    public ExportJobs(OrderService orders) {
        this.orders = orders;
    }

    /** Starts an export, or throws a {@link java.util.concurrent.RejectedExecutionException} if the scheduler is full. */
    public Fiber<Export> start(int customer, Workload workload) throws InterruptedException {
        Fiber<Export> fiber = orders.export(customer, workload);
        fibers.put(fiber.id(), fiber);
        var _ = fiber.whenComplete((_, _) -> retire(fiber.id()));
        return fiber;
    }

    Optional<Fiber<Export>> find(long id) {
        return Optional.ofNullable(fibers.get(id));
    }

    /** Returns the exports that have not finished, the newest first. */
    List<Fiber<Export>> unfinished() {
        return fibers.descendingMap().values().stream()
                .filter(fiber -> !fiber.isDone())
                .toList();
    }

    private synchronized void retire(long id) {
        finished.add(id);
        if (finished.size() > FINISHED_TO_KEEP) {
            fibers.remove(finished.remove());
        }
    }
}
