package io.fiberboot.fiber;

import static java.util.Objects.requireNonNull;

import io.fiberboot.internal.concurrent.Deadlines;
import io.fiberboot.internal.concurrent.Log;
import io.fiberboot.internal.concurrent.TenantWeights;
import io.fiberboot.internal.concurrent.WorkControl;
import io.fiberboot.internal.platform.Preloader;
import io.fiberboot.internal.platform.StackHeadroom;
import java.time.Duration;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.locks.LockSupport;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Runs fibers on one or more carrier threads, each with its own {@link Algorithm}. Unfinished work keeps the JVM
 * alive; an idle manager does not, and uses no CPU.
 */
public final class FiberManager implements AutoCloseable {

    final Listeners listeners = new Listeners();
    final Submissions submissions;

    private final CarrierGroup carriers;
    private final FiberBuilder plain;
    private final TenantWeights weights = new TenantWeights();
    private final @Nullable Object owner;
    private final FiberAwareFuture<@Nullable Void> termination = new DerivedFuture<>();

    private FiberManager(ManagerSettings settings, AlgorithmFactory algorithm, @Nullable Object owner, boolean hosted) {
        this.owner = owner;

        carriers = new CarrierGroup(this, settings, algorithm, hosted);
        submissions = new Submissions(this, carriers);
        plain = fiber();
    }

    /**
     * Makes the calling platform thread a carrier. It runs the fibers while it waits for one, or for a stage derived
     * from one; in the waits of {@link ThisFiber} and {@link FiberContext}; and in {@link #close}.
     */
    public static FiberManager onCurrentThread(Algorithm algorithm) {
        requireNonNull(algorithm, "algorithm");
        return builder(_ -> List.of(algorithm)).name("main").buildOnCurrentThread();
    }

    /** Begins a manager with threads of its own. */
    public static Builder builder(AlgorithmFactory algorithm) {
        return new Builder(algorithm);
    }

    /** Begins a fiber with a priority, a name or other options. */
    public FiberBuilder fiber() {
        return new FiberBuilder(this, carriers);
    }

    /** Spawns a fiber with no options. See {@link FiberBuilder#spawn(Callable)}. */
    public <T extends @Nullable Object> Fiber<T> spawn(Callable<T> body) {
        return plain.spawn(body);
    }

    /** Spawns a fiber with no options. See {@link FiberBuilder#spawn(Runnable)}. */
    public Fiber<@Nullable Void> spawn(Runnable body) {
        return plain.spawn(body);
    }

    /**
     * Returns what the library's own packages control the manager with.
     *
     * @hidden
     */
    public WorkControl control() {
        return submissions;
    }

    /** Returns the name, which the threads and messages carry. */
    public String name() {
        return carriers.settings.name();
    }

    /** Returns the number of carriers. */
    public int threads() {
        return carriers.settings.threads();
    }

    /** Returns the class of the first carrier's algorithm. */
    public Class<? extends Algorithm> algorithmType() {
        return carriers.members[0].algorithm.getClass();
    }

    /** Returns how many admitted, unfinished fibers there may be. */
    public int capacity() {
        return submissions.capacity();
    }

    /** Changes the capacity. Fibers that have been accepted stay, even if there are now too many. */
    public void setCapacity(int capacity) {
        submissions.setCapacity(Builder.checkCapacity(capacity));
    }

    /** Returns what was last given to {@link #setTenantWeights}. */
    public Map<String, Integer> tenantWeights() {
        return weights.get();
    }

    /**
     * Replaces the weights by which the tenants of one priority share. They hold for fibers that are queued already. A
     * name matches whatever its letter case, with _ and - alike, and a tenant that is not listed has 1.
     *
     * @throws IllegalArgumentException if a weight is below 1, and nothing is changed
     */
    public void setTenantWeights(Map<String, Integer> weights) {
        this.weights.set(weights);
    }

    /**
     * Returns what makes a tenant from its name.
     *
     * @hidden
     */
    public TenantWeights weights() {
        return weights;
    }

    /** Returns what wraps every body, unless a {@link FiberBuilder} names something else. */
    public Optional<UnaryOperator<Runnable>> decorator() {
        return Optional.ofNullable(carriers.settings.decorator());
    }

    /**
     * Returns what was given to {@link Builder#owner}.
     *
     * @hidden
     */
    public Optional<Object> owner() {
        return Optional.ofNullable(owner);
    }

