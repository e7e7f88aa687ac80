package io.fiberboot.internal.support;

import io.fiberboot.fiber.FiberManager;
import io.fiberboot.fiber.ThisFiber;
import io.fiberboot.internal.carrier.RuntimeManager;
import io.fiberboot.internal.carrier.WorkControl;
import io.fiberboot.internal.concurrent.Deadlines;
import java.time.Duration;
import java.util.Collection;
import java.util.Set;
import java.util.function.IntSupplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Lets several managers finish together. They refuse work from outside but take it from each other's fibers, as an
 * accepted fiber may need a child elsewhere. Unlike {@link FiberManager#shutdown}, a drain can be called off.
 */
public final class Drain {
    private static final Duration POLL_INTERVAL = Duration.ofMillis(2);

    private final Set<WorkControl> managers;

    /** Creates one that has not begun. */
    public Drain(Collection<FiberManager> managers) {
        this.managers = managers.stream()
                .map(manager -> RuntimeManager.of(manager).control())
                .collect(Collectors.toUnmodifiableSet());
    }

    /** Creates one that has closed the managers to outside work. */
    public static Drain begin(Collection<FiberManager> managers) {
        Drain drain = new Drain(managers);
        drain.refuseOutsiders();
        return drain;
    }

    /** Closes the managers to outside work. */
    public void refuseOutsiders() {
        acceptOnlyFrom(managers);
    }

    /** Waits until no manager has unfinished work, and returns false if the time ran out first. */
    public boolean await(Duration timeout) throws InterruptedException {
        return await(timeout, () -> 0);
    }

    /** Like {@link #await(Duration)}, but does not wait for as many unfinished fibers as the supplier counts. */
    public boolean await(Duration timeout, IntSupplier excused) throws InterruptedException {
        long deadline = Deadlines.after(timeout);
        while (!isIdle(excused)) {
            if (Deadlines.hasPassed(deadline)) {
                return false;
            }
            ThisFiber.sleep(POLL_INTERVAL);
        }
        return true;
    }

    /** Refuses all work, cancels what has not started and interrupts the rest. A sealed fiber is left to finish. */
    public WorkControl.Cancelled cancelRemaining() {
        acceptOnlyFrom(Set.of());
        int notStarted = 0;
        int interrupted = 0;
        for (WorkControl manager : managers) {
            WorkControl.Cancelled cancelled = manager.cancelAll();
            notStarted += cancelled.notStarted();
            interrupted += cancelled.interrupted();
        }
        return new WorkControl.Cancelled(notStarted, interrupted);
    }

    /** Opens the managers to everyone again. */
    public void reopen() {
        acceptOnlyFrom(null);
    }

    private void acceptOnlyFrom(@Nullable Set<WorkControl> insiders) {
        managers.forEach(manager -> manager.acceptOnlyFrom(insiders));
    }

    /** Work can move from a manager not yet looked at to one that has been, but not without being counted. */
    private boolean isIdle(IntSupplier excused) {
        long before = everOffered();
        int unfinished = managers.stream().mapToInt(WorkControl::unfinished).sum();
        // The excused are counted second, so that one which ends in between cannot excuse another fiber.
        return unfinished <= excused.getAsInt() && everOffered() == before;
    }

    private long everOffered() {
        return managers.stream().mapToLong(WorkControl::everOffered).sum();
    }
}
