package io.fiberboot.internal.carrier;

import static java.util.Objects.requireNonNull;

import io.fiberboot.fiber.FiberContext;
import io.fiberboot.fiber.FiberManager;
import io.fiberboot.fiber.FiberRejectedException;
import io.fiberboot.fiber.FiberRejectedException.Reason;
import io.fiberboot.fiber.FiberState;
import io.fiberboot.fiber.ThreadPriority;
import io.fiberboot.internal.concurrent.Alarm;
import io.fiberboot.internal.concurrent.Deadlines;
import io.fiberboot.internal.concurrent.ExtraPlaces;
import io.fiberboot.internal.concurrent.LiveSet;
import io.fiberboot.internal.concurrent.WorkCounts;
import io.fiberboot.internal.task.Admission;
import io.fiberboot.internal.task.Ledger;
import io.fiberboot.internal.task.RuntimeContext;
import io.fiberboot.internal.task.SpawnedFiber;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A manager's accepted work. It accepts or refuses each new fiber, gives it a place in the capacity once its group has
 * admitted it, frees that place again, and terminates the manager after the last fiber of a shutdown.
 */
final class Submissions implements Ledger, WorkControl {
    /** Each cancellation frees a permit or a carrier, which must find nothing left to start. */
    private static final List<Predicate<SpawnedFiber<?>>> ABORT_ROUNDS = List.of(
            fiber -> VirtualThreadContext.of(fiber).state() == ScheduledContext.ADMITTING,
            fiber -> fiber.outcome.isPending(),
            fiber -> !fiber.outcome.isDropped());

    private final RuntimeManager manager;
    private final CarrierGroup carriers;

    private final WorkCounts counts;
    final LiveSet<SpawnedFiber<?>> live = new LiveSet<>();
    private final ExtraPlaces extraPlaces = new ExtraPlaces(this::placed);

    /** Fibers that were cancelled before they started and that an inbox or the algorithm still holds. */
    private final AtomicInteger droppedInQueue = new AtomicInteger();

    /** During a drain, the managers whose fibers may still spawn here. */
    private volatile @Nullable Set<WorkControl> insiders;

    private volatile boolean keepsTimings;

    Submissions(RuntimeManager manager, CarrierGroup carriers) {
        this.manager = manager;
        this.carriers = carriers;
        this.counts = new WorkCounts(carriers.settings.capacity(), carriers.settings.threads());
    }

    /**
     * Counts and lists a fiber, which from then on will get an outcome.
     *
     * @param required whether neither a lack of room nor a drain may refuse it
     * @throws FiberRejectedException if it is refused, and nothing of it is kept
     */
    void accept(SpawnedFiber<?> fiber, @Nullable VirtualThreadContext parent, boolean required) {
        Admission admission = fiber.admission();
        Submissions origin = required ? this : parent == null ? null : parent.carriers().manager.submissions;
        if (!counts.enter(origin == this)) {
            throw closed();
        }
        try {
            // A drain closes the gate and then reads the count; this counts and then reads the gate.
            requireOpenTo(origin);
            carriers.supervisor.workAccepted();
            carriers.repeatLostWakeUp();
            live.add(
                    fiber,
                    parent != null
                            ? parent.home.index
                            : (int) Thread.currentThread().threadId());
            if (keepsTimings) {
                VirtualThreadContext.of(fiber).stopwatch = new Stopwatch();
            }
            if (admission != null) {
                admission.reserve(fiber.context(), required);
            } else if (required) {
                counts.takePlace();
            } else if (!tryTakePlace(fiber)) {
                throw full();
            }
        } catch (RuntimeException | Error refusal) {
            finished(fiber);
            throw refusal;
        }
        fiber.outcome.accept();
        // A sweep that began after the gate was read may have missed the fiber.
        Set<WorkControl> present = insiders;
        if (carriers.failure() != null || (present != null && present.isEmpty())) {
            fiber.completeExceptionally(closed());
        }
    }

    private void requireOpenTo(@Nullable Submissions origin) {
        Set<WorkControl> present = insiders;
        if (carriers.failure() != null || (present != null && (origin == null || !present.contains(origin)))) {
            throw closed();
        }
        if (droppedInQueue.get() >= Math.max(capacity(), FiberManager.Builder.DEFAULT_CAPACITY)) {
            throw new FiberRejectedException(
                    Reason.CAPACITY,
                    manager + " holds " + droppedInQueue + " cancelled fibers that its algorithm has yet to give up.");
        }
    }

