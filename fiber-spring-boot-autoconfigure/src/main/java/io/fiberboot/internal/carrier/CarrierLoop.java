package io.fiberboot.internal.carrier;

import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.fiberboot.fiber.Ranking;
import io.fiberboot.fiber.SpinLock;
import io.fiberboot.fiber.Stall;
import io.fiberboot.internal.concurrent.Memory;
import io.fiberboot.internal.concurrent.Parker;
import io.fiberboot.internal.concurrent.Route;
import io.fiberboot.internal.platform.OsThread;
import io.fiberboot.internal.platform.WakeCause;
import io.fiberboot.internal.platform.Watchdog;
import io.fiberboot.internal.task.RuntimeContext;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * One platform thread's time at one carrier. If a {@link TakeoverWatch} takes the carrier away during a turn, the loop
 * finishes that turn and, unless it has got the carrier back by then, touches only inboxes and leaves.
 */
final class CarrierLoop {
    private static final Set<CarrierLoop> ALL = ConcurrentHashMap.newKeySet();

    private static final long LEFT = -1;

    private record Blocked(long turn, Stall stall) {}

    final Carrier carrier;
    final Thread thread = Thread.currentThread();
    final OsThread osThread;
    final Watchdog watchdog;
    final TimeSlice timeSlice;
    final TurnAge age;

    // The present turn. Its fiber is mounted on this thread, and so shares these fields without synchronisation.
    @Nullable
    VirtualThreadContext running;

    long turn;
    boolean resubmitted;
    boolean requeueFirst;

    @Nullable
    VirtualThreadContext dispatched;

    // While this loop's turn is overtaken, these belong to the carrier's holder.
    @Nullable
    CarrierLoop earlierOvertaken;

    long highestRankOfTurn;

    /** The carrier's number for the present turn if that has been given back to it, or {@link #LEFT}. */
    private final AtomicLong resumedAs = new AtomicLong();

    /** What the watchdog has last found blocked. */
    private volatile @Nullable Blocked blocked;

    private volatile long handedOffTurn;

    // What the supervisor has last reported.
    private long reportedTurn;
    private Stall.@Nullable Kind reportedKind;

    private final CarrierGroup carriers;
    private final StartPacer pacer = new StartPacer();

    /** A context that can run and that nobody else holds. The next pass gives it back to the algorithm. */
    private @Nullable ScheduledContext held;

    private final SpinLock loopLock = new SpinLock();

    /** Written under the lock, and read without it only by the loop's own thread. */
    private boolean looping;

    @GuardedBy("loopLock")
    private boolean interruptedToStop;

    private @Nullable HostContext host;
    private boolean hostInterrupted;

    /** Creates a loop for the calling thread. */
    CarrierLoop(Carrier carrier, OsThread osThread) {
        this.carrier = carrier;
        this.carriers = carrier.carriers;
        this.osThread = osThread;
        this.watchdog = new Watchdog(osThread);
        this.age = new TurnAge(osThread);
        this.timeSlice = new TimeSlice(carriers);
    }

    /** Creates and lists a loop for the calling thread, waiting for memory if need be. */
    static CarrierLoop open(Carrier carrier, OsThread osThread) {
        CarrierLoop loop = null;
        while (true) {
            try {
                loop = loop != null ? loop : new CarrierLoop(carrier, osThread);
                loop.enter();
                return loop;
            } catch (OutOfMemoryError full) {
                Memory.awaitSome();
            }
        }
    }

    /** Returns the context of a calling thread that is no fiber. */
    static RuntimeContext activeContext() {
        if (Thread.currentThread() instanceof CarrierThread thread) {
            return thread.dispatcher();
        }
        HostContext host = currentHost();
        if (host == null) {
            return ThreadContext.current();
        }
        return host.loop.looping ? host.home.dispatcher : host;
    }

    /** Returns the calling thread's context if it has made itself a carrier. */
    static @Nullable HostContext currentHost() {
        HostContext host = (HostContext) RuntimeContext.HOST.get();
        if (host != null && !host.loop.looping && host.carriers().manager.isTerminated()) {
            RuntimeContext.HOST.remove();
            return null;
        }
        return host;
    }

    static void becomeHost(HostContext host) {
        RuntimeContext.HOST.set(host);
        host.loop.enter();
        host.home.loop = host.loop;
    }

    /** Finds a fiber that has replaced its thread's exception handler, by which it would otherwise be known. */
    static @Nullable VirtualThreadContext contextRunning(Thread thread) {
        for (CarrierLoop loop : ALL) {
            VirtualThreadContext context = loop.running;
            if (context != null && context.thread() == thread) {
                return context;
            }
        }
        return null;
    }

    private void enter() {
        ALL.add(this);
        carriers.loops.add(this);
    }

    void leave() {
        ALL.remove(this);
        carriers.loops.remove(this);
    }

    /** Runs the loop on a thread of the manager's own. Returns false if another loop now holds the carrier. */
    boolean runUntilRetired() {
        carrier.resumeWork();
        return run();
    }