    /** Returns a copy of the list of unfinished fibers, in no order. */
    public List<Fiber<?>> fibers() {
        return Collections.unmodifiableList(submissions.snapshot());
    }

    /** Returns the present counts. */
    public ManagerStatistics statistics() {
        return new ManagerStatistics(
                submissions.unfinished(),
                submissions.placesTaken(),
                carriers.propertyChanges.sum(),
                carriers.spares.displaced.get(),
                carriers.spares.handOffs(),
                carriers.overtakings == null ? 0 : carriers.overtakings.count.get(),
                Arrays.stream(carriers.members).map(Carrier::statistics).toList());
    }

    /** Returns why the manager has stopped running fibers, if its algorithm has failed. */
    public Optional<Throwable> failure() {
        return Optional.ofNullable(carriers.failure());
    }

    /** Has the fibers that are spawned from now on keep {@link Fiber#timings}, at some clock readings each. */
    public void keepTimings() {
        submissions.keepTimings();
    }

    /** Adds a listener. */
    public void addListener(FiberListener listener) {
        listeners.add(listener);
    }

    /** Removes a listener. */
    public void removeListener(FiberListener listener) {
        listeners.remove(listener);
    }

    /** Refuses new work, except from the manager's own fibers, and terminates after the last. It does not wait. */
    public void shutdown() {
        submissions.shutdown();
    }

    /** Shuts down, and waits until all fibers have ended and the threads are gone. */
    @Override
    public void close() {
        if (isOwnFiber() && !isTerminated()) {
            throw new IllegalStateException(
                    this + " cannot be closed by its own fiber, which would wait for itself. Call shutdown().");
        }
        shutdown();
        termination.join();
        if (submissions.unfinished() == 0) {
            carriers.awaitExit();
        }
    }

    /**
     * Cancels all unfinished fibers and terminates, without waiting for their bodies. Those that ignore the interrupt
     * continue on daemon threads, in no particular order.
     */
    public void closeNow() {
        submissions.acceptOnlyFrom(Set.of());
        boolean idle = submissions.unfinished() == 0;
        List<SpawnedFiber<?>> aborted = submissions.abortAllAtShutdown();
        long patience = Deadlines.after(Duration.ofSeconds(1));
        for (SpawnedFiber<?> fiber : aborted) {
            while (!fiber.isDone() && !Deadlines.hasPassed(patience)) {
                LockSupport.parkNanos(100_000);
            }
        }
        if (submissions.forceTerminate()) {
            terminate();
            if (!idle) {
                carriers.abandon();
            }
        }
        if (idle) {
            carriers.awaitExit();
        }
    }

    /** Tells whether the manager has ended for good. */
    public boolean isTerminated() {
        return termination.isDone();
    }

    /** Runs an action on a thread of its own when the manager terminates, or at once on this one if it has. */
    @SuppressWarnings("FutureReturnValueIgnored") // The action logs its own failure.
    public void onTermination(Runnable action) {
        requireNonNull(action, "action");
        Runnable guarded = () -> Log.guard("A shutdown event of " + this, action);
        if (isTerminated()) {
            guarded.run();
        } else {
            termination.thenRun(() -> carriers.runCallback(guarded));
        }
    }

    @Override
    public String toString() {
        return "Fiber manager '" + name() + "'";
    }

    void terminate() {
        carriers.terminate();
        termination.complete(null);
    }

    boolean isOwnFiber() {
        VirtualThreadContext caller = VirtualThreadContext.current();
        return caller != null && caller.carriers() == carriers;
    }

    /** Sets up a manager. Each method rejects a bad value with an {@link IllegalArgumentException}. */
    public static final class Builder {
        /** The default of {@link #capacity}. */
        public static final int DEFAULT_CAPACITY = 100_000;

        /** The default of {@link #spareThreads}. */
        public static final int DEFAULT_SPARE_THREADS = 256;

        /** The default of {@link #timeSlice}. */
        public static final Duration DEFAULT_TIME_SLICE = Duration.ofMillis(1);

        private static final int MOST_THREADS = 4096;

        private final AlgorithmFactory algorithm;
        private String name = "manager";
        private int threads = Runtime.getRuntime().availableProcessors();
        private int spareThreads = DEFAULT_SPARE_THREADS;
        private int capacity = DEFAULT_CAPACITY;
        private ThreadPriority threadPriority = ThreadPriority.NORMAL;
        private Duration timeSlice = DEFAULT_TIME_SLICE;
        private @Nullable ClassLoader classLoader = Thread.currentThread().getContextClassLoader();
        private @Nullable UnaryOperator<Runnable> decorator;
        private @Nullable Object owner;
        private boolean onDemand;

