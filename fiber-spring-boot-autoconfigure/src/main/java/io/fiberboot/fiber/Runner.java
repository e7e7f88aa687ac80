package io.fiberboot.fiber;

import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * A platform thread's turn at a carrier's loop. If the watchdog takes the carrier away during a slice, the runner
 * finishes that slice, touches only inboxes and leaves.
 */
final class Runner {
    private static final Set<Runner> ALL = ConcurrentHashMap.newKeySet();
    private static final ThreadLocal<@Nullable HostContext> HOST = new ThreadLocal<>();

    final Carrier carrier;
    final Thread thread;
    final TimeSlice timeSlice;
    final OsThread osThread = new OsThread();

    // The present slice. Its fiber is mounted on this thread, and so shares these fields without synchronisation.
    @Nullable
    Worker worker;

    long slice;
    boolean resubmitted;
    boolean requeueFirst;

    @Nullable
    Worker dispatched;

    private final Crew crew;
    private final SpinLock loopLock = new SpinLock();
    private boolean looping;
    private boolean interruptedToStop;
    private @Nullable HostContext host;
    private boolean hostInterrupted;

    Runner(Carrier carrier, Thread thread) {
        this.carrier = carrier;
        this.crew = carrier.crew;
        this.thread = thread;
        this.timeSlice = new TimeSlice(crew);
    }

    /** Returns the context of a calling thread that is no fiber. */
    static FiberContext activeContext() {
        if (Thread.currentThread() instanceof CarrierThread thread) {
            return thread.runner.carrier.dispatcher;
        }
        HostContext host = currentHost();
        if (host == null) {
            return ThreadContext.current();
        }
        return host.runner.looping ? host.home.dispatcher : host;
    }

    /** Returns the calling thread's context if it has made itself a carrier. */
    static @Nullable HostContext currentHost() {
        HostContext host = HOST.get();
        if (host != null && !host.runner.looping && host.crew().manager.isTerminated()) {
            HOST.remove();
            return null;
        }
        return host;
    }

    static void becomeHost(HostContext host) {
        HOST.set(host);
        host.runner.enter();
    }

    /** Finds a fiber that has replaced its thread's exception handler, by which it would otherwise be known. */
    static @Nullable Worker workerRunning(Thread thread) {
        for (Runner runner : ALL) {
            Worker worker = runner.worker;
            if (worker != null && worker.thread() == thread) {
                return worker;
            }
        }
        return null;
    }

    void enter() {
        osThread.identify();
        ALL.add(this);
        carrier.runner = this;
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
            return loop(yielded);
        } catch (Throwable failure) {
            // Once the crew is disbanded, the fibers in the algorithm's queue run and end on the fallback pool.
            if (!crew.isDisbanded()) {
                crew.fail(failure);
            }
            return true;
        } finally {
            setLooping(false);
        }
    }

    private boolean loop(@Nullable Schedulable yielded) {
        Schedulable held = yielded;
        while (!crew.isDisbanded()) {
            carrier.collect();
            Schedulable next = choose(held);
            if (next == null && held == null) {
                noteInterrupt();
                // The interrupt that was just cleared may have been the order to stop.
                if (crew.isDisbanded() || carrier.retire()) {
                    return true;
                }
                next = carrier.awaitWork();
            }
            held = null;
            if (next instanceof Worker fiber) {
                carrier.shareSurplus();
                if (!runSlice(fiber)) {
                    settleDisplaced(fiber);
                    return false;
                }
                held = settle(fiber);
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
        Worker child = dispatched;
        if (child == null) {
            return carrier.pick();
        }
        dispatched = null;
        child.home = carrier;
        child.setState(Schedulable.RUNNING);
        return child;
    }

    /** Runs a fiber until it blocks, yields or ends. Returns false if the carrier was taken away meanwhile. */
    private boolean runSlice(Worker fiber) {
        if (host != null) {
            noteInterrupt();
        }
        Runner previous = fiber.runner;
        if (previous != this) {
            if (previous != null && previous.carrier != carrier) {
                carrier.migrations++;
            }
            fiber.runner = this;
        }
        worker = fiber;
        resubmitted = false;
        if (!fiber.hasThread() && !fiber.task.prepareToRun()) {
            worker = null;
            return true;
        }
        if (fiber.stopwatch != null) {
            fiber.stopwatch.picked(crew.supervisor);
        }
        long begun = carrier.beginSlice();
        slice = begun;
        if (fiber.usesCheckpoints) {
            timeSlice.start();
        }
        fiber.resume();
        worker = null;
        return carrier.endSlice(begun);
    }

    /** Finds out how a slice ended, and returns the fiber if it can run again. */
    private @Nullable Worker settle(Worker fiber) {
        if (!resubmitted) {
            if (fiber.state() == Schedulable.ENDED
                    || fiber.moveState(Schedulable.RUNNING, Schedulable.BLOCKED)
                    || fiber.state() != Schedulable.WOKEN) {
                return null;
            }
            requeueFirst = true;
        }
        if (fiber.stopwatch != null) {
            fiber.stopwatch.yielded(crew.supervisor);
        }
        return fiber;
    }

    private void settleDisplaced(Worker fiber) {
        if (settle(fiber) != null) {
            if (dispatched != null) {
                dispatched.post();
            }
            fiber.setState(Schedulable.INBOX);
            fiber.post();
        }
        // The fiber may have set a timer that the carrier's new runner has not seen.
        carrier.wakeUp();
    }

    /** Clears the thread's interrupt, which would end every wait and be lost in the next slice, and keeps a host's. */
    private void noteInterrupt() {
        if (Thread.interrupted() && host != null && !crew.isDisbanded()) {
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
