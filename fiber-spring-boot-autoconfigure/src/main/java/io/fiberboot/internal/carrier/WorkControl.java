package io.fiberboot.internal.carrier;

import io.fiberboot.fiber.FiberContext;
import io.fiberboot.internal.concurrent.Alarm;
import io.fiberboot.internal.task.Admission;
import java.time.Duration;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What the library's other packages may do to a manager's accepted work, and an application may not. */
public interface WorkControl {
    /**
     * What {@link #cancelAll} cancelled.
     *
     * @param notStarted bodies that will never run
     * @param interrupted bodies that had started
     */
    record Cancelled(int notStarted, int interrupted) {}

    /** Runs an action after a delay, on a thread that is no carrier, if there is unfinished work then. */
    Alarm schedule(Duration delay, Runnable action);

    /** Takes back a shutdown. Only the manager's own work may, as it keeps the manager from terminating. */
    void reopen();

    /** Refuses all work but that which work of the given managers submits. Null accepts work from everyone again. */
    void acceptOnlyFrom(@Nullable Set<WorkControl> insiders);

    /** Cancels what has not started and interrupts the rest. What is sealed is left to finish. */
    Cancelled cancelAll();

    /** Counts the unfinished work. Zero means that there was a moment with none. */
    int unfinished();

    /** Counts all work that has been offered. */
    long everOffered();

    /** Starts a fiber that its {@link Admission} has let in by itself, and not in return for one that left. */
    void startAdmitted(@Nullable FiberContext fiber);
}
