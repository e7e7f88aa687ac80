package io.fiberboot.internal.concurrent;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A set whose members come and go quickly, written into small pages. A member leaves by clearing its slot, which takes
 * no lock and touches no other member. Whoever begins a page throws away old ones that are empty.
 *
 * @param <E> the members
 */
public final class LiveSet<E extends LiveSet.Member> {
    /** Remembers its own place in the set. */
    public interface Member {
        void setSlot(@Nullable Member @Nullable [] page, int slot);

        @Nullable
        Member @Nullable [] page();

        int slot();

        /** Tells whether a snapshot should show the member yet. */
        boolean isListed();
    }

    /** Few, because one member that lives long keeps its whole page. */
    public static final int SLOTS = 32;

    private static final int STRIPES = 16;

    /** More than one, so that empty pages go faster than new ones come. */
    private static final int CHECKS_PER_PAGE = 2;

    private final Stripe[] stripes = new Stripe[STRIPES];

    public LiveSet() {
        Arrays.setAll(stripes, _ -> new Stripe());
    }

    /** Adds a member. Threads that give different hints seldom contend. */
    public void add(E member, int hint) {
        stripes[hint & (STRIPES - 1)].add(member);
    }

    public static void remove(Member member) {
        @Nullable Member[] page = member.page();
        if (page != null) {
            page[member.slot()] = null;
            member.setSlot(null, 0);
        }
    }

    /** Returns the members that are listed. One that leaves meanwhile may be among them. */
    @SuppressWarnings("unchecked") // Only add fills a page.
    public List<E> snapshot() {
        List<Member> members = new ArrayList<>();
        for (Page page : pages()) {
            page.copyListedTo(members);
        }
        return (List<E>) members;
    }

    public int pageCount() {
        return pages().size();
    }

    private List<Page> pages() {
        List<Page> pages = new ArrayList<>();
        for (Stripe stripe : stripes) {
            stripe.copyPagesTo(pages);
        }
        return pages;
    }

    /** Throws away the empty pages, for when no member may come that would. */
    public void trim() {
        for (Stripe stripe : stripes) {
            stripe.trim();
        }
    }

    static final class Page {
        private final @Nullable Member[] slots = new Member[SLOTS];
        private Page next = this;

        private void copyListedTo(List<Member> members) {
            for (Member member : slots) {
                if (member != null && member.isListed()) {
                    members.add(member);
                }
            }
        }

        /** Takes the next page out of the ring if it is empty, and returns the page to go on from. */
        private Page checkNext() {
            Page checked = next;
            for (Member member : checked.slots) {
                if (member != null) {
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
        private final BasicSpinLock lock = new BasicSpinLock();

        @GuardedBy("lock")
        private Page open = new Page();

        @GuardedBy("lock")
        private int used;

        void add(Member member) {
            lock.lock();
            try {
                if (used == SLOTS) {
                    beginPage();
                }
                member.setSlot(open.slots, used);
                open.slots[used++] = member;
            } finally {
                lock.unlock();
            }
        }

        @GuardedBy("lock")
        private void beginPage() {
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
