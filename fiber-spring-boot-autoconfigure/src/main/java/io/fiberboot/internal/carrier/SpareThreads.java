package io.fiberboot.internal.carrier;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.fiberboot.fiber.SpinLock;
import io.fiberboot.internal.concurrent.Deadlines;
import io.fiberboot.internal.concurrent.Parker;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * A manager's threads beyond one for each carrier, of which there are at most {@code spare-threads}. If a turn ends
 * while a spare holds its carrier, the two threads change roles.
 */
final class SpareThreads {
    private static final Duration LINGER = Duration.ofMillis(500);

    /** How many ticks after the last blocked turn the carriers are still looked at closely. */
    private static final int VIGILANT_TICKS = 5;

    /** The threads that are finishing a turn after their carrier was taken away. */
    final AtomicInteger displaced = new AtomicInteger();

    /** A LongAdder may need memory, and by the time this is counted the carrier has changed hands. */
    private final AtomicLong handOffs = new AtomicLong();

    private final CarrierGroup carriers;
    private final int limit;

    /** Blocked turns leave a few spares, so that urgent fibers can still overtake. */
    private final int limitForBlocked;

    private final SpinLock lock = new SpinLock();

    /** A carrier is here at most once, so adding one allocates nothing. */
    @GuardedBy("lock")
    private final Deque<Carrier> unwatched;

    @GuardedBy("lock")
    private final Deque<Parker> parked;

    @GuardedBy("lock")
    private int threads;

    /** The threads that have been started or woken, and have yet to look for a carrier. */
    @GuardedBy("lock")
    private int coming;

    private final AtomicInteger vigilantTicks = new AtomicInteger();

    SpareThreads(CarrierGroup carriers, boolean overtakes) {
        this.carriers = carriers;
        this.limit = carriers.settings.spareThreads();
        this.limitForBlocked = limit - (overtakes ? Math.min(2 * carriers.settings.threads(), limit / 8) : 0);
        this.parked = new ArrayDeque<>(Math.min(limit, 4096)); // So that parking allocates nothing.
        this.unwatched = new ArrayDeque<>(carriers.settings.threads());
    }

    boolean mayHandOff() {
        return displaced.get() < limitForBlocked;
    }

    /** Tells whether turns have blocked their threads lately, so that the next to do so is handed off at once. */
    boolean expectsBlocking() {
        return vigilantTicks.get() > 0 && mayHandOff();
    }

    void turnBlocked() {
        if (carriers.overtakings != null) {
            vigilantTicks.set(VIGILANT_TICKS);
        }
    }

    void handedOff() {
        handOffs.incrementAndGet();
        turnBlocked();
    }

    long handOffs() {
        return handOffs.get();
    }

    void tick() {
        if (vigilantTicks.get() > 0) {
            vigilantTicks.decrementAndGet(); // Nobody else lowers it.
        }
    }

    /** Has a spare watch the carrier. This neither blocks nor starts a thread. */
    void request(Carrier carrier) {
        Parker spare;
        boolean mayStart;
        lock.lock();
        try {
            unwatched.add(carrier);
            spare = parked.poll();
            coming += spare == null ? 0 : 1;
            mayStart = threads < limit;
        } finally {
            lock.unlock();
        }
        if (spare != null) {
            spare.unpark();
        } else if (mayStart) {
            carriers.supervisor.wake();
        }
    }

    /** Starts a thread for each carrier that none is on its way to. If that fails, the request stays. */
    void startMissing() {
        while (reserveThread()) {
            try {
                carriers.startThread(null);
            } catch (RuntimeException | Error noThread) {
                neverCame();
                throw noThread;
            }
        }
    }

    private boolean reserveThread() {
        lock.lock();
        try {
            boolean missing = unwatched.size() > coming && threads < limit && !carriers.isAbandoned();
            if (missing) {
                threads++;
                coming++;
            }
            return missing;
        } finally {
            lock.unlock();
        }
    }

    private void neverCame() {
        lock.lock();
        try {
            threads--;
            coming--;
        } finally {
            lock.unlock();
        }
    }

    /**
     * Waits for a carrier to watch. Returns null if the calling thread is to end.
     *
     * @param isNew whether this is the first call of a thread that {@link #startMissing} has started
     */
    @Nullable
    Carrier awaitRequest(Parker parker, boolean isNew) {
        boolean expected = isNew;
        boolean lingered = false;
        while (true) {
            lock.lock();
            try {
                if (lingered) {
                    expected = !parked.removeLastOccurrence(parker);
                }
                coming -= expected ? 1 : 0;
                Carrier carrier = unwatched.poll();
                if (carrier != null) {
                    return carrier;
                }
                if (carriers.isAbandoned() || (lingered && !expected)) {
                    threads--;
                    return null;
                }
                expected = false;
                parked.push(parker);
            } finally {
                lock.unlock();
            }
            Thread.interrupted();
            parker.parkUntil(Deadlines.after(LINGER));
            lingered = true;
        }
    }

    /** Lets the parked threads see that the carriers have stopped. */
    void wakeAll() {
        lock.lock();
        try {
            for (Parker spare : parked) {
                spare.unpark();
            }
        } finally {
            lock.unlock();
        }
    }
}
