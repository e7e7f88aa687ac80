package io.fiberboot.fiber;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A manager's unfinished fibers, in several lists so that threads seldom want the same one. */
final class Registry {
    private static final int STRIPES = 16;

    private final Stripe[] stripes = new Stripe[STRIPES];

    Registry() {
        Arrays.setAll(stripes, _ -> new Stripe());
    }

    void add(Task<?> task, @Nullable Worker parent) {
        // An outside thread moves on now and then, away from the carriers that are finishing what it spawned before.
        task.stripe = (byte) ((parent != null ? parent.home.index : task.id() >> 6) & (STRIPES - 1));
        Stripe stripe = stripes[task.stripe];
        stripe.lock.lock();
        Task<?> newest = stripe.newest;
        if (newest != null) {
            task.older = newest;
            newest.newer = task;
        }
        stripe.newest = task;
        stripe.lock.unlock();
    }

    void remove(Task<?> task) {
        Stripe stripe = stripes[task.stripe];
        stripe.lock.lock();
        if (task.older != null) {
            task.older.newer = task.newer;
        }
        if (task.newer != null) {
            task.newer.older = task.older;
        } else {
            stripe.newest = task.older;
        }
        task.older = null;
        task.newer = null;
        stripe.lock.unlock();
    }

    List<Task<?>> snapshot() {
        List<Task<?>> tasks = new ArrayList<>();
        for (Stripe stripe : stripes) {
            stripe.lock.lock();
            try {
                for (Task<?> task = stripe.newest; task != null; task = task.older) {
                    tasks.add(task);
                }
            } finally {
                stripe.lock.unlock();
            }
        }
        return tasks;
    }

    private static final class Stripe {
        final SpinLock lock = new SpinLock();

        @Nullable
        Task<?> newest;
    }
}
