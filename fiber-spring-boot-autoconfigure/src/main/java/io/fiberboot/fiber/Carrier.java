package io.fiberboot.fiber;

import static io.fiberboot.fiber.Algorithm.NO_DEADLINE;

import org.jspecify.annotations.Nullable;

/**
 * An algorithm with its inbox and timers. One {@link Runner} at a time holds the carrier and makes every call to the
 * algorithm but {@code wakeUp}. Nothing here logs, completes a future or calls other user code, as that could block
 * on a lock whose owner has yet to run.
 */
final class Carrier {
    /** Some microseconds of polling, which is less than it costs to put a thread to sleep and wake it. */
    private static final int SPINS_BEFORE_IDLE = 256;

    private static final int SLICES_PER_RAID = 16;
    private static final long OUT_OF_WORK = 0;

    final Crew crew;
    final int index;
    final String name;
    final Algorithm algorithm;
    final Inbox inbox = new Inbox();

    /** What this carrier's fibers have made ready. Siblings raid it, so that nothing waits there for a long slice. */
    final Inbox nearbyInbox = new Inbox();

    final Timers timers = new Timers();
    final DispatcherContext dispatcher;
    final BusyTime busyTime = new BusyTime();
    final Tenure tenure = new Tenure();

    volatile @Nullable Runner runner;
    volatile long idleUntil = NO_DEADLINE;
    long migrations;

    /** Odd during a slice. Whoever makes it even again holds the carrier: its runner, or the watchdog. */
    private final PaddedLong slice = new PaddedLong();

    /** Whether there may be work for a sibling since this carrier last looked. Pinned fibers make none. */
    private boolean mayHaveSurplus;

    /** The value of {@link #slice} at which this carrier next looks at its siblings' nearby inboxes. */
    private long nextRaid;

    private final long[] slicesAtLastRaid;

    Carrier(Crew crew, int index, Algorithm algorithm) {
        this.crew = crew;
        this.index = index;
        this.name = "fiber-" + crew.settings.name() + "-" + index;
        this.algorithm = algorithm;
        this.dispatcher = new DispatcherContext(this);
        this.slicesAtLastRaid = new long[crew.keepsWorkNearby ? crew.settings.threads() : 0];
    }

    long slice() {
        return slice.get();
    }

    long beginSlice() {
        long begun = slice.getPlain() + 1;
        slice.setRelease(begun);
        return begun;
    }

    /** Ends a slice, and returns false if someone else already has. */
    boolean endSlice(long begun) {
        return slice.compareAndSet(begun, begun + 1);
    }

    /** Hands the algorithm all that has become ready or has changed. */
    void collect() {
        timers.expire();
        receive(inbox.takeAll());
        if (crew.sharesWork) {
            crew.sharedTimers.expire();
            receive(crew.sharedInbox.takeAll());
        }
        if (crew.keepsWorkNearby) {
            receive(nearbyInbox.takeAll());
            if (slice.get() >= nextRaid) {
                raid();
            }
        }
    }

    /** Takes what a sibling's fiber has made ready if this carrier is out of work, or that slice is a long one. */
    private void raid() {
        for (Carrier sibling : crew.carriers) {
            long present = sibling.slice();
            if (nextRaid == OUT_OF_WORK || present == slicesAtLastRaid[sibling.index]) {
                receive(sibling.nearbyInbox.takeAll());
            }
            slicesAtLastRaid[sibling.index] = present;
        }
        nextRaid = slice.get() + 2 * SLICES_PER_RAID;
    }

    private void receive(@Nullable Message first) {
        Message message = first;
        while (message != null) {
            Message next = message.nextMessage;
            message.nextMessage = null;
            if (message instanceof Notice notice) {
                reconsider(notice);
            } else {
                awaken((Schedulable) message);
            }
            message = next;
        }
    }

    /** Gives the algorithm a context that the caller owns. */
    void awaken(Schedulable context) {
        if (context.home != this) {
            context.home = this;
        }
        // READY comes first: a canceller stores its mark and then reads the state, to see if it must send a notice.
        context.setState(Schedulable.READY);
        if (context instanceof Worker worker && !worker.hasThread() && worker.task.isDropped()) {
            worker.task.discard();
            return;
        }
        noteSurplus(context);
        algorithm.awakened(context);
    }

    private void reconsider(Notice notice) {
        Schedulable context = notice.subject;
        if (!notice.cancelled) {
            context.noticeReceived();
        }
        if (context.state() != Schedulable.READY) {
            return;
        }
        if (context.home != this && !(crew.sharesWork && context.detached)) {
            context.postNotice(notice.cancelled);
        } else if (!notice.cancelled) {
            algorithm.propertiesChanged(context);
        } else if (algorithm.remove(context) && context.moveState(Schedulable.READY, Schedulable.RUNNING)) {
            ((Worker) context).task.discard();
        }
    }

