package io.fiberboot.autoconfigure;

import io.fiberboot.fiber.Fiber;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.springframework.scheduling.SchedulingAwareRunnable;

/**
 * The tasks of the executor beans that say they are long-lived, such as a listener container's consumers. They end when
 * their owner ends them, so a drain would wait in vain: a stopped JMS container only parks its consumers.
 */
final class LongLivedTasks {
    private final Set<Fiber<?>> fibers = ConcurrentHashMap.newKeySet();

    void addIfLongLived(Object task, Fiber<?> fiber) {
        if (task instanceof SchedulingAwareRunnable aware && aware.isLongLived()) {
            add(fiber);
        }
    }

    /** Adds a fiber whose end something else sees to, such as the web server's shutdown. */
    @SuppressWarnings("FutureReturnValueIgnored") // The callback cannot fail.
    void add(Fiber<?> fiber) {
        fibers.add(fiber);
        fiber.whenComplete((_, _) -> fibers.remove(fiber));
    }

    boolean contains(Fiber<?> fiber) {
        return fibers.contains(fiber);
    }

    int count() {
        return (int) fibers.stream().filter(fiber -> !fiber.isDone()).count();
    }
}
