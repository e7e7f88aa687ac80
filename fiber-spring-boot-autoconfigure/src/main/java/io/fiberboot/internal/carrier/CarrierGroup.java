package io.fiberboot.internal.carrier;

import static java.util.Objects.requireNonNull;

import io.fiberboot.fiber.Algorithm;
import io.fiberboot.fiber.AlgorithmFactory;
import io.fiberboot.fiber.FiberProperties;
import io.fiberboot.fiber.Ranking;
import io.fiberboot.fiber.ThreadPriority;
import io.fiberboot.internal.concurrent.IdleCarriers;
import io.fiberboot.internal.concurrent.Inbox;
import io.fiberboot.internal.concurrent.Log;
import io.fiberboot.internal.concurrent.Memory;
import io.fiberboot.internal.concurrent.Message;
import io.fiberboot.internal.concurrent.Supervisor;
import io.fiberboot.internal.concurrent.Timers;
import io.fiberboot.internal.platform.FallbackPool;
import io.fiberboot.internal.platform.ManagerThreads;
import io.fiberboot.internal.platform.Preloader;
import io.fiberboot.internal.platform.ThreadLauncher;
import io.fiberboot.internal.task.SpawnedFiber;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;

/** The carriers of one manager: their threads, what they share, and how a message reaches one of them. */
final class CarrierGroup {
    /** Some microseconds of polling, which is less than it costs to put a thread to sleep and wake it. */
    private static final int SPINS_BEFORE_IDLE = 256;

    private static final Set<Algorithm> IN_USE =
            Collections.synchronizedSet(Collections.newSetFromMap(new WeakHashMap<>()));

    final RuntimeManager manager;
    final ManagerSettings settings;
    final boolean sharesWork;
    final boolean keepsWorkNearby;
    final Carrier[] members;
    final IdleCarriers idle;
    final Inbox sharedInbox = new Inbox();
    final Timers sharedTimers = new Timers();
    final Supervisor supervisor;
    final ManagerThreads threads = new ManagerThreads();
    final SpareThreads spares;
    final StallReporter stalls = new StallReporter(this);
    final Set<CarrierLoop> loops = ConcurrentHashMap.newKeySet();
    final LongAdder propertyChanges = new LongAdder();

    /** A model check sets this to zero, as it would take the polling for a hang. */
    int spinsBeforeIdle = SPINS_BEFORE_IDLE;

    /** Null unless the algorithm ranks its fibers and there may be spare threads. */
    final @Nullable Overtakings overtakings;

    /** The context of the thread that lends itself as the only carrier, if one does. */
    final @Nullable HostContext host;

    volatile boolean wakeUpLost;

    private final AtomicInteger placements = new AtomicInteger();
    private final AtomicReference<@Nullable IllegalStateException> failure = new AtomicReference<>();
    private final Runnable sweep = Memory.persistent(this::sweep);
    private final Runnable logFailure = Memory.persistent(this::logFailure);
    private volatile boolean started;
    private volatile boolean abandoned;

    CarrierGroup(RuntimeManager manager, ManagerSettings settings, boolean hosted) {
        AlgorithmFactory factory = settings.algorithm();
        this.manager = manager;
        this.settings = settings;
        List<? extends Algorithm> algorithms = claim(factory, settings.threads());
        sharesWork = factory.sharesWork() && settings.threads() > 1;
        keepsWorkNearby = sharesWork && factory.keepsWorkNearby();
        idle = new IdleCarriers(settings.threads());
        members = new Carrier[settings.threads()];
        Arrays.setAll(members, index -> new Carrier(this, index, algorithms.get(index)));
        boolean overtakes = settings.spareThreads() > 0 && algorithms.stream().allMatch(Ranking.class::isInstance);
        overtakings = overtakes ? new Overtakings(this) : null;
        spares = new SpareThreads(this, overtakes);
        supervisor = new Supervisor("Fiber manager '" + settings.name() + "'", new CarrierSupervision(this, hosted));
        host = hosted ? new HostContext(members[0]) : null;
    }

