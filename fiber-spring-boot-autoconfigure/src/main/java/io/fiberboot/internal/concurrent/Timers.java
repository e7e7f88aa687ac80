package io.fiberboot.internal.concurrent;

import org.jspecify.annotations.Nullable;

/** Alarms in order of their deadlines, from which any thread can remove one in logarithmic time. */
public final class Timers {
    private final BasicSpinLock lock = new BasicSpinLock();

    private final IndexedHeap<Alarm> heap = new IndexedHeap<>() {
        @Override
        protected boolean precedes(Alarm first, Alarm second) {
            return first.deadline - second.deadline < 0;
        }

        @Override
        protected int indexOf(Alarm alarm) {
            return alarm.index;
        }

        @Override
        protected void setIndex(Alarm alarm, int index) {
            alarm.index = index;
        }
    };

    private volatile long nextDeadline = Deadlines.NONE;

    /** Sets an alarm whose action neither blocks nor throws. */
    public Alarm set(long deadline, Runnable action) {
        Alarm alarm = new Alarm(this, deadline, action);
        lock.lock();
        try {
            heap.add(alarm);
            publishNextDeadline();
        } finally {
            lock.unlock();
        }
        return alarm;
    }

    void remove(Alarm alarm) {
        lock.lock();
        try {
            if (alarm.index >= 0) {
                unlink(alarm);
            }
        } finally {
            lock.unlock();
        }
    }

    public long nextDeadline() {
        return nextDeadline;
    }

    /** Runs the actions that are due. With no alarm set, this does not read the clock. */
    public void expire() {
        if (nextDeadline != Deadlines.NONE) {
            long now = System.nanoTime();
            for (Alarm due = takeDue(now); due != null; due = takeDue(now)) {
                due.action.run();
            }
        }
    }

    private @Nullable Alarm takeDue(long now) {
        long next = nextDeadline;
        if (next == Deadlines.NONE || next - now > 0) {
            return null;
        }
        lock.lock();
        try {
            Alarm first = heap.peek();
            if (first == null || first.deadline - now > 0) {
                return null;
            }
            unlink(first);
            return first;
        } finally {
            lock.unlock();
        }
    }

    private void unlink(Alarm alarm) {
        heap.remove(alarm);
        alarm.index = -1;
        publishNextDeadline();
    }

    private void publishNextDeadline() {
        Alarm first = heap.peek();
        nextDeadline = first == null ? Deadlines.NONE : first.deadline;
    }
}
