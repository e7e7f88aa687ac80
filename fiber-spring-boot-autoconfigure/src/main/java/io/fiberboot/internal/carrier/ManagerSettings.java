package io.fiberboot.internal.carrier;

import static java.util.Objects.requireNonNull;

import io.fiberboot.fiber.AlgorithmFactory;
import io.fiberboot.fiber.FiberManager;
import io.fiberboot.fiber.ThreadPriority;
import java.time.Duration;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** How a manager is set up, and the builder that checks it. A manager and a policy each keep a copy that never changes. */
public final class ManagerSettings implements FiberManager.Builder, Cloneable {
    private static final int MOST_THREADS = 4096;

    private AlgorithmFactory algorithm;
    private String name = "manager";
    private int threads = Runtime.getRuntime().availableProcessors();
    private int spareThreads = DEFAULT_SPARE_THREADS;
    private int capacity = DEFAULT_CAPACITY;
    private ThreadPriority threadPriority = ThreadPriority.NORMAL;
    private Duration timeSlice = DEFAULT_TIME_SLICE;
    private @Nullable ClassLoader classLoader = Thread.currentThread().getContextClassLoader();
    private @Nullable UnaryOperator<Runnable> decorator;
    private RuntimeManager.@Nullable Owner owner;
    private boolean onDemand;

    public ManagerSettings(AlgorithmFactory algorithm) {
        this.algorithm = requireNonNull(algorithm, "algorithm");
    }

    public ManagerSettings copy() {
        try {
            return (ManagerSettings) clone();
        } catch (CloneNotSupportedException impossible) {
            throw new AssertionError(impossible);
        }
    }

    public ManagerSettings algorithm(AlgorithmFactory algorithm) {
        this.algorithm = requireNonNull(algorithm, "algorithm");
        return this;
    }

    public AlgorithmFactory algorithm() {
        return algorithm;
    }

    @Override
    public ManagerSettings name(String name) {
        require(!name.isBlank(), "name must not be blank");
        this.name = name;
        return this;
    }

    public String name() {
        return name;
    }

    @Override
    public ManagerSettings threads(int threads) {
        require(
                threads >= 1 && threads <= MOST_THREADS,
                "threads must be from 1 to " + MOST_THREADS + ", but is " + threads);
        this.threads = threads;
        return this;
    }

    public int threads() {
        return threads;
    }

    @Override
    public ManagerSettings spareThreads(int spareThreads) {
        require(spareThreads >= 0, "spare-threads must be 0 or more, but is " + spareThreads);
        this.spareThreads = spareThreads;
        return this;
    }

    public int spareThreads() {
        return spareThreads;
    }

    @Override
    public ManagerSettings capacity(int capacity) {
        this.capacity = checkCapacity(capacity);
        return this;
    }

    public int capacity() {
        return capacity;
    }

    static int checkCapacity(int capacity) {
        require(capacity >= 1, "capacity must be 1 or more, but is " + capacity);
        return capacity;
    }

    @Override
    public ManagerSettings threadPriority(ThreadPriority threadPriority) {
        this.threadPriority = requireNonNull(threadPriority, "threadPriority");
        return this;
    }

    public ThreadPriority threadPriority() {
        return threadPriority;
    }

    @Override
    public ManagerSettings timeSlice(Duration timeSlice) {
        require(!timeSlice.isNegative(), "time-slice must not be negative, but is " + timeSlice);
        this.timeSlice = timeSlice;
        return this;
    }

    public Duration timeSlice() {
        return timeSlice;
    }

    @Override
    public ManagerSettings classLoader(@Nullable ClassLoader classLoader) {
        this.classLoader = classLoader;
        return this;
    }

    public @Nullable ClassLoader classLoader() {
        return classLoader;
    }

    @Override
    public ManagerSettings decorator(@Nullable UnaryOperator<Runnable> decorator) {
        this.decorator = decorator;
        return this;
    }

    @Nullable
    UnaryOperator<Runnable> decorator() {
        return decorator;
    }

    /** Keeps an object for {@link RuntimeManager#owner}. */
    public ManagerSettings owner(RuntimeManager.Owner owner) {
        this.owner = requireNonNull(owner, "owner");
        return this;
    }

    RuntimeManager.@Nullable Owner owner() {
        return owner;
    }

    /** Lets the threads go whenever the manager has had no work for a moment. New work starts them again. */
    public ManagerSettings threadsOnDemand() {
        this.onDemand = true;
        return this;
    }

    boolean onDemand() {
        return onDemand;
    }

    @Override
    public FiberManager build() {
        return RuntimeManager.start(copy(), false);
    }

    @Override
    public FiberManager buildOnCurrentThread() {
        if (Thread.currentThread().isVirtual()) {
            throw new IllegalStateException("Only a platform thread can become a carrier, but " + Thread.currentThread()
                    + " is virtual. Use FiberManager.builder(...).build().");
        }
        if (Thread.currentThread() instanceof CarrierThread || CarrierLoop.currentHost() != null) {
            throw new IllegalStateException("This thread is a carrier already. Close its manager first.");
        }
        return RuntimeManager.start(copy().threads(1).spareThreads(0).threadPriority(ThreadPriority.NORMAL), true);
    }

    private static void require(boolean condition, String message) {
        if (!condition) {
            throw new IllegalArgumentException(message);
        }
    }
}
