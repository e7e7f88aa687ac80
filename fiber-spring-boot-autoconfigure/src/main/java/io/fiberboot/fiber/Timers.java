package io.fiberboot.fiber;

import static io.fiberboot.fiber.Algorithm.NO_DEADLINE;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Alarms in a binary heap, from which any thread can remove one in logarithmic time. */
final class Timers {
    private final SpinLock lock = new SpinLock();
    private final List<Alarm> heap = new ArrayList<>();
    private volatile long nextDeadline = NO_DEADLINE;

    /** Sets an alarm whose action neither blocks nor throws. */
    Alarm set(long deadline, Runnable action) {
        Alarm alarm = new Alarm(this, deadline, action);
        lock.lock();
        try {
            heap.add(alarm);
            settle(alarm, heap.size() - 1);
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

    long nextDeadline() {
        return nextDeadline;
    }

    /** Runs the actions that are due. With no alarm set, this does not read the clock. */
    void expire() {
        if (nextDeadline != NO_DEADLINE) {
            long now = System.nanoTime();
            for (Alarm due = takeDue(now); due != null; due = takeDue(now)) {
                due.action.run();
            }
        }
    }

    private @Nullable Alarm takeDue(long now) {
        long next = nextDeadline;
        if (next == NO_DEADLINE || next - now > 0) {
            return null;
        }
        lock.lock();
        try {
            if (heap.isEmpty() || heap.getFirst().deadline - now > 0) {
                return null;
            }
            Alarm first = heap.getFirst();
            unlink(first);
            return first;
        } finally {
            lock.unlock();
        }
    }

    private void unlink(Alarm alarm) {
        Alarm last = heap.removeLast();
        if (last != alarm) {
            settle(last, alarm.index);
        } else if (heap.isEmpty()) {
            nextDeadline = NO_DEADLINE;
        }
        alarm.index = -1;
    }

    /** Moves an alarm up or down from a free position to where it belongs. */
    private void settle(Alarm alarm, int free) {
        int index = free;
        while (index > 0 && precedes(alarm, heap.get((index - 1) / 2))) {
            place(heap.get((index - 1) / 2), index);
            index = (index - 1) / 2;
        }
        for (int child = 2 * index + 1; child < heap.size(); child = 2 * index + 1) {
            if (child + 1 < heap.size() && precedes(heap.get(child + 1), heap.get(child))) {
                child++;
            }
            if (!precedes(heap.get(child), alarm)) {
                break;
            }
            place(heap.get(child), index);
            index = child;
        }
        place(alarm, index);
        nextDeadline = heap.getFirst().deadline;
    }

    private void place(Alarm alarm, int index) {
        heap.set(index, alarm);
        alarm.index = index;
    }

    private static boolean precedes(Alarm first, Alarm second) {
        return first.deadline - second.deadline < 0;
    }
}
