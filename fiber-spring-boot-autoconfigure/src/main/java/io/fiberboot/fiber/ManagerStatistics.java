package io.fiberboot.fiber;

import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A manager's counts at about one moment.
 *
 * @param unfinished fibers accepted and not yet ended, those waiting for admission included
 * @param admitted the unfinished fibers that count against the capacity
 * @param priorityChanges changes to the properties of accepted fibers, ever
 * @param spareThreads threads that are in a blocked or overtaken turn while another runs their carrier's loop
 * @param handOffs blocked turns whose carrier has gone to a spare thread, ever
 * @param overtakings times that a spare thread has run a higher rank beside a turn, ever
 * @param carriers one entry for each carrier
 */
public record ManagerStatistics(
        int unfinished,
        int admitted,
        long priorityChanges,
        int spareThreads,
        long handOffs,
        long overtakings,
        List<CarrierStatistics> carriers) {

    /**
     * One carrier's counts.
     *
     * @param name the name of its thread
     * @param switches turns that it has run
     * @param migrations turns of a fiber that last ran on another carrier
     * @param busy the time that it has not been idle
     * @param running the fiber that it runs now
     */
    public record CarrierStatistics(
            String name,
            long switches,
            long migrations,
            Duration busy,
            @Nullable Fiber<?> running) {}
}
