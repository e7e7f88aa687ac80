package io.fiberboot.internal.web;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.fiberboot.fiber.SpinLock;
import io.fiberboot.internal.concurrent.CallAttributes;
import io.fiberboot.internal.concurrent.ExtraPlaces;
import io.fiberboot.internal.concurrent.ExtraPlaces.Member;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Limits the requests in progress, each of which holds a connection and the server's buffers. Anybody may fill three
 * quarters of the capacity. The rest goes by {@link ExtraPlaces}, as in a group's queue, so the lowest priority and the
 * tenant or route that has most are refused first.
 *
 * <p>Before it is classified, a quiet tenant's request looks like a loud one's. So it needs no place within the capacity
 * yet, but only one of those that the heap has room for besides.
 */
public final class RequestLimit {
    private final int capacity;
    private final int mostThatFit;
    private final int connections;
    private final SpinLock lock = new SpinLock();

    @GuardedBy("lock")
    private final Places classified = new Places();

    @GuardedBy("lock")
    private final Places unclassified = new Places();

    private record Place(Member member, RouteUsage route) {}

    /**
     * Takes the limit of classified requests, how many of any kind the heap and the server have room for, and the number
     * of connections beyond which clients wait.
     */
    public RequestLimit(int capacity, int mostThatFit, int connections) {
        this.connections = connections;
        this.capacity = capacity;
        this.mostThatFit = Math.max(capacity, mostThatFit);
    }

    /** Returns another with the same limits. */
    public RequestLimit emptyCopy() {
        return new RequestLimit(capacity, mostThatFit, connections);
    }

    /**
     * Gives a request a place, or a new one in return for that which it has. Returns false if it then has none.
     *
     * @param isFinal false if its route, priority or tenant may yet change
     */
    boolean tryEnter(Object request, RouteUsage route, CallAttributes attributes, boolean isFinal) {
        Place place = new Place(new Member(attributes.priority(), attributes.party()), route);
        lock.lock();
        try {
            remove(request);
            Places places = isFinal || isProbe(place) ? classified : unclassified;
            int limit = isFinal ? capacity : mostThatFit - classified.size();
            if (!isProbe(place) && (size() >= mostThatFit || !places.hasRoomFor(place.member, limit))) {
                return false;
            }
            places.add(request, place);
            return true;
        } finally {
            lock.unlock();
        }
    }

    /** {@link Probes} lets only a few have that priority at once. */
    private static boolean isProbe(Place place) {
        return place.member.priority() == RouteSettings.PROBE.priority();
    }

    void leave(Object request) {
        lock.lock();
        try {
            remove(request);
        } finally {
            lock.unlock();
        }
    }

    @GuardedBy("lock")
    private void remove(Object request) {
        if (classified.remove(request) == null) {
            var _ = unclassified.remove(request);
        }
    }

    @GuardedBy("lock")
    private int size() {
        return classified.size() + unclassified.size();
    }

    /** Counts the requests that are waiting or being handled. */
    public int inProgress() {
        lock.lock();
        try {
            return size();
        } finally {
            lock.unlock();
        }
    }

    /** Returns how many more requests the heap and the server have room for. */
    int roomLeft() {
        return Math.min(mostThatFit, connections) - inProgress();
    }

    public int capacity() {
        return capacity;
    }

    private static final class Places {
        private final Map<Object, Place> byRequest = new HashMap<>();
        private final ExtraPlaces extraPlaces =
                new ExtraPlaces(() -> byRequest.values().stream().map(Place::member));
        private long arrivals;

        /** All the extra places could double the number, and half of them add at most the quarter that is left. */
        boolean hasRoomFor(Member newcomer, int limit) {
            int forAnybody = limit - limit / 4;
            int excess = size() - forAnybody;
            return excess < 0 || (size() < limit && 2 * excess < extraPlaces.placesFor(newcomer, forAnybody, arrivals));
        }

        void add(Object request, Place place) {
            byRequest.put(request, place);
            place.route.inProgress.incrementAndGet();
            arrivals++;
        }

        @Nullable
        Place remove(Object request) {
            Place place = byRequest.remove(request);
            if (place != null) {
                place.route.inProgress.decrementAndGet();
            }
            return place;
        }

        int size() {
            return byRequest.size();
        }
    }
}
