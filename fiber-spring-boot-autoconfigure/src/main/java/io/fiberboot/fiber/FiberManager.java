package io.fiberboot.fiber;

import static java.util.Objects.requireNonNull;

import io.fiberboot.internal.carrier.ManagerSettings;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Runs fibers on one or more carrier threads, each with its own {@link Algorithm}. Unfinished work keeps the JVM
 * alive; an idle manager does not, and uses no CPU.
 */
public interface FiberManager extends AutoCloseable {
    /**
     * Makes the calling platform thread a carrier. It runs the fibers while it waits for one, or for a stage derived
     * from one; in the waits of {@link ThisFiber} and {@link FiberContext}; and in {@link #close}.
     */
    static FiberManager onCurrentThread(Algorithm algorithm) {
        requireNonNull(algorithm, "algorithm");
        return builder(_ -> List.of(algorithm)).name("main").buildOnCurrentThread();
    }

    /** Begins a manager with threads of its own. */
    static Builder builder(AlgorithmFactory algorithm) {
        return new ManagerSettings(algorithm);
    }

    /** Begins a fiber with a priority, a name or other options. */
    FiberBuilder fiber();

    /** Spawns a fiber with no options. See {@link FiberBuilder#spawn(Callable)}. */
    <T extends @Nullable Object> Fiber<T> spawn(Callable<T> body);

    /** Spawns a fiber with no options. See {@link FiberBuilder#spawn(Runnable)}. */
    Fiber<@Nullable Void> spawn(Runnable body);

    /** Returns the name, which the threads and messages carry. */
    String name();

    /** Returns the number of carriers. */
    int threads();

    /** Returns the class of the first carrier's algorithm. */
    Class<? extends Algorithm> algorithmType();

    /** Returns how many admitted, unfinished fibers there may be. */
    int capacity();

    /** Changes the capacity. Fibers that have been accepted stay, even if there are now too many. */
    void setCapacity(int capacity);

    /** Returns what was last given to {@link #setTenantWeights}. */
    Map<String, Integer> tenantWeights();

    /**
     * Replaces the weights by which the tenants of one priority share. They hold for fibers that are queued already. A
     * name matches whatever its letter case, with _ and - alike, and a tenant that is not listed has 1.
     *
     * @throws IllegalArgumentException if a weight is below 1, and nothing is changed
     */
    void setTenantWeights(Map<String, Integer> weights);

    /** Returns what wraps every body, unless a {@link FiberBuilder} names something else. */
    Optional<UnaryOperator<Runnable>> decorator();

    /** Returns a copy of the list of unfinished fibers, in no order. */
    List<Fiber<?>> fibers();

    /** Returns the present counts. */
    ManagerStatistics statistics();

    /** Returns why the manager has stopped running fibers, if its algorithm has failed. */
    Optional<Throwable> failure();

    /** Has the fibers that are spawned from now on keep {@link Fiber#timings}, at some clock readings each. */
    void keepTimings();

    /** Adds a listener. */
    void addListener(FiberListener listener);

    /** Removes a listener. */
    void removeListener(FiberListener listener);

    /** Refuses new work, except from the manager's own fibers, and terminates after the last. It does not wait. */
    void shutdown();

    /** Shuts down, and waits until all fibers have ended and the threads are gone. */
    @Override
    void close();

    /**
     * Cancels all unfinished fibers and terminates, without waiting for their bodies. Those that ignore the interrupt
     * continue on daemon threads, in no particular order.
     */
    void closeNow();

    /** Tells whether the manager has ended for good. */
    boolean isTerminated();

    /** Runs an action on a thread of its own when the manager terminates, or at once on this one if it has. */
    void onTermination(Runnable action);

    /** Sets up a manager. Each method rejects a bad value with an {@link IllegalArgumentException}. */
    interface Builder {
        /** The default of {@link #capacity}. */
        int DEFAULT_CAPACITY = 100_000;

        /** The default of {@link #spareThreads}. */
        int DEFAULT_SPARE_THREADS = 256;

        /** The default of {@link #timeSlice}. */
        Duration DEFAULT_TIME_SLICE = Duration.ofMillis(1);

        /** Names the manager and its threads. */
        Builder name(String name);

        /** Sets the number of carriers. The default is the number of processors available. */
        Builder threads(int threads);

        /** Sets how many threads there may be beyond the carriers, for turns that are blocked or overtaken. Zero rules both out. */
        Builder spareThreads(int spareThreads);

        /** Sets how many admitted, unfinished fibers there may be. A spawn beyond that is refused. */
        Builder capacity(int capacity);

        /** Sets the operating system's priority for the carriers. */
        Builder threadPriority(ThreadPriority threadPriority);

        /** Sets how long a fiber runs before {@link ThisFiber#checkpoint} gives way. */
        Builder timeSlice(Duration timeSlice);

        /** Sets the fibers' context class loader. The default is that of the thread that began this builder. */
        Builder classLoader(@Nullable ClassLoader classLoader);

        /** Has every body wrapped, on the spawning thread. */
        Builder decorator(@Nullable UnaryOperator<Runnable> decorator);

        /**
         * Starts the manager.
         *
         * @throws IllegalStateException if the JDK or the operating system does not allow it
         */
        FiberManager build();

        /** Like {@link FiberManager#onCurrentThread}. The settings that are about threads do not apply. */
        FiberManager buildOnCurrentThread();
    }
}