    private static List<? extends Algorithm> claim(AlgorithmFactory factory, int threads) {
        List<? extends Algorithm> algorithms = factory.create(threads);
        if (algorithms.size() != threads || algorithms.stream().anyMatch(Objects::isNull)) {
            throw new IllegalStateException(factory.getClass().getName() + " must create one algorithm for each of "
                    + threads + " threads, but returned " + algorithms);
        }
        Preloader.load(algorithms.getFirst().getClass());
        Set<Algorithm> distinct = new HashSet<>(algorithms);
        synchronized (IN_USE) {
            if (distinct.size() < threads || !Collections.disjoint(IN_USE, distinct)) {
                throw new IllegalStateException(
                        "This " + algorithms.getFirst().getClass().getName()
                                + " already serves a carrier. Create one instance for each thread of each scheduler.");
            }
            IN_USE.addAll(distinct);
        }
        return algorithms;
    }

    /** Puts the carriers to work, and returns once their threads have their priority. */
    void start() {
        if (host != null) {
            host.initProperties(newProperties(host));
            CarrierLoop.becomeHost(host);
            return;
        }
        for (CarrierThread thread : startThreads()) {
            try {
                thread.prepared.join();
            } catch (CompletionException e) {
                Throwable cause = requireNonNull(e.getCause());
                throw new IllegalStateException(manager + " cannot start. " + cause.getMessage(), cause);
            }
        }
        started = true;
        if (settings.onDemand()) {
            retire();
        }
    }

    boolean isStarted() {
        return started;
    }

    /** Sees that every carrier has a thread, and returns those that had to be started. */
    List<CarrierThread> startThreads() {
        List<CarrierThread> created = new ArrayList<>();
        for (Carrier carrier : members) {
            if (carrier.threadState.demandThread()) {
                try {
                    created.add(startThread(carrier));
                } catch (RuntimeException | Error noThread) {
                    carrier.threadState.startFailed();
                    throw noThread;
                }
            }
        }
        return created;
    }

    /** Starts the thread of a carrier or, given null, a spare. */
    CarrierThread startThread(@Nullable Carrier carrier) {
        CarrierThread thread = new CarrierThread(this, carrier);
        boolean hasPriority = settings.threadPriority() != ThreadPriority.NORMAL;
        if (hasPriority) {
            ThreadLauncher.acquire();
        }
        try {
            threads.start(thread);
        } catch (RuntimeException | Error noThread) {
            if (hasPriority && thread.getState() == Thread.State.NEW) {
                ThreadLauncher.release();
            }
            throw noThread;
        }
        return thread;
    }

    /** Lets each thread go when it next runs out of work. */
    void retire() {
        for (Carrier carrier : members) {
            if (carrier.threadState.requestRetirement()) {
                carrier.wakeUp();
            }
        }
    }

    /** Lets every thread go, after the last fiber. */
    void terminate() {
        abandoned = true;
        supervisor.stop();
        spares.wakeAll();
        for (Carrier carrier : members) {
            carrier.wakeUp();
        }
        if (host != null) {
            host.loop.leave();
        }
    }

    /** Waits for the threads to end, after {@link #terminate}. The algorithms may then serve another manager. */
    void awaitExit() {
        threads.awaitExit();
        for (Carrier carrier : members) {
            IN_USE.remove(carrier.algorithm);
        }
    }

    /** Chooses the carrier of a new fiber: its parent's, or else each in turn. */
    Carrier place(@Nullable VirtualThreadContext parent, boolean pinned) {
        if (parent != null && parent.carriers() == this) {
            return parent.home;
        }
        if (members.length == 1 || (sharesWork && !pinned)) {
            return members[0];
        }
        return members[Math.floorMod(placements.getAndIncrement(), members.length)];
    }

    FiberProperties newProperties(ScheduledContext context) {
        try {
            FiberProperties properties = context.home.algorithm.createProperties(context);
            if (properties == null || properties.context() != context) {
                throw new IllegalStateException("newProperties must return new properties for the given context");
            }
            return properties;
        } catch (StackOverflowError | OutOfMemoryError callersFault) {
            throw callersFault;
        } catch (Throwable thrown) {
            fail(thrown);
            return new FiberProperties(context);
        }
    }

    /** Returns the carrier if only it may take its unpinned fibers, and null if any may. */
    @Nullable
    Carrier soleTaker(Carrier home) {
        return sharesWork ? null : home;
    }

    Timers timersFor(ScheduledContext context) {
        return sharesWork && !context.pinned ? sharedTimers : context.home.timers;
    }

