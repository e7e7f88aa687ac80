package io.fiberboot.fiber;

import io.fiberboot.internal.platform.OsThread;
import io.fiberboot.internal.platform.WakeCause;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * A platform thread's turn at a carrier's loop. If the watchdog takes the carrier away during a turn, the loop
 * finishes that turn, touches only inboxes and leaves.
 */
final class CarrierLoop {
    private static final Set<CarrierLoop> ALL = ConcurrentHashMap.newKeySet();
    private static final ThreadLocal<@Nullable HostContext> HOST = new ThreadLocal<>();

    final Carrier carrier;
    final Thread thread;
    final TimeSlice timeSlice;
    final OsThread osThread = new OsThread();

    // The present turn. Its fiber is mounted on this thread, and so shares these fields without synchronisation.
    @Nullable
    VirtualThreadContext running;

    long turn;
    boolean resubmitted;
    boolean requeueFirst;

    @Nullable
    VirtualThreadContext dispatched;

    private final CarrierGroup carriers;
    private final SpinLock loopLock = new SpinLock();
    private boolean looping;
    private boolean interruptedToStop;
    private @Nullable HostContext host;
    private boolean hostInterrupted;

    CarrierLoop(Carrier carrier, Thread thread) {
        this.carrier = carrier;
        this.carriers = carrier.carriers;
        this.thread = thread;
        this.timeSlice = new TimeSlice(carriers);
    }

    /** Returns the context of a calling thread that is no fiber. */
    static FiberContext activeContext() {
        if (Thread.currentThread() instanceof CarrierThread thread) {
            return thread.loop.carrier.dispatcher;
        }
        HostContext host = currentHost();
        if (host == null) {
            return ThreadContext.current();
        }
        return host.loop.looping ? host.home.dispatcher : host;
    }

    /** Returns the calling thread's context if it has made itself a carrier. */
    static @Nullable HostContext currentHost() {
        HostContext host = HOST.get();
        if (host != null && !host.loop.looping && host.carriers().manager.isTerminated()) {
            HOST.remove();
            return null;
        }
        return host;
    }

    static void becomeHost(HostContext host) {
        HOST.set(host);
        host.loop.enter();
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

    void enter() {
        osThread.identify();
        ALL.add(this);
        carrier.loop = this;
    }

    void leave() {
        ALL.remove(this);
    }

    /** Runs the loop on a thread of the manager's own. Returns false if the watchdog took the carrier away. */
    boolean runUntilRetired() {
        carrier.resumeWork();
        return run(null);
    }

    /** Runs the loop for a main context that blocks or yields, until the algorithm picks it again. */
    void runUntilPicked(HostContext main, boolean yielding) {
        host = main;
        carrier.resumeWork();
        run(yielding ? main : null);
        carrier.busyTime.rest();
        if (hostInterrupted) {
            hostInterrupted = false;
            thread.interrupt();
        }
    }

    private boolean run(@Nullable Schedulable yielded) {
        setLooping(true);
        try {
            return runTurns(yielded);
        } catch (Throwable failure) {
            // Once the crew is abandoned, the fibers in the algorithm's queue run and end on the fallback pool.
            if (!carriers.isAbandoned()) {
                carriers.fail(failure);
            }
            return true;
        } finally {
            setLooping(false);
        }
    }

    private boolean runTurns(@Nullable Schedulable yielded) {
        Schedulable held = yielded;
        while (!carriers.isAbandoned()) {
            carrier.collect();
            Schedulable next = choose(held);
            if (next == null && held == null) {
                noteInterrupt();
                // The interrupt that was just cleared may have been the order to stop.
                if (carriers.isAbandoned() || carrier.retire()) {
                    return true;
                }
                next = carrier.awaitWork();
            }
            held = null;
            if (next instanceof VirtualThreadContext fiber) {
                carrier.shareSurplus();
                if (!runTurn(fiber)) {
                    afterDisplacedTurn(fiber);
                    return false;
                }
                held = afterTurn(fiber);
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
    private @Nullable Schedulable choose(@Nullable Schedulable held) {
        if (held == null) {
            return carrier.pick();
        }
        if (!requeueFirst) {
            Schedulable next = carrier.pick();
            carrier.awaken(held);
            return next;
        }
        requeueFirst = false;
        carrier.awaken(held);
        VirtualThreadContext child = dispatched;
        if (child == null) {
            return carrier.pick();
        }
        dispatched = null;
        child.home = carrier;
        child.setState(Schedulable.RUNNING);
        return child;
    }

    /** Runs a fiber until it blocks, yields or ends. Returns false if the carrier was taken away meanwhile. */
    private boolean runTurn(VirtualThreadContext fiber) {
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
        if (!fiber.hasThread()) {
            if (fiber.future.outcome.isDropped()) {
                fiber.future.discard();
                running = null;
                return true;
            }
            fiber.createThread();
        }
        if (fiber.stopwatch != null) {
            fiber.stopwatch.picked(carriers.supervisor);
        }
        long begun = carrier.beginTurn();
        turn = begun;
        if (fiber.usesCheckpoints) {
            timeSlice.start();
        }
        fiber.resume();
        running = null;
        return carrier.endTurn(begun);
    }

    /** Finds out how a turn ended, and returns the fiber if it can run again. */
    private @Nullable VirtualThreadContext afterTurn(VirtualThreadContext fiber) {
        if (!resubmitted) {
            if (fiber.state() == Schedulable.ENDED
                    || fiber.moveState(Schedulable.RUNNING, Schedulable.BLOCKED)
                    || fiber.state() != Schedulable.WOKEN) {
                return null;
            }
            requeueFirst = true;
        }
        if (fiber.stopwatch != null) {
            fiber.stopwatch.yielded(carriers.supervisor);
        }
        return fiber;
    }

    private void afterDisplacedTurn(VirtualThreadContext fiber) {
        if (afterTurn(fiber) != null) {
            if (dispatched != null) {
                dispatched.post();
            }
            fiber.setState(Schedulable.INBOX);
            fiber.post();
        }
        // The fiber may have set a timer that the carrier's new loop has not seen.
        carrier.wakeUp();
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