    private boolean tryTakePlace(SpawnedFiber<?> fiber) {
        if (counts.tryTakePlace(0)) {
            return true;
        }
        long changes = counts.everPlaced() + carriers.propertyChanges.sum();
        return counts.tryTakePlace(extraPlaces.placesFor(memberOf(fiber), capacity(), changes));
    }

    private Stream<ExtraPlaces.Member> placed() {
        return live.snapshot().stream()
                .filter(fiber -> !fiber.isBodyOver()
                        && (fiber.admission() == null || fiber.fiberState() != FiberState.ADMITTING))
                .map(Submissions::memberOf);
    }

    private static ExtraPlaces.Member memberOf(SpawnedFiber<?> fiber) {
        return new ExtraPlaces.Member(fiber.properties().getPriority(), RuntimeContext.partyOf(fiber.context()));
    }

    /**
     * Asks for the admission of a fiber that has just been accepted. Returns true if the caller must now post or
     * dispatch it.
     *
     * @throws FiberRejectedException if its group would start it but the manager has no room
     */
    boolean offerNew(SpawnedFiber<?> fiber) {
        Admission admission = fiber.admission();
        if (admission == null) {
            return VirtualThreadContext.of(fiber).moveState(ScheduledContext.ADMITTING, ScheduledContext.INBOX);
        }
        if (!admission.offer(fiber.context())) {
            return false;
        }
        if (tryTakePlace(fiber)) {
            return takeFromGroup(VirtualThreadContext.of(fiber));
        }
        if (fiber.outcome.revoke()) {
            startAdmitted(admission.leave(fiber.context()));
            finished(fiber);
            throw full();
        }
        return false;
    }

    /** Asks for the admission of a fiber that can no longer be refused. */
    void offerDeferred(SpawnedFiber<?> fiber) {
        Admission admission = fiber.admission();
        if (admission == null) {
            if (VirtualThreadContext.of(fiber).moveState(ScheduledContext.ADMITTING, ScheduledContext.INBOX)) {
                VirtualThreadContext.of(fiber).post();
            }
        } else if (admission.offer(fiber.context())) {
            startAdmitted(fiber.context());
        }
    }

    @Override
    public void startAdmitted(@Nullable FiberContext fiber) {
        if (fiber instanceof VirtualThreadContext context) {
            counts.takePlace();
            if (takeFromGroup(context)) {
                context.post();
            }
        }
    }

    /** The fiber has its place first, as a canceller that finds it out of ADMITTING gives one back. */
    private boolean takeFromGroup(VirtualThreadContext context) {
        if (context.moveState(ScheduledContext.ADMITTING, ScheduledContext.INBOX)) {
            return true;
        }
        counts.release(context.home.index);
        return false;
    }

    @Override
    public void leave(SpawnedFiber<?> fiber) {
        VirtualThreadContext context = VirtualThreadContext.of(fiber);
        returnPermit(fiber);
        counts.release(context.home.index);
        // Dependent stages start other people's threads, such as a web server's, which must not inherit a nice value.
        if (carriers.settings.threadPriority() == ThreadPriority.LOW) {
            context.setState(ScheduledContext.ENDED);
            context.yieldNow();
        }
    }

    @Override
    public void started(SpawnedFiber<?> fiber) {
        manager.listeners.started(fiber);
    }

    @Override
    public void ended(SpawnedFiber<?> fiber, @Nullable Throwable failure, boolean cancelled) {
        manager.listeners.ended(fiber, failure, cancelled);
    }

    @Override
    public void runCallback(Runnable action) {
        carriers.runCallback(action);
    }

    @Override
    public void withdraw(SpawnedFiber<?> fiber) {
        VirtualThreadContext context = VirtualThreadContext.of(fiber);
        returnPermit(fiber);
        boolean queued = !context.moveState(ScheduledContext.ADMITTING, ScheduledContext.ENDED);
        if (queued || fiber.admission() == null) {
            counts.release(context.home.index);
        }
        if (queued) {
            droppedInQueue.incrementAndGet();
            try {
                if (context.state() == ScheduledContext.READY) {
                    context.postNotice(true);
                }
            } catch (OutOfMemoryError full) {
                // The carriers discard the fiber when its turn comes.
            }
        }
    }