        private Builder(AlgorithmFactory algorithm) {
            this.algorithm = requireNonNull(algorithm, "algorithm");
        }

        /** Names the manager and its threads. */
        public Builder name(String name) {
            require(!name.isBlank(), "name must not be blank");
            this.name = name;
            return this;
        }

        /** Sets the number of carriers. The default is the number of processors available. */
        public Builder threads(int threads) {
            require(
                    threads >= 1 && threads <= MOST_THREADS,
                    "threads must be from 1 to " + MOST_THREADS + ", but is " + threads);
            this.threads = threads;
            return this;
        }

        /** Sets how many threads there may be beyond the carriers, for turns that are blocked or overtaken. Zero rules both out. */
        public Builder spareThreads(int spareThreads) {
            require(spareThreads >= 0, "spare-threads must be 0 or more, but is " + spareThreads);
            this.spareThreads = spareThreads;
            return this;
        }

        /** Sets how many admitted, unfinished fibers there may be. A spawn beyond that is refused. */
        public Builder capacity(int capacity) {
            this.capacity = checkCapacity(capacity);
            return this;
        }

        private static int checkCapacity(int capacity) {
            require(capacity >= 1, "capacity must be 1 or more, but is " + capacity);
            return capacity;
        }

        /** Sets the operating system's priority for the carriers. */
        public Builder threadPriority(ThreadPriority threadPriority) {
            this.threadPriority = requireNonNull(threadPriority, "threadPriority");
            return this;
        }

        /** Sets how long a fiber runs before {@link ThisFiber#checkpoint} gives way. */
        public Builder timeSlice(Duration timeSlice) {
            require(!timeSlice.isNegative(), "time-slice must not be negative, but is " + timeSlice);
            this.timeSlice = timeSlice;
            return this;
        }

        /** Sets the fibers' context class loader. The default is that of the thread that began this builder. */
        public Builder classLoader(@Nullable ClassLoader classLoader) {
            this.classLoader = classLoader;
            return this;
        }

        /** Has every body wrapped, on the spawning thread. */
        public Builder decorator(@Nullable UnaryOperator<Runnable> decorator) {
            this.decorator = decorator;
            return this;
        }

        /**
         * Keeps an object for {@link FiberManager#owner}.
         *
         * @hidden
         */
        public Builder owner(Object owner) {
            this.owner = requireNonNull(owner, "owner");
            return this;
        }

        /**
         * Lets the threads go whenever the manager has had no work for a moment. New work starts them again.
         *
         * @hidden
         */
        public Builder threadsOnDemand() {
            this.onDemand = true;
            return this;
        }

        /**
         * Starts the manager.
         *
         * @throws IllegalStateException if the JDK or the operating system does not allow it
         */
        public FiberManager build() {
            return start(threads, spareThreads, threadPriority, onDemand, false);
        }

        /** Like {@link FiberManager#onCurrentThread}. The settings that are about threads do not apply. */
        public FiberManager buildOnCurrentThread() {
            if (Thread.currentThread().isVirtual()) {
                throw new IllegalStateException("Only a platform thread can become a carrier, but "
                        + Thread.currentThread() + " is virtual. Use FiberManager.builder(...).build().");
            }
            if (Thread.currentThread() instanceof CarrierThread || CarrierLoop.currentHost() != null) {
                throw new IllegalStateException("This thread is a carrier already. Close its manager first.");
            }
            return start(1, 0, ThreadPriority.NORMAL, false, true);
        }

        private FiberManager start(int carriers, int spares, ThreadPriority priority, boolean lazy, boolean hosted) {
            Preloader.load(FiberManager.class);
            StackHeadroom.require(); // Its first call must not come at the end of a stack.
            ManagerSettings settings = new ManagerSettings(
                    name, carriers, spares, capacity, priority, timeSlice, classLoader, decorator, lazy);
            FiberManager manager = new FiberManager(settings, algorithm, owner, hosted);
            try {
                manager.carriers.start();
            } catch (RuntimeException | Error failure) {
                manager.closeNow();
                throw failure;
            }
            return manager;
        }

        private static void require(boolean condition, String message) {
            if (!condition) {
                throw new IllegalArgumentException(message);
            }
        }
    }
}
