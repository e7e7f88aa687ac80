package io.fiberboot.scheduler;

import static java.util.Objects.requireNonNull;

import io.fiberboot.algorithm.RoundRobin;
import io.fiberboot.fiber.AlgorithmFactory;
import io.fiberboot.fiber.FiberManager;
import io.fiberboot.fiber.ThisFiber;
import io.fiberboot.fiber.ThreadPriority;
import java.time.Duration;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** How a {@link Scheduler} runs its fibers. It is immutable, and may serve many schedulers. */
public final class SchedulerPolicy {
    private final @Nullable String name;
    private final AlgorithmFactory algorithm;
    private final int threads;
    private final int spareThreads;
    private final int capacity;
    private final ThreadPriority threadPriority;
    private final Duration timeSlice;
    private final @Nullable ClassLoader classLoader;
    private final @Nullable UnaryOperator<Runnable> decorator;

    private SchedulerPolicy(Builder builder) {
        name = builder.name;
        algorithm = builder.algorithm;
        threads = builder.threads;
        spareThreads = builder.spareThreads;
        capacity = builder.capacity;
        threadPriority = builder.threadPriority;
        timeSlice = builder.timeSlice;
        classLoader = builder.classLoader;
        decorator = builder.decorator;
    }

    /** Begins a policy with the defaults: {@link RoundRobin} on one thread for each processor. */
    public static Builder builder() {
        return new Builder();
    }

    /** Returns the name. A scheduler whose policy has none is named by its id. */
    public Optional<String> name() {
        return Optional.ofNullable(name);
    }

    /** Returns what creates the carriers' algorithms. */
    public AlgorithmFactory algorithm() {
        return algorithm;
    }

    /** Returns the number of carriers. */
    public int threads() {
        return threads;
    }

    /** Returns how many threads there may be beyond the carriers, for turns that are blocked or overtaken. */
    public int spareThreads() {
        return spareThreads;
    }

    /** Returns how many admitted, unfinished fibers there may be. */
    public int capacity() {
        return capacity;
    }

    /** Returns the operating system's priority for the carriers. */
    public ThreadPriority threadPriority() {
        return threadPriority;
    }

    /** Returns how long a fiber runs before {@link ThisFiber#checkpoint} gives way. */
    public Duration timeSlice() {
        return timeSlice;
    }

    FiberManager.Builder managerBuilder(String defaultName, @Nullable ClassLoader defaultLoader) {
        return FiberManager.builder(algorithm)
                .name(name().orElse(defaultName))
                .threads(threads)
                .spareThreads(spareThreads)
                .capacity(capacity)
                .threadPriority(threadPriority)
                .timeSlice(timeSlice)
                .classLoader(classLoader != null ? classLoader : defaultLoader)
                .decorator(decorator);
    }

    @Override
    public String toString() {
        return "SchedulerPolicy[algorithm=" + algorithm + ", threads=" + threads + ", spareThreads=" + spareThreads
                + ", capacity=" + capacity + ", threadPriority=" + threadPriority + ", timeSlice=" + timeSlice + "]";
    }

    /** Sets up a policy. {@link FiberManager.Builder} describes the settings. */
    public static final class Builder {
        private @Nullable String name;
        private AlgorithmFactory algorithm = RoundRobin.factory();
        private int threads = Runtime.getRuntime().availableProcessors();
        private int spareThreads = FiberManager.Builder.DEFAULT_SPARE_THREADS;
        private int capacity = FiberManager.Builder.DEFAULT_CAPACITY;
        private ThreadPriority threadPriority = ThreadPriority.NORMAL;
        private Duration timeSlice = FiberManager.Builder.DEFAULT_TIME_SLICE;
        private @Nullable ClassLoader classLoader;
        private @Nullable UnaryOperator<Runnable> decorator;

        private Builder() {}

        /** Names the scheduler and its threads. */
        public Builder name(String name) {
            this.name = requireNonNull(name, "name");
            return this;
        }

        /** Chooses the algorithm. */
        public Builder algorithm(AlgorithmFactory algorithm) {
            this.algorithm = requireNonNull(algorithm, "algorithm");
            return this;
        }

        /** Sets the number of carriers. */
        public Builder threads(int threads) {
            this.threads = threads;
            return this;
        }

        /** Sets how many threads there may be beyond the carriers, for turns that are blocked or overtaken. */
        public Builder spareThreads(int spareThreads) {
            this.spareThreads = spareThreads;
            return this;
        }

        /** Sets how many admitted, unfinished fibers there may be. */
        public Builder capacity(int capacity) {
            this.capacity = capacity;
            return this;
        }

        /** Sets the operating system's priority for the carriers. */
        public Builder threadPriority(ThreadPriority threadPriority) {
            this.threadPriority = requireNonNull(threadPriority, "threadPriority");
            return this;
        }

        /** Sets how long a fiber runs before {@link ThisFiber#checkpoint} gives way. */
        public Builder timeSlice(Duration timeSlice) {
            this.timeSlice = requireNonNull(timeSlice, "timeSlice");
            return this;
        }

        /** Sets the fibers' context class loader. The default is that of the thread that creates the scheduler. */
        public Builder classLoader(@Nullable ClassLoader classLoader) {
            this.classLoader = classLoader;
            return this;
        }

        /** Has every body wrapped, on the spawning thread. */
        public Builder decorator(UnaryOperator<Runnable> decorator) {
            this.decorator = requireNonNull(decorator, "decorator");
            return this;
        }

        /**
         * Returns the policy.
         *
         * @throws IllegalArgumentException if a setting is out of range
         */
        public SchedulerPolicy build() {
            SchedulerPolicy policy = new SchedulerPolicy(this);
            policy.managerBuilder("unnamed", null); // The manager's builder knows the ranges.
            return policy;
        }
    }
}
