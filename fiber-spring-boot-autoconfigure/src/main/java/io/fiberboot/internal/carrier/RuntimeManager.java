package io.fiberboot.internal.carrier;

import static java.util.Objects.requireNonNull;

import io.fiberboot.fiber.Algorithm;
import io.fiberboot.fiber.Fiber;
import io.fiberboot.fiber.FiberListener;
import io.fiberboot.fiber.FiberManager;
import io.fiberboot.fiber.ManagerStatistics;
import io.fiberboot.internal.concurrent.CallAttributes;
import io.fiberboot.internal.concurrent.Deadlines;
import io.fiberboot.internal.concurrent.Log;
import io.fiberboot.internal.concurrent.TenantWeights;
import io.fiberboot.internal.platform.Preloader;
import io.fiberboot.internal.platform.StackSpace;
import io.fiberboot.internal.task.DerivedFuture;
import io.fiberboot.internal.task.RuntimeContext;
import io.fiberboot.internal.task.SpawnedFiber;
import java.time.Duration;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** The {@link FiberManager}, with what only the library's own packages use. */
public final class RuntimeManager implements FiberManager {

    final Listeners listeners = new Listeners();
    final Submissions submissions;

    private final CarrierGroup carriers;
    private final Spawner plain;
    private final TenantWeights weights = new TenantWeights();
    private final CompletableFuture<@Nullable Void> termination = new DerivedFuture<>();

    /** What an upper package finds again from a manager. */
    public interface Owner {}

    private RuntimeManager(ManagerSettings settings, boolean hosted) {
        carriers = new CarrierGroup(this, settings, hosted);
        submissions = new Submissions(this, carriers);
        plain = fiber();
    }

    static RuntimeManager start(ManagerSettings settings, boolean hosted) {
        Preloader.load(RuntimeManager.class);
        StackSpace.require(); // Its first call must not come at the end of a stack.
        RuntimeManager manager = new RuntimeManager(settings, hosted);
        try {
            manager.carriers.start();
        } catch (RuntimeException | Error failure) {
            manager.closeNow();
            throw failure;
        }
        return manager;
    }

    public static RuntimeManager of(FiberManager manager) {
        return (RuntimeManager) manager;
    }

    @Override
    public Spawner fiber() {
        return new Spawner(this, carriers);
    }

    @Override
    public <T extends @Nullable Object> Fiber<T> spawn(Callable<T> body) {
        return plain.spawn(body);
    }

    @Override
    public Fiber<@Nullable Void> spawn(Runnable body) {
        return plain.spawn(body);
    }

    /** Returns what the library's own packages control the manager with. */
    public WorkControl control() {
        return submissions;
    }

    @Override
    public String name() {
        return carriers.settings.name();
    }

    @Override
    public int threads() {
        return carriers.settings.threads();
    }

    @Override
    public Class<? extends Algorithm> algorithmType() {
        return carriers.members[0].algorithm.getClass();
    }

    @Override
    public int capacity() {
        return submissions.capacity();
    }

    @Override
    public void setCapacity(int capacity) {
        submissions.setCapacity(ManagerSettings.checkCapacity(capacity));
    }

    @Override
    public Map<String, Integer> tenantWeights() {
        return weights.get();
    }

    @Override
    public void setTenantWeights(Map<String, Integer> weights) {
        this.weights.set(weights);
    }

    /** Returns what makes a tenant from its name. */
    public TenantWeights weights() {
        return weights;
    }

    @Override
    public Optional<UnaryOperator<Runnable>> decorator() {
        return Optional.ofNullable(carriers.settings.decorator());
    }

    /** Returns what was given to {@link ManagerSettings#owner(Owner)}. */
    public Optional<Owner> owner() {
        return Optional.ofNullable(carriers.settings.owner());
    }

    @Override
    public List<Fiber<?>> fibers() {
        return Collections.unmodifiableList(submissions.snapshot());
    }

    @Override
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

    @Override
    public Optional<Throwable> failure() {
        return Optional.ofNullable(carriers.failure());
    }

    @Override
    public void keepTimings() {
        submissions.keepTimings();
    }

    @Override
    public void addListener(FiberListener listener) {
        listeners.add(listener);
    }

    @Override
    public void removeListener(FiberListener listener) {
        listeners.remove(listener);
    }

    @Override
    public void shutdown() {
        submissions.shutdown();
    }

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

    @Override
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

    @Override
    public boolean isTerminated() {
        return termination.isDone();
    }

    @Override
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

    /** Returns the highest priority, and at least 0, among the fibers that are running now and pass a test. */
    public int highestRunningPriority(Predicate<CallAttributes> test) {
        int highest = 0;
        for (Carrier carrier : carriers.members) {
            CarrierLoop loop = carrier.loop;
            VirtualThreadContext fiber = loop == null ? null : loop.running;
            if (fiber != null && test.test(RuntimeContext.attributesOf(fiber))) {
                highest = Math.max(highest, fiber.properties().getPriority());
            }
        }
        return highest;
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
}