    /** Sends a context that has become ready to whoever may take it. */
    void post(ScheduledContext context) {
        VirtualThreadContext waker = keepsWorkNearby && !context.pinned ? VirtualThreadContext.current() : null;
        if (waker != null && waker.carriers() == this) {
            waker.home.nearbyInbox.push(context);
            wakeAnyFor(context);
        } else {
            deliver(context, context, context.pinned ? context.home : soleTaker(context.home));
        }
    }

    /** Tells whether there is a message that any carrier may take. */
    boolean hasSharedMail() {
        if (keepsWorkNearby) {
            for (Carrier carrier : members) {
                if (!carrier.nearbyInbox.isEmpty()) {
                    return true;
                }
            }
        }
        return !sharedInbox.isEmpty();
    }

    /** Sends a message about a ready context to one carrier or, given null, to whichever comes first. */
    void deliver(Message message, ScheduledContext subject, @Nullable Carrier target) {
        (target == null ? sharedInbox : target.inbox).push(message);
        wakeFor(subject, target);
    }

    /** Sees that a context in an inbox is looked at, by an idle carrier or by overtaking a turn that it outranks. */
    void wakeFor(ScheduledContext subject, @Nullable Carrier target) {
        if (target == null) {
            wakeAnyFor(subject);
        } else if (idle.claim(target.index)) {
            target.wakeUp();
        } else if (overtakings != null) {
            overtakings.challenge(target.rankOf(subject), target);
        }
    }

    private void wakeAnyFor(ScheduledContext subject) {
        if (!wakeAny() && overtakings != null) {
            overtakings.challengeAny(members[0].rankOf(subject), null);
        }
    }

    /** Returns false if no carrier is idle. */
    boolean wakeAny() {
        int claimed = idle.claimAny();
        if (claimed >= 0) {
            members[claimed].wakeUp();
        }
        return claimed >= 0;
    }

    /** Has the supervisor repeat a wake-up that failed. Callers try this at several depths of a stack that has run out. */
    void repeatLostWakeUp() {
        try {
            if (wakeUpLost) {
                supervisor.wakeIfDormant();
            }
        } catch (StackOverflowError stillTooDeep) {
            // The caller's caller tries again, and failing that the next wake-up.
        }
    }

    /** Runs an action that may block or call other people's code, on a thread that is no carrier. */
    void runCallback(Runnable action) {
        FallbackPool.runCallback(settings.classLoader(), action);
    }

    /** Tells whether the carriers have stopped for good, so that fibers continue on the fallback pool. */
    boolean isAbandoned() {
        return abandoned;
    }

    @Nullable
    IllegalStateException failure() {
        return failure.get();
    }

    /** Gives up on the algorithm. Carrier code calls this, so the rest happens on the fallback pool. */
    void fail(Throwable cause) {
        stop(cause, true);
    }

    void failToStart(Throwable cause) {
        stop(cause, false);
    }

    /** Waits for memory if need be, as the fibers would otherwise never get an outcome. */
    private void stop(Throwable cause, boolean byAlgorithm) {
        while (failure.get() == null) {
            try {
                String what = byAlgorithm
                        ? " has stopped, because its algorithm "
                                + members[0].algorithm.getClass().getName() + " failed: "
                        : " could not start a thread: ";
                stopWith(new IllegalStateException(manager + what + cause, cause));
            } catch (OutOfMemoryError full) {
                Memory.awaitSome();
            }
        }
    }

    private void stopWith(IllegalStateException reason) {
        if (failure.compareAndSet(null, reason)) {
            abandoned = true;
            runCallback(sweep);
            runCallback(logFailure);
        }
    }

    private void logFailure() {
        IllegalStateException reason = requireNonNull(failure.get());
        Log.error(requireNonNull(reason.getMessage()), reason);
    }

    private void sweep() {
        manager.submissions.abortAll(requireNonNull(failure.get()));
        abandon();
    }

    /** Stops the carriers, and moves the fibers that have started to the fallback pool. */
    void abandon() {
        // From here on a wake-up goes to the fallback pool. One that came earlier left its thread runnable, wherever
        // the context is queued, and the sweep below runs it.
        abandoned = true;
        for (Carrier carrier : members) {
            carrier.interruptWait();
        }
        spares.wakeAll();
        for (SpawnedFiber<?> fiber : manager.submissions.snapshot()) {
            VirtualThreadContext.of(fiber).resumeOnFallbackPool();
        }
        if (host != null) {
            host.unpark();
        }
    }
}
