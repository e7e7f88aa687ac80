package io.fiberboot.internal.gate;

import io.fiberboot.fiber.FiberContext;
import io.fiberboot.internal.concurrent.CallAttributes;
import io.fiberboot.internal.concurrent.Deadlines;
import io.fiberboot.internal.concurrent.FairShares;
import io.fiberboot.internal.concurrent.Party;
import io.fiberboot.internal.task.RuntimeContext;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** One caller's wait at a {@link Gate}, and then its permit. The gate's lock guards the plain fields. */
public class Ticket {
    /** A ticket only moves forward through these. */
    enum State {
        NEW,
        WAITING,
        GRANTED,
        ENDED
    }

    final CallAttributes attributes;
    final Party party;
    volatile State state = State.NEW;
    volatile @Nullable FiberContext context;
    int priority;
    int depth;
    long arrival;
    long grantedAt;
    /** The position among the holders. */
    int index;

    boolean inherits;
    boolean isOfSmallRoute;
    boolean isOfSmallTenant;

    FairShares<?>.@Nullable Account account;
    /** What the account has been charged in advance. */
    double estimate;

    /** The next of those that are to be told of their grant. */
    @Nullable
    Ticket nextGranted;

    private final CountDownLatch decided = new CountDownLatch(1);

    /**
     * Takes the caller's context, or null for a thread that has none.
     *
     * @param byRoute whether routes share the resource, or only tenants
     */
    protected Ticket(@Nullable FiberContext context, boolean byRoute) {
        this.context = context;
        this.attributes = context == null ? CallAttributes.DEFAULT : RuntimeContext.attributesOf(context);
        this.party = byRoute ? attributes.party() : attributes.party().withoutRoute();
    }

    /** Returns the caller's attributes as they were when it came. */
    public final CallAttributes attributes() {
        return attributes;
    }

    public final boolean isWaiting() {
        return state == State.WAITING;
    }

    public final boolean isGranted() {
        return state == State.GRANTED;
    }

    /** Returns who waits with this ticket or works under its permit, if that is known. */
    public final @Nullable FiberContext context() {
        return context;
    }

    /** Returns the priority with which it waits, or was granted. */
    public final int priority() {
        return priority;
    }

    /** Returns how many permits stay held until this ticket is granted, by its caller or by those who wait for that. */
    public final int depth() {
        return depth;
    }

    /** Returns when it was granted. */
    public final long grantedAt() {
        return grantedAt;
    }

    /** Returns the priority that it would wait with now. */
    public final int presentPriority() {
        FiberContext caller = context;
        if (caller == null) {
            return 0;
        }
        // What a holder inherits comes from the waiters. If it counted here, it would outlast the waiter that lent it.
        return depth > 0
                ? caller.properties().getPriority()
                : caller.properties().getEffectivePriority();
    }

    /**
     * Blocks until a ticket that had to wait is granted or refused. Returns false if the deadline comes first. A fiber
     * that a latch wakes gets the lock boost, as it should: it holds what others wait for.
     */
    public final boolean await(long deadline) throws InterruptedException {
        if (deadline != Deadlines.NONE) {
            return decided.await(deadline - System.nanoTime(), TimeUnit.NANOSECONDS);
        }
        decided.await();
        return true;
    }

    /** Hears, with no lock held, of a grant that has come after a wait. */
    protected void granted() {
        wake();
    }

    final void wake() {
        decided.countDown();
    }
}
