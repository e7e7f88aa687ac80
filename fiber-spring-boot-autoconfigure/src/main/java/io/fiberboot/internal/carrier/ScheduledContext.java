package io.fiberboot.internal.carrier;

import io.fiberboot.fiber.Algorithm;
import io.fiberboot.fiber.FiberState;
import io.fiberboot.internal.concurrent.Alarm;
import io.fiberboot.internal.concurrent.CallAttributes;
import io.fiberboot.internal.concurrent.Deadlines;
import io.fiberboot.internal.concurrent.Handles;
import io.fiberboot.internal.platform.WakeCause;
import io.fiberboot.internal.task.RuntimeContext;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.Locale;
import java.util.concurrent.atomic.AtomicIntegerFieldUpdater;

/**
 * A context that takes turns on a manager's carriers, and the state that says who holds it.
 *
 * <pre>
 * ADMITTING -> INBOX -> READY -> RUNNING -> ENDED
 *                ^        ^--------| \
 *                |        '----- WOKEN  (woken before the carrier saw it block)
 *                '------ BLOCKED <-'
 * </pre>
 *
 * Whoever moves the context out of ADMITTING, BLOCKED or READY then owns it, and where two may try, a compare-and-set
 * decides. That is why a second submission, such as the one that {@code Thread.getStackTrace} causes, cannot queue it
 * twice.
 */
abstract class ScheduledContext extends RuntimeContext {
    static final int ADMITTING = 0;
    static final int INBOX = 1;
    static final int READY = 2;
    static final int RUNNING = 3;
    static final int WOKEN = 4;
    static final int BLOCKED = 5;
    static final int ENDED = 6;

    /** No VarHandle, for the same reason as in {@code CompletionState}. */
    private static final AtomicIntegerFieldUpdater<ScheduledContext> STATE =
            AtomicIntegerFieldUpdater.newUpdater(ScheduledContext.class, "state");

    private static final VarHandle NOTICES = Handles.find(MethodHandles.lookup(), "notices", byte.class);

    /** Each change gets a notice, up to this many, so that fibers are requeued in the order of their changes. */
    private static final byte MOST_NOTICES = 16;

    final boolean pinned;

    /** The carrier that the context is attached to, or last was. Written by the context's present owner. */
    Carrier home;

    boolean detached;
    byte wakeCause;

    /** Set just before the wake-up that it is about. Losing it to another waker only costs the boost. */
    private boolean granted;

    private volatile int state;
    private volatile byte notices;

    ScheduledContext(Carrier home, boolean pinned, CallAttributes attributes) {
        super(attributes);
        this.home = home;
        this.pinned = pinned;
    }

    final CarrierGroup carriers() {
        return home.carriers;
    }

    final int state() {
        return state;
    }

    final void setState(int next) {
        state = next;
    }

    final boolean moveState(int expected, int next) {
        return STATE.compareAndSet(this, expected, next);
    }

    /** Sends a blocked context to a carrier. It neither blocks nor throws, and any thread may call it. */
    final void wake(byte seen) {
        byte cause = granted ? WakeCause.LOCK : seen;
        granted = false;
        while (true) {
            int present = state;
            if (present == BLOCKED) {
                if (moveState(BLOCKED, INBOX)) {
                    wakeCause = cause;
                    post();
                    return;
                }
            } else if (present == RUNNING) {
                wakeCause = cause;
                if (moveState(RUNNING, WOKEN)) {
                    return;
                }
            } else {
                return;
            }
        }
    }

    /** Puts this context, whose state is INBOX, in the inbox of whoever may take it. */
    void post() {
        carriers().post(this);
    }

    @Override
    protected void propertiesChanged() {
        super.propertiesChanged();
        // The setter stored its value before this read, and a carrier stores READY before awakened reads the value.
        // So a context in any other state will be queued by its new value.
        if (state == READY) {
            postNotice(false);
        }
    }

    final void postNotice(boolean cancelled) {
        if (cancelled || countNotice()) {
            carriers()
                    .deliver(
                            new Notice(this, cancelled),
                            this,
                            detached ? carriers().soleTaker(home) : home);
        }
    }

    private boolean countNotice() {
        byte pending;
        do {
            pending = notices;
        } while (pending < MOST_NOTICES && !NOTICES.compareAndSet(this, pending, (byte) (pending + 1)));
        return pending < MOST_NOTICES;
    }

    final void noticeReceived() {
        NOTICES.getAndAdd(this, (byte) -1);
    }

    /** Parks a virtual thread, or runs the carrier's loop, with no deadline. */
    abstract void block(Object blocker);

    /** Tells whether a carrier still looks after this context, or it has become a thread like any other. */
    final boolean isScheduled() {
        return state != ENDED && !carriers().isAbandoned();
    }

    @Override
    public final void park(Object blocker, long deadline) {
        if (!isScheduled() || (deadline != Algorithm.NO_DEADLINE && mayOvertake())) {
            Deadlines.park(blocker, deadline);
        } else if (deadline == Algorithm.NO_DEADLINE) {
            block(blocker);
        } else {
            Alarm alarm = carriers().timersFor(this).set(deadline, this::unpark);
            try {
                block(alarm);
            } finally {
                alarm.cancel();
            }
        }
    }

    /** The carriers expire their timers between turns. A fiber that need not wait for a turn's end uses the JDK's. */
    private boolean mayOvertake() {
        Overtakings overtakings = carriers().overtakings;
        return overtakings != null && overtakings.mayOutrankATurn(home.rankOf(this));
    }

    @Override
    public final void grant() {
        granted = true;
        setReady();
    }

    @Override
    protected final boolean isQueueable() {
        int present = state;
        return present == READY || present == ADMITTING;
    }

    @Override
    public final boolean wokeFromLock() {
        return wakeCause == WakeCause.LOCK;
    }

    @Override
    public final boolean wokeFromEvent() {
        return wakeCause == WakeCause.EVENT;
    }

    @Override
    public final boolean hasYielded() {
        return wakeCause == WakeCause.YIELD;
    }

    @Override
    public final boolean remoteReadyIsLinked() {
        return state == INBOX;
    }

    @Override
    public final void detach() {
        requireMovable("detached");
        if (detached) {
            throw illegalState("is already detached");
        }
        if (CarrierLoop.activeContext() != home.dispatcher) {
            throw illegalState("can be detached only by the algorithm of its present carrier");
        }
        detached = true;
    }

    final void attachTo(Carrier carrier) {
        requireMovable("attached");
        if (!detached) {
            throw illegalState("is already attached");
        }
        if (carrier != home) {
            if (carrier.carriers != carriers()) {
                throw illegalState("cannot be attached: it belongs to another manager");
            }
            home = carrier;
        }
        detached = false;
    }

    private void requireMovable(String verb) {
        if (pinned) {
            throw illegalState("cannot be " + verb + ": it is pinned");
        }
        if (state != READY) {
            throw illegalState("cannot be " + verb + ": it is " + describeState() + ", not ready");
        }
        if (readyIsLinked()) {
            throw illegalState("cannot be " + verb + ": it is linked to a ready queue");
        }
    }

    final String describeState() {
        return publicState().name().toLowerCase(Locale.ROOT);
    }

    public final FiberState publicState() {
        return switch (state) {
            case ADMITTING -> FiberState.ADMITTING;
            case INBOX -> FiberState.INBOX;
            case READY -> FiberState.READY;
            case RUNNING, WOKEN -> FiberState.RUNNING;
            case BLOCKED -> FiberState.BLOCKED;
            default -> FiberState.ENDED;
        };
    }
}
