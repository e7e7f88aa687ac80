package io.fiberboot.internal.concurrent;

/** An action that is due at a deadline. */
public final class Alarm {
    public final long deadline;
    final Runnable action;

    /** The position in the heap, or -1. Guarded by the lock of the timers. */
    int index = -1;

    private final Timers timers;

    Alarm(Timers timers, long deadline, Runnable action) {
        this.timers = timers;
        this.deadline = deadline;
        this.action = action;
    }

    public long deadline() {
        return deadline;
    }

    /** Withdraws the action, unless it is already due. */
    public void cancel() {
        timers.remove(this);
    }
}
