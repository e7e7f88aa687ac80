package io.fiberboot.fiber;

import static java.util.Objects.requireNonNull;

import io.fiberboot.fiber.FiberRejectedException.Reason;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** The way of a fiber into and out of a manager's books: acceptance or refusal, admission, and the end. */
final class Intake {
    /** Fibers that were cancelled before they started and that an inbox or the algorithm still holds. */
    final AtomicInteger droppedInQueue = new AtomicInteger();

    /** During a drain, the managers whose fibers may still spawn here. */
    volatile @Nullable Set<FiberManager> insiders;

    private final FiberManager manager;
    private final Crew crew;
    private final Ledger ledger;

    Intake(FiberManager manager, Crew crew, Ledger ledger) {
        this.manager = manager;
        this.crew = crew;
        this.ledger = ledger;
    }

    /**
     * Counts and registers a fiber, which from then on will get an outcome.
     *
     * @throws FiberRejectedException if it is refused, and nothing of it is kept
     */
    void accept(Task<?> task, @Nullable Worker parent) {
        Admission admission = task.admission();
        FiberManager origin = parent == null ? null : parent.crew().manager;
        if (!ledger.enter(origin == manager)) {
            throw closed();
        }
        try {
            // A drain closes the gate and then reads the count; this counts and then reads the gate.
            requireOpenTo(origin);
            crew.supervisor.workAccepted();
            manager.registry.add(task, parent);
            if (manager.keepsTimings) {
                task.worker.stopwatch = new Stopwatch();
            }
            if (admission != null) {
                admission.reserve(task.worker);
            } else if (!ledger.tryAdmit()) {
                throw full();
            }
        } catch (RuntimeException | Error refusal) {
            finished(task);
            throw refusal;
        }
        task.accepted();
        // A sweep that began after the gate was read may have missed the fiber.
        Set<FiberManager> present = insiders;
        if (crew.failure() != null || (present != null && present.isEmpty())) {
            task.completeExceptionally(closed());
        }
    }

    private void requireOpenTo(@Nullable FiberManager origin) {
        Set<FiberManager> present = insiders;
        if (crew.failure() != null || (present != null && (origin == null || !present.contains(origin)))) {
            throw closed();
        }
        if (droppedInQueue.get() >= Math.max(crew.settings.capacity(), FiberManager.Builder.DEFAULT_CAPACITY)) {
            throw new FiberRejectedException(
                    Reason.CAPACITY,
                    manager + " holds " + droppedInQueue + " cancelled fibers that its algorithm has yet to give up.");
        }
    }

    /**
     * Asks for the admission of a fiber that has just been accepted. Returns true if the caller must now post or
     * dispatch it.
     *
     * @throws FiberRejectedException if its group would start it but the manager has no room
     */
    boolean offerNew(Task<?> task) {
        Admission admission = task.admission();
        if (admission == null) {
            return task.worker.moveState(Schedulable.ADMITTING, Schedulable.INBOX);
        }
        if (!admission.offer(task.worker)) {
            return false;
        }
        if (ledger.tryAdmit()) {
            return takeFromGroup(task.worker);
        }
        if (task.revoke()) {
            admit(admission.leave(task.worker));
            finished(task);
            throw full();
        }
        return false;
    }

    /** Asks for the admission of a fiber that was accepted earlier, and so is no longer refused. */
    void offerDeferred(Task<?> task) {
        Admission admission = task.admission();
        if (admission == null) {
            if (task.worker.moveState(Schedulable.ADMITTING, Schedulable.INBOX)) {
                task.worker.post();
            }
        } else if (admission.offer(task.worker)) {
            admit(task.worker);
        }
    }

    private void admit(@Nullable FiberContext fiber) {
        if (fiber instanceof Worker worker) {
            ledger.admit();
            if (takeFromGroup(worker)) {
                worker.post();
            }
        }
    }

    /** The fiber is counted first, as a canceller that finds it out of ADMITTING gives a count back. */
    private boolean takeFromGroup(Worker worker) {
        if (worker.moveState(Schedulable.ADMITTING, Schedulable.INBOX)) {
            return true;
        }
        ledger.release(worker.home.index);
        return false;
    }

    /** Frees the capacity and the permit of a fiber whose body has ended. */
    void leave(Worker worker, @Nullable Admission admission) {
        FiberContext next = admission == null ? null : admission.leave(worker);
        admit(next);
        ledger.release(worker.home.index);
    }

    /** Frees whatever a fiber holds that was cancelled before it started. */
    void withdraw(Task<?> task) {
        Worker worker = task.worker;
        Admission admission = task.admission();
        if (admission != null) {
            admit(admission.leave(worker));
        }
        boolean queued = !worker.moveState(Schedulable.ADMITTING, Schedulable.ENDED);
        if (queued || admission == null) {
            ledger.release(worker.home.index);
        }
        if (queued) {
            droppedInQueue.incrementAndGet();
            if (worker.state() == Schedulable.READY) {
                worker.postNotice(true);
            }
        }
    }

    /** Forgets a fiber whose future is done and whose dependent stages have run. */
    void finished(Task<?> task) {
        Registry.remove(task);
        ledger.finish(task.worker.home.index);
        crew.supervisor.wakeIfDormant();
        manager.terminateIfDone();
    }

    private FiberRejectedException full() {
        return new FiberRejectedException(
                Reason.CAPACITY,
                manager + " is at its capacity of " + crew.settings.capacity()
                        + " unfinished fibers. Try again later, or raise the capacity.");
    }

    private FiberRejectedException closed() {
        IllegalStateException failure = crew.failure();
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
