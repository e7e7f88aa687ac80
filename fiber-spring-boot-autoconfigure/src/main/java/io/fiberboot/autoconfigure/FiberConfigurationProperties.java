package io.fiberboot.autoconfigure;

import io.fiberboot.annotation.FiberSchedulers;
import io.fiberboot.fiber.ThreadPriority;
import io.fiberboot.internal.http.HostPattern;
import io.fiberboot.scheduler.GroupLimits;
import java.time.Duration;
import java.util.List;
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
 * @param http How calls to other services are made.
 * @param web How web requests run.
 * @param tenants Tenants by name. Each takes a weight, which is its share among the tenants of a priority.
 * @param executors Executor beans by name. Each takes a scheduler, a priority and a group.
 */
@ConfigurationProperties("fiber")
public record FiberConfigurationProperties(
        @DefaultValue("true") boolean enabled,
        @DefaultValue("25s") Duration shutdownTimeout,
        @DefaultValue Map<String, Integer> priorities,
        @DefaultValue Map<String, SchedulerProperties> schedulers,
        @DefaultValue JdbcProperties jdbc,
        @DefaultValue HttpProperties http,
        @DefaultValue WebProperties web,
        @DefaultValue Map<String, TenantProperties> tenants,
        @DefaultValue Map<String, ExecutorProperties> executors) {

    /**
     * The settings for the web server.
     *
     * @param enabled Whether requests run on fibers, in priority order. It needs an embedded Tomcat or Jetty.
     * @param scheduler The scheduler that runs them.
     * @param capacity Most requests in progress. Whoever has most is refused at three quarters. By default the server's most
     *     connections, or fewer if the heap is small.
     * @param dropAbandoned Whether a GET or HEAD that waits is dropped when its client has left. Turn it off for clients
     *     that close their half of the connection and then wait for the answer.
     * @param routes Routes by name. Each takes a path, and a method, a priority, a group, a max-wait, a timeout and
     *     cancel-on-disconnect.
     */
    public record WebProperties(
            @DefaultValue("false") boolean enabled,
            @DefaultValue(FiberSchedulers.DEFAULT) String scheduler,
            @AtLeast(8) @Nullable Integer capacity,
            @DefaultValue("true") boolean dropAbandoned,
            @DefaultValue Map<String, RouteProperties> routes) {}

    /**
     * What some requests are given.
     *
     * @param path A path pattern below the context path, such as /reports/**.
     * @param method HTTP methods, separated by commas, or null for all.
     * @param priority A number or the name of a priority.
     * @param group The group whose permit a request needs, or null.
     * @param maxWait How long a request may wait for its handler to begin and for its first connection, or null for no
     *     limit.
     * @param timeout How long after a request's arrival its work is cancelled, or null for never.
     * @param cancelOnDisconnect Whether its work is cancelled when its client leaves.
     */
    public record RouteProperties(
            @Nullable String path,
            @Nullable String method,
            @DefaultValue("0") String priority,
            @Nullable String group,
            @AtLeast(1) @Nullable Duration maxWait,
            @AtLeast(1) @Nullable Duration timeout,
            @DefaultValue("false") boolean cancelOnDisconnect) {}

    /**
     * The settings of one tenant.
     *
     * @param weight Its share among the busy tenants of a priority.
     */
    public record TenantProperties(
            @AtLeast(1) @DefaultValue("1") int weight) {}

    /**
     * The settings of one executor bean.
     *
     * @param scheduler The scheduler that runs its tasks, or null for that of the group, or else the default one.
     * @param priority A number or the name of a priority, or null for that of whoever submits a task.
     * @param group The group that admits its tasks, or null.
     */
    public record ExecutorProperties(
            @Nullable String scheduler,
            @Nullable String priority,
            @Nullable String group) {}

    /**
     * The settings for databases.
     *
     * @param enabled Whether calls get pooled connections in priority order, and a cancellation stops a running
     *     statement.
     */
    public record JdbcProperties(@DefaultValue("true") boolean enabled) {}

    /**
     * The settings for outgoing HTTP calls.
     *
     * @param enabled Whether calls get the pooled connections of Apache HttpClient in priority order.
     * @param peers Hosts that are told the priority and the deadline of a call, such as inventory or
     *     *.svc.cluster.local.
     */
    public record HttpProperties(
            @DefaultValue("true") boolean enabled,
            @DefaultValue List<HostPattern> peers) {}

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
