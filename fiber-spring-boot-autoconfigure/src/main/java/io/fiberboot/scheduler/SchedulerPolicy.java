package io.fiberboot.scheduler;

import static java.util.Objects.requireNonNull;

import io.fiberboot.algorithm.RoundRobin;
import io.fiberboot.fiber.AlgorithmFactory;
import io.fiberboot.fiber.FiberManager;
import io.fiberboot.fiber.ThisFiber;
import io.fiberboot.fiber.ThreadPriority;
import io.fiberboot.internal.carrier.ManagerSettings;
import java.time.Duration;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** How a {@link Scheduler} runs its fibers. It is immutable, and may serve many schedulers. */
public final class SchedulerPolicy {
    private final ManagerSettings settings;
    private final boolean isNamed;

    private SchedulerPolicy(Builder builder) {
        settings = builder.settings.copy();
        isNamed = builder.isNamed;
    }

    /** Begins a policy with the defaults: {@link RoundRobin} on one thread for each processor. */
    public static Builder builder() {
        return new Builder();
    }

    /** Returns the name. A scheduler whose policy has none is named by its id. */
    public Optional<String> name() {
        return isNamed ? Optional.of(settings.name()) : Optional.empty();
    }

    /** Returns what creates the carriers' algorithms. */
    public AlgorithmFactory algorithm() {
        return settings.algorithm();
    }

    /** Returns the number of carriers. */
    public int threads() {
        return settings.threads();
    }

    /** Returns how many threads there may be beyond the carriers, for turns that are blocked or overtaken. */
    public int spareThreads() {
        return settings.spareThreads();
    }

    /** Returns how many admitted, unfinished fibers there may be. */
    public int capacity() {
        return settings.capacity();
    }

    /** Returns the operating system's priority for the carriers. */
    public ThreadPriority threadPriority() {
        return settings.threadPriority();
    }

    /** Returns how long a fiber runs before {@link ThisFiber#checkpoint} gives way. */
    public Duration timeSlice() {
        return settings.timeSlice();
    }

    ManagerSettings managerSettings(String defaultName, @Nullable ClassLoader defaultLoader) {
        return settings.copy()
                .name(name().orElse(defaultName))
                .classLoader(settings.classLoader() != null ? settings.classLoader() : defaultLoader);
    }

    @Override
    public String toString() {
        return "SchedulerPolicy[algorithm=" + algorithm() + ", threads=" + threads() + ", spareThreads="
                + spareThreads() + ", capacity=" + capacity() + ", threadPriority=" + threadPriority() + ", timeSlice="
                + timeSlice() + "]";
    }

    /** Sets up a policy. {@link FiberManager.Builder} describes the settings, and each method rejects a bad value as it does. */
    public static final class Builder {
        private final ManagerSettings settings = new ManagerSettings(RoundRobin.factory()).classLoader(null);
        private boolean isNamed;

        private Builder() {}

        /** Names the scheduler and its threads. */
        public Builder name(String name) {
            settings.name(name);
            isNamed = true;
            return this;
        }

        /** Chooses the algorithm. */
        public Builder algorithm(AlgorithmFactory algorithm) {
            settings.algorithm(algorithm);
            return this;
        }

        /** Sets the number of carriers. */
        public Builder threads(int threads) {
            settings.threads(threads);
            return this;
        }

        /** Sets how many threads there may be beyond the carriers, for turns that are blocked or overtaken. */
        public Builder spareThreads(int spareThreads) {
            settings.spareThreads(spareThreads);
            return this;
        }

        /** Sets how many admitted, unfinished fibers there may be. */
        public Builder capacity(int capacity) {
            settings.capacity(capacity);
            return this;
        }

        /** Sets the operating system's priority for the carriers. */
        public Builder threadPriority(ThreadPriority threadPriority) {
            settings.threadPriority(threadPriority);
            return this;
        }

        /** Sets how long a fiber runs before {@link ThisFiber#checkpoint} gives way. */
        public Builder timeSlice(Duration timeSlice) {
            settings.timeSlice(timeSlice);
            return this;
        }

        /** Sets the fibers' context class loader. The default is that of the thread that creates the scheduler. */
        public Builder classLoader(@Nullable ClassLoader classLoader) {
            settings.classLoader(classLoader);
            return this;
        }

        /** Has every body wrapped, on the spawning thread. */
        public Builder decorator(UnaryOperator<Runnable> decorator) {
            settings.decorator(requireNonNull(decorator, "decorator"));
            return this;
        }

        /** Returns the policy. */
        public SchedulerPolicy build() {
            return new SchedulerPolicy(this);
        }
    }
}