    private void returnPermit(SpawnedFiber<?> fiber) {
        Admission admission = fiber.admission();
        if (admission != null) {
            startAdmitted(admission.leave(fiber.context()));
        }
    }

    /** Says that the carriers have let go of a fiber that was withdrawn from their queue. */
    void discarded() {
        droppedInQueue.decrementAndGet();
    }

    @Override
    public void finished(SpawnedFiber<?> fiber) {
        LiveSet.remove(fiber);
        letClose(fiber);
    }

    @Override
    public boolean holdOpen() {
        return counts.enter(true);
    }

    @Override
    public void letClose(SpawnedFiber<?> fiber) {
        counts.finish(VirtualThreadContext.of(fiber).home.index);
        carriers.supervisor.wakeIfDormant();
        terminateIfDone();
    }

    void shutdown() {
        counts.setClosing(true);
        terminateIfDone();
    }

    /** Returns true unless the manager has terminated before. */
    boolean forceTerminate() {
        return counts.forceTerminate();
    }

    private void terminateIfDone() {
        if (counts.tryTerminate()) {
            manager.terminate();
        }
    }

    /** Decides the outcome of every fiber for which it is open, and returns those. */
    List<SpawnedFiber<?>> abortAll(Throwable reason) {
        List<SpawnedFiber<?>> fibers = live.snapshot();
        List<SpawnedFiber<?>> aborted = new ArrayList<>();
        for (Predicate<SpawnedFiber<?>> due : ABORT_ROUNDS) {
            for (SpawnedFiber<?> fiber : fibers) {
                if (due.test(fiber) && fiber.abortInBackground(reason)) {
                    aborted.add(fiber);
                }
            }
        }
        return aborted;
    }

    List<SpawnedFiber<?>> abortAllAtShutdown() {
        return abortAll(new CancellationException(manager + " shut down before the fiber had finished"));
    }

    @Override
    public Cancelled cancelAll() {
        List<SpawnedFiber<?>> aborted = abortAllAtShutdown();
        int notStarted = (int)
                aborted.stream().filter(fiber -> fiber.outcome.isDropped()).count();
        return new Cancelled(notStarted, aborted.size() - notStarted);
    }

    @Override
    public Alarm schedule(Duration delay, Runnable action) {
        return carriers.supervisor.schedule(Deadlines.after(delay), requireNonNull(action, "action"));
    }

    @Override
    public void reopen() {
        if (!manager.isOwnFiber()) {
            throw new IllegalStateException(manager + " can be reopened only by one of its own fibers");
        }
        counts.setClosing(false);
    }

    @Override
    public void acceptOnlyFrom(@Nullable Set<WorkControl> insiders) {
        if (!manager.isTerminated()) {
            this.insiders = insiders;
        }
    }

    @Override
    public int unfinished() {
        return counts.unfinished();
    }

    @Override
    public long everOffered() {
        return counts.everEntered();
    }

    int capacity() {
        return counts.capacity();
    }

    void setCapacity(int capacity) {
        counts.setCapacity(capacity);
    }

    int placesTaken() {
        return counts.placesTaken();
    }

    List<SpawnedFiber<?>> snapshot() {
        return live.snapshot();
    }

    /** Frees the memory that a burst of fibers has left behind. */
    void trim() {
        live.trim();
    }

    void keepTimings() {
        keepsTimings = true;
    }

    private FiberRejectedException full() {
        return new FiberRejectedException(
                Reason.CAPACITY,
                manager + " is at its capacity of " + capacity()
                        + " unfinished fibers. Try again later, or raise the capacity.");
    }

    private FiberRejectedException closed() {
        IllegalStateException failure = carriers.failure();
        if (failure == null) {
            return new FiberRejectedException(
                    Reason.SHUTDOWN, manager + " has been released or is shutting down, and takes no new work.");
        }
        FiberRejectedException rejection =
                new FiberRejectedException(Reason.ALGORITHM_FAILED, requireNonNull(failure.getMessage()));
        rejection.initCause(failure.getCause());
        return rejection;
    }
}
