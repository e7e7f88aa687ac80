package io.fiberboot.sample.deadline;

import static java.util.Comparator.comparing;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.fiberboot.fiber.AlgorithmWithProperties;
import io.fiberboot.fiber.FiberContext;
import io.fiberboot.fiber.Ranking;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** Runs the fiber whose deadline is nearest, and among equals the one that came first. */
public final class EarliestDeadline extends AlgorithmWithProperties<Deadline> implements Ranking {
    /** Holds a copy of the deadline, which any thread may change while the fiber is queued. */
    private record Place(Instant due, long arrival, FiberContext fiber) {}

    private final TreeSet<Place> ready = new TreeSet<>(comparing(Place::due).thenComparingLong(Place::arrival));
    private final Map<FiberContext, Place> places = new HashMap<>();
    private long arrivals;

    @Override
    protected Deadline newProperties(FiberContext fiber) {
        return new Deadline(fiber);
    }

    @Override
    protected void awakened(FiberContext fiber, Deadline deadline) {
        Place place = new Place(deadline.getDue(), arrivals++, fiber);
        ready.add(place);
        places.put(fiber, place);
    }

    @Override
    public @Nullable FiberContext pickNext() {
        if (ready.isEmpty()) {
            return null;
        }
        FiberContext next = ready.first().fiber();
        remove(next);
        return next;
    }

    @Override
    public boolean hasReadyFibers() {
        return !ready.isEmpty();
    }

    @Override
    protected void propertyChange(FiberContext fiber, Deadline deadline) {
        if (remove(fiber)) {
            awakened(fiber, deadline);
        }
    }

    @Override
    public boolean remove(FiberContext fiber) {
        Place place = places.remove(fiber);
        return place != null && ready.remove(place);
    }

    /** With this and the next method, a nearer deadline overtakes a fiber that is computing. */
    @Override
    public long rank(FiberContext fiber) {
        return rankOf(((Deadline) fiber.properties()).getDue());
    }

    @Override
    public long highestReadyRank() {
        return ready.isEmpty() ? NONE : rankOf(ready.first().due());
    }

    private static long rankOf(Instant due) {
        return Math.max(NONE + 1, MILLISECONDS.convert(due.until(Instant.EPOCH)));
    }
}