    /** Runs the loop for a main context that blocks or yields, until the algorithm picks it again. */
    void runUntilPicked(HostContext main, boolean yielding) {
        host = main;
        held = yielding ? main : null;
        carrier.resumeWork();
        run();
        carrier.busyTime.rest();
        if (hostInterrupted) {
            hostInterrupted = false;
            thread.interrupt();
        }
    }

    private boolean run() {
        setLooping(true);
        try {
            while (true) {
                try {
                    return runTurns();
                } catch (OutOfMemoryError full) {
                    // Whoever has filled the heap, it was hardly the algorithm. No step loses a fiber when it fails.
                    Memory.awaitSome();
                }
            }
        } catch (Throwable failure) {
            // Once the carriers are abandoned, the fibers in the algorithm's queue run and end on the fallback pool.
            if (!carriers.isAbandoned()) {
                carriers.fail(failure);
            }
            return true;
        } finally {
            setLooping(false);
        }
    }

    /** The loop itself, which a model check runs too. */
    boolean runTurns() {
        while (!carriers.isAbandoned()) {
            carrier.collect();
            boolean hadHeld = held != null;
            if (!hadHeld && carriers.overtakings != null && pacer.pauseBeforePick(requireNonNull(carrier.ranking))) {
                carrier.collect();
            }
            ScheduledContext next = choose();
            if (next == null && !hadHeld && carrier.isOvertaking()) {
                if (carrier.giveBack()) {
                    return false;
                }
            } else if (next == null && !hadHeld) {
                noteInterrupt();
                // The interrupt that was just cleared may have been the order to stop.
                if (carriers.isAbandoned() || carrier.retire()) {
                    return true;
                }
                pacer.idled();
                next = carrier.awaitWork();
            }
            if (next instanceof VirtualThreadContext fiber) {
                if (!runTurn(fiber)) {
                    afterDisplacedTurn(fiber);
                    return false;
                }
            } else if (next != null) {
                return true;
            }
        }
        return true;
    }

    /**
     * Picks the next context, and returns the one that has just run, if it is still runnable, to the algorithm. One
     * that yielded goes back only after the pick: otherwise a yield loop would lock out the lower priority that it
     * waits for.
     */
    private @Nullable ScheduledContext choose() {
        ScheduledContext previous = held;
        if (previous == null) {
            return carrier.pick();
        }
        if (!requeueFirst) {
            ScheduledContext next = carrier.pick();
            held = null;
            carrier.awaken(previous);
            return next;
        }
        requeueFirst = false;
        held = null;
        carrier.awaken(previous);
        VirtualThreadContext child = dispatched;
        if (child == null) {
            return carrier.pick();
        }
        dispatched = null;
        child.home = carrier;
        child.setState(ScheduledContext.RUNNING);
        return child;
    }

    /** Runs a fiber until it blocks, yields or ends. Returns false if the carrier was taken away meanwhile. */
    private boolean runTurn(VirtualThreadContext fiber) {
        boolean isFirst = !fiber.hasThread();
        if (!prepare(fiber)) {
            return true;
        }
        if (fiber.stopwatch != null) {
            fiber.stopwatch.picked(carriers.supervisor);
        }
        long begun = carrier.beginTurn();
        turn = begun;
        if (fiber.usesCheckpoints) {
            timeSlice.start();
        }
        Route route = RuntimeContext.partyOf(fiber).route();
        long began = route == null ? 0 : age.isTimed() ? age.began() : System.nanoTime();
        try {
            fiber.resume();
        } catch (OutOfMemoryError full) {
            // It struck the JDK's own work after the switch. The turn has ended all the same.
        }
        running = null;
        if (route != null) {
            route.turnEnded(System.nanoTime() - began);
        }
        if (fiber.stopwatch != null) {
            fiber.stopwatch.turnEnded();
        }
        if (!carrier.endTurn(begun) && !endResumedTurn(begun)) {
            return false;
        }
        held = canRunAgain(fiber) ? fiber : null;
        if (carriers.overtakings != null) {
            pacer.afterTurn(isFirst, fiber.state() == ScheduledContext.ENDED);
        }
        return true;
    }

    /** Gives a fiber that has been picked for the first time its thread. Returns false if it is not to run. */
    private boolean prepare(VirtualThreadContext fiber) {
        if (!fiber.hasThread() && fiber.future.outcome.isDropped()) {
            fiber.discard();
            return false;
        }
        if (host != null) {
            noteInterrupt();
        }
        CarrierLoop previous = fiber.loop;
        if (previous != this) {
            if (previous != null && previous.carrier != carrier) {
                carrier.migrations++;
            }
            fiber.loop = this;
        }
        running = fiber;
        resubmitted = false;
        try {
            age.stop();
            carrier.beforeTurn(fiber, this);
            if (!fiber.hasThread()) {
                fiber.startThread();
            }
            return true;
        } catch (OutOfMemoryError full) {
            running = null;
            held = fiber;
            throw full;
        }
    }

