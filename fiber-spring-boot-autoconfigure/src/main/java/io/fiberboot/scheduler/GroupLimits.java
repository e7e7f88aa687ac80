package io.fiberboot.scheduler;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * The limits of a {@link ScheduleGroup}.
 *
 * @param maxConcurrency how many of its fibers may be admitted and unfinished at once
 * @param queueCapacity how many more may wait; a spawn beyond that is refused
 * @param maxWait how long one may wait before its future fails, or null for no limit
 */
public record GroupLimits(
        int maxConcurrency, int queueCapacity, @Nullable Duration maxWait) {
    /** The queue capacity that {@link #of} gives. */
    public static final int DEFAULT_QUEUE_CAPACITY = 100_000;

    /** The limits of a group that only relates its tasks. The scheduler's capacity still holds. */
    public static final GroupLimits NONE = of(Integer.MAX_VALUE);

    /** Checks the limits. */
    public GroupLimits {
        if (maxConcurrency < 1) {
            throw new IllegalArgumentException("max-concurrency must be 1 or more, but is " + maxConcurrency);
        }
        if (queueCapacity < 0) {
            throw new IllegalArgumentException("queue-capacity must be 0 or more, but is " + queueCapacity);
        }
        if (maxWait != null && !maxWait.isPositive()) {
            throw new IllegalArgumentException("max-wait must be positive, but is " + maxWait);
        }
    }

    /** Returns limits with the default queue capacity and no limit on the wait. */
    public static GroupLimits of(int maxConcurrency) {
        return new GroupLimits(maxConcurrency, DEFAULT_QUEUE_CAPACITY, null);
    }

    /** Returns these limits with another queue capacity. */
    public GroupLimits withQueueCapacity(int queueCapacity) {
        return new GroupLimits(maxConcurrency, queueCapacity, maxWait);
    }

    /** Returns these limits with another longest wait. */
    public GroupLimits withMaxWait(@Nullable Duration maxWait) {
        return new GroupLimits(maxConcurrency, queueCapacity, maxWait);
    }
}
