package io.fiberboot.autoconfigure;

import io.fiberboot.fiber.ThreadPriority;
import io.fiberboot.scheduler.GroupLimits;
import java.time.Duration;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;

/**
 * The settings under {@code fiber}. Each component is a key, a record is a section, and a map holds names that the
 * user chooses.
 *
 * @param enabled Whether to create the schedulers and run FiberAsync methods on them. If not, those methods run on
 *     their callers.
 * @param shutdownTimeout How long accepted work may take to finish when the application stops. What is left is then
 *     cancelled.
 * @param priorities Names for priorities, which a priorityExpression may give instead of numbers. Higher runs first.
 * @param schedulers Schedulers by name. The one named "default" always exists.
 * @param jdbc How fibers use DataSource beans.
 */
@ConfigurationProperties("fiber")
public record FiberConfigurationProperties(
        @DefaultValue("true") boolean enabled,
        @DefaultValue("25s") Duration shutdownTimeout,
        @DefaultValue Map<String, Integer> priorities,
        @DefaultValue Map<String, SchedulerProperties> schedulers,
        @DefaultValue JdbcProperties jdbc) {

    /**
     * The settings for databases.
     *
     * @param enabled Whether calls get pooled connections in priority order, and a cancellation stops a running
     *     statement.
     */
    public record JdbcProperties(@DefaultValue("true") boolean enabled) {}

    /**
     * The settings of one scheduler. Null stands for the default of {@link io.fiberboot.scheduler.SchedulerPolicy}.
     *
     * @param algorithm Who runs next: shared-work, round-robin, work-stealing, or the name of a bean.
     * @param threads Number of carrier threads.
     * @param spareThreads Most threads that may stand in for carriers that are blocked or overtaken.
     * @param capacity Most fibers that may be admitted and unfinished.
     * @param threadPriority Priority of the carriers in the operating system.
     * @param timeSlice How long a fiber runs before a checkpoint gives way.
     * @param groups Groups by name.
     */
    public record SchedulerProperties(
            @DefaultValue(Algorithms.DEFAULT) String algorithm,
            @AtLeast(1) @Nullable Integer threads,
            @AtLeast(0) @Nullable Integer spareThreads,
            @AtLeast(1) @Nullable Integer capacity,
            @Nullable ThreadPriority threadPriority,
            @AtLeast(1) @Nullable Duration timeSlice,
            @DefaultValue Map<String, GroupProperties> groups) {}

    /**
     * The limits of one group.
     *
     * @param maxConcurrency Most calls that may run at once, or null for no limit.
     * @param queueCapacity Most calls that may wait for admission.
     * @param maxWait How long a call may wait for admission, or null for no limit.
     */
    public record GroupProperties(
            @AtLeast(1) @Nullable Integer maxConcurrency,

            @AtLeast(0) @DefaultValue("" + GroupLimits.DEFAULT_QUEUE_CAPACITY)
            int queueCapacity,

            @AtLeast(1) @Nullable Duration maxWait) {}
}