    /** Asks the algorithm who is next, and takes ownership of the answer. */
    @Nullable
    Schedulable pick() {
        FiberContext picked = algorithm.pickNext();
        if (picked == null) {
            return null;
        }
        if (picked instanceof Schedulable context
                && context.home == this
                && !context.detached
                && !context.readyIsLinked()
                && claim(context)) {
            noteSurplus(context);
            return context;
        }
        throw picked.broken("was returned by pickNext, but " + whyNotPickable(picked));
    }

    /** With siblings, a faulty algorithm could give the same fiber to two carriers at once. */
    private boolean claim(Schedulable context) {
        if (crew.carriers.length > 1) {
            return context.moveState(Schedulable.READY, Schedulable.RUNNING);
        }
        boolean ready = context.state() == Schedulable.READY;
        if (ready) {
            context.setState(Schedulable.RUNNING);
        }
        return ready;
    }

    private String whyNotPickable(FiberContext picked) {
        if (!(picked instanceof Schedulable context) || context.crew() != crew) {
            return "does not belong to this manager";
        } else if (context.state() != Schedulable.READY) {
            return "is " + context.describeState() + ", not ready. Return a fiber once for each call of awakened";
        } else if (context.readyIsLinked()) {
            return "is still linked to a ready queue. Unlink it first";
        } else if (context.detached) {
            return "is detached. Call FiberContext.active().attach(fiber) first";
        }
        return "is attached to another carrier. Detach it in awakened and attach it in pickNext";
    }

    /** Writes only a change, as every spawning thread reads this object. */
    private void noteSurplus(Schedulable context) {
        if (!mayHaveSurplus && !context.pinned) {
            mayHaveSurplus = true;
        }
    }

    /** Before a slice of unknown length, wakes an idle sibling if anything would otherwise wait for it to end. */
    void shareSurplus() {
        if (crew.sharesWork && crew.idle.any()) {
            if ((mayHaveSurplus && algorithm.hasReadyFibers()) || crew.hasSharedMail() || isTimerUnwatched()) {
                crew.wakeAny();
            }
            mayHaveSurplus = false;
        }
    }

    private boolean isTimerUnwatched() {
        long next = crew.sharedTimers.nextDeadline();
        if (next == NO_DEADLINE) {
            return false;
        }
        for (Carrier sibling : crew.carriers) {
            if (crew.idle.isIdle(sibling.index) && !Deadlines.isBefore(next, sibling.idleUntil)) {
                return false;
            }
        }
        return true;
    }

    /** Waits for work. Returns a context if a last look finds one, and otherwise null for the loop to go round. */
    @Nullable
    Schedulable awaitWork() {
        nextRaid = OUT_OF_WORK;
        for (int spins = 0; spins < SPINS_BEFORE_IDLE; spins++) {
            if (hasMail()) {
                mayHaveSurplus = true;
                return null;
            }
            Thread.onSpinWait();
        }
        return sleepUntilWork();
    }

    /** The carrier's side of the handshake that {@link IdleCarriers} describes. */
    @Nullable
    Schedulable sleepUntilWork() {
        mayHaveSurplus = true;
        idleUntil = NO_DEADLINE;
        crew.idle.announce(index);
        Schedulable found = algorithm.hasReadyFibers() ? pick() : null;
        if (found == null && !hasMail()) {
            long deadline = Deadlines.earlier(timers.nextDeadline(), crew.sharedTimers.nextDeadline());
            idleUntil = deadline;
            busyTime.rest();
            algorithm.suspendUntil(deadline);
            resumeWork();
        }
        crew.idle.claim(index);
        return found;
    }

    /** Returns true if the runner has been asked to leave, and has now let go of the carrier. */
    boolean retire() {
        if (!tenure.isRetiring()) {
            return false;
        }
        busyTime.rest();
        if (tenure.retire()) {
            return true;
        }
        resumeWork();
        return false;
    }

    void resumeWork() {
        busyTime.work();
        crew.supervisor.wakeIfDormant();
    }

    private boolean hasMail() {
        return !inbox.isEmpty() || crew.hasSharedMail();
    }

    /** Ends the algorithm's wait. Any thread may call this, and it does not throw. */
    void wakeUp() {
        try {
            algorithm.wakeUp();
        } catch (StackOverflowError e) {
            // The caller's stack is at fault, not the algorithm. The supervisor repeats the wake-up.
            crew.wakeUpLost = true;
        } catch (Throwable failure) {
            crew.fail(failure);
        }
    }

    /** Gets the runner out of {@code suspendUntil} without relying on an algorithm that has failed. */
    void interruptWait() {
        Runner present = runner;
        if (present != null) {
            present.interruptLoop();
        }
        wakeUp();
    }

    ManagerStatistics.CarrierStatistics statistics() {
        Runner present = runner;
        long slices = slice.get();
        Worker running = present == null || slices % 2 == 0 ? null : present.worker;
        return new ManagerStatistics.CarrierStatistics(
                name, (slices + 1) / 2, migrations, busyTime.total(), running == null ? null : running.task);
    }
}