    /** Finds out how a turn ended. Returns true if the fiber is still runnable, and the caller still owns it. */
    private boolean canRunAgain(VirtualThreadContext fiber) {
        if (!resubmitted) {
            if (fiber.state() == ScheduledContext.ENDED
                    || fiber.moveState(ScheduledContext.RUNNING, ScheduledContext.BLOCKED)
                    || fiber.state() != ScheduledContext.WOKEN) {
                return false;
            }
            requeueFirst = true;
        }
        if (fiber.stopwatch != null) {
            fiber.stopwatch.yielded(carriers.supervisor);
        }
        return true;
    }

    private void afterDisplacedTurn(VirtualThreadContext fiber) {
        if (canRunAgain(fiber)) {
            if (dispatched != null) {
                dispatched.post();
            }
            fiber.setState(ScheduledContext.INBOX);
            fiber.post();
        }
        carriers.spares.displaced.decrementAndGet();
        // The fiber may have set a timer that the carrier's new loop has not seen.
        carrier.wakeUp();
    }

    /** Ends a turn that has been taken over. Returns true if the carrier has come back to it since. */
    private boolean endResumedTurn(long begun) {
        long tried = begun;
        while (true) {
            long latest = resumedAs.get();
            if (latest > tried) {
                while (carrier.turn() < latest) {
                    Parker.tryYield(); // The spare is about to begin that turn.
                }
                if (carrier.endTurn(latest)) {
                    return true;
                }
                tried = latest;
            } else if (resumedAs.compareAndSet(latest, LEFT)) {
                return false;
            }
        }
    }

    /** Offers the carrier back to this loop's overtaken turn, under a new number. Returns false if the loop has left. */
    boolean resumeAs(long number) {
        long latest = resumedAs.get();
        return latest != LEFT && resumedAs.compareAndSet(latest, number);
    }

    /** Returns a count of this loop's own turns that is odd during one. Another thread may get a slightly old one. */
    long progress() {
        return running != null && turn % 2 == 1 ? turn : turn + turn % 2;
    }

    /**
     * Lets in those who found the present turn too young to overtake. Only the supervisor calls this.
     *
     * @param lowestLasting the lowest rank on any carrier if each has had the same turn for a tick, and otherwise none
     */
    void followAge(long lowestLasting) {
        VirtualThreadContext fiber = running;
        if (fiber == null || !age.isTimed() || !age.update(progress())) {
            return;
        }
        Route route = RuntimeContext.partyOf(fiber).route();
        long rank = carrier.loop == this ? carrier.runningRank() : Ranking.NONE;
        // A few long requests may meet on one carrier by chance. While another is free, their route's short ones stay
        // quick.
        if (route != null && age.crowdsItsCarrier() && rank != Ranking.NONE && rank <= lowestLasting) {
            route.crowdsTheCarriers();
        }
        if (rank != Ranking.NONE && !(carriers.sharesWork && carriers.idle.any()) && age.isNewRank(rank)) {
            requireNonNull(carriers.overtakings).challenge(carrier.highestRankOfTurn, carrier);
        }
    }

    /** Asks for the carrier to be handed off from a turn. The stall is reported if that happens. */
    void markBlocked(long ofTurn, Stall stall) {
        blocked = new Blocked(ofTurn, stall);
        carrier.takeover.summon();
    }

    boolean isBlocked() {
        Blocked found = blocked;
        return found != null && found.turn == progress();
    }

    /** Says that the carrier will not come back to the present turn. */
    void handedOff() {
        handedOffTurn = turn;
        carriers.spares.handedOff();
        Blocked found = blocked;
        if (found != null && found.turn == turn) {
            carriers.stalls.report(found.stall);
        }
    }

    boolean isHandedOff(long ofTurn) {
        return handedOffTurn == ofTurn;
    }

    /** Returns true unless this is what has last been reported. Only the supervisor calls this. */
    boolean mayReport(long ofTurn, Stall.Kind kind) {
        boolean isNew = reportedTurn != ofTurn || reportedKind != kind;
        reportedTurn = ofTurn;
        reportedKind = kind;
        return isNew;
    }

    /** Clears the thread's interrupt, which would end every wait and be lost in the next turn, and keeps a host's. */
    private void noteInterrupt() {
        if (Thread.interrupted() && host != null && !carriers.isAbandoned()) {
            hostInterrupted = true;
            host.wake(WakeCause.OTHER);
        }
    }

    void interruptLoop() {
        loopLock.lock();
        try {
            if (looping) {
                interruptedToStop = true;
                thread.interrupt();
            }
        } finally {
            loopLock.unlock();
        }
    }

    private void setLooping(boolean value) {
        loopLock.lock();
        try {
            looping = value;
            if (interruptedToStop) {
                interruptedToStop = false;
                Thread.interrupted();
            }
        } finally {
            loopLock.unlock();
        }
    }
}
