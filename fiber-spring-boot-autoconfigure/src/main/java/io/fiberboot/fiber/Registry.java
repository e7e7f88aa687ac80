package io.fiberboot.fiber;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A manager's unfinished fibers, written into small pages. A fiber leaves by clearing its slot, which takes no lock and
 * touches no other fiber. Whoever begins a page throws away old ones that are empty.
 */
final class Registry {
    /** Few, because one fiber that lives long keeps its whole page. */
    static final int SLOTS = 32;

    private static final int STRIPES = 16;

    /** More than one, so that empty pages go faster than new ones come. */
    private static final int CHECKS_PER_PAGE = 2;

    private final Stripe[] stripes = new Stripe[STRIPES];

    Registry() {
        Arrays.setAll(stripes, _ -> new Stripe());
    }

    void add(Task<?> task, @Nullable Worker parent) {
        long spawner =
                parent != null ? parent.home.index : Thread.currentThread().threadId();
        stripes[(int) spawner & (STRIPES - 1)].add(task);
    }

    static void remove(Task<?> task) {
        @Nullable Task<?>[] slots = task.slots;
        if (slots != null) {
            slots[task.slot] = null;
            task.slots = null;
        }
    }

    /** Returns the fibers that have been accepted. One that ends meanwhile may be among them. */
    List<Task<?>> snapshot() {
        List<Task<?>> tasks = new ArrayList<>();
        for (Page page : pages()) {
            page.copyAcceptedTo(tasks);
        }
        return tasks;
    }

    List<Page> pages() {
        List<Page> pages = new ArrayList<>();
        for (Stripe stripe : stripes) {
            stripe.copyPagesTo(pages);
        }
        return pages;
    }

    /** Throws away the empty pages, for when no spawn may come that would. */
    void trim() {
        for (Stripe stripe : stripes) {
            stripe.trim();
        }
    }

    static final class Page {
        private final @Nullable Task<?>[] slots = new Task<?>[SLOTS];
        private Page next = this;

        private void copyAcceptedTo(List<Task<?>> tasks) {
            for (Task<?> task : slots) {
                if (task != null && task.isAccepted()) {
                    tasks.add(task);
                }
            }
        }

        /** Takes the next page out of the ring if it is empty, and returns the page to go on from. */
        private Page checkNext() {
            Page checked = next;
            for (Task<?> task : checked.slots) {
                if (task != null) {
                    return checked;
                }
            }
            next = checked.next;
            checked.next = checked; // Garbage in the old generation would keep all later pages alive.
            return this;
        }
    }

    /** A ring of pages. The open one is being filled, and the one after it was checked longest ago. */
    private static final class Stripe {
        private final SpinLock lock = new SpinLock();
        private Page open = new Page();
        private int used;

        void add(Task<?> task) {
            lock.lock();
            try {
                if (used == SLOTS) {
                    turnPage();
                }
                task.slots = open.slots;
                task.slot = (byte) used;
                open.slots[used++] = task;
            } finally {
                lock.unlock();
            }
        }

        private void turnPage() {
            Page fresh = new Page();
            Page last = open;
            for (int check = 0; check < CHECKS_PER_PAGE; check++) {
                last = last.checkNext();
            }
            fresh.next = last.next;
            last.next = fresh;
            open = fresh;
            used = 0;
        }

        void copyPagesTo(List<Page> pages) {
            lock.lock();
            try {
                Page page = open;
                do {
                    page = page.next;
                    pages.add(page);
                } while (page != open);
            } finally {
                lock.unlock();
            }
        }

        void trim() {
            lock.lock();
            try {
                Page last = open;
                while (last.next != open) {
                    last = last.checkNext();
                }
            } finally {
                lock.unlock();
            }
        }
    }
}
