package io.fiberboot.internal.web;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.fiberboot.fiber.SpinLock;
import io.fiberboot.internal.concurrent.Headroom;
import io.fiberboot.internal.concurrent.Headroom.Member;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Limits the requests in progress, each of which holds a connection and the server's buffers. Background requests may
 * take half of the capacity and others three quarters. Beyond that, a request gets a quarter of its {@link Headroom}, so
 * the lowest priority and the greediest tenant are refused first, and about a seventh stays free for health probes.
 */
final class RequestLimit {
    private final int capacity;
    private final SpinLock lock = new SpinLock();
    private final Headroom headroom = new Headroom(this::members);

    @GuardedBy("lock")
    private final Map<Object, Member> places = new HashMap<>();

    @GuardedBy("lock")
    private long changes;

    RequestLimit(int capacity) {
        this.capacity = capacity;
    }

    /**
     * Gives a request a place, or a new one in return for that which it has. Returns false if it then has none.
     *
     * @param isFinal false if its priority or tenant may yet change, so that it gets a little more room
     */
    boolean tryEnter(Object request, Member member, boolean isFinal) {
        lock.lock();
        try {
            places.remove(request);
            if (!hasRoomFor(member, isFinal)) {
                return false;
            }
            places.put(request, member);
            changes += isFinal ? 1 : 0;
            return true;
        } finally {
            lock.unlock();
        }
    }

    @GuardedBy("lock")
    private boolean hasRoomFor(Member member, boolean isFinal) {
        if (member.priority() == RouteSettings.PROBE.priority()) {
            return places.size() < capacity;
        }

        int limit = member.priority() < 0 ? capacity / 2 : capacity - capacity / 4;
        int excess = places.size() - limit;
        return excess < (isFinal ? 0 : capacity / 16 + 1) || excess < headroom.placesFor(member, limit, changes) / 4;
    }

    @SuppressWarnings("GuardedBy") // Only hasRoomFor asks the headroom.
    private Stream<Member> members() {
        return places.values().stream();
    }

    void leave(Object request) {
        lock.lock();
        try {
            places.remove(request);
        } finally {
            lock.unlock();
        }
    }

    int inProgress() {
        lock.lock();
        try {
            return places.size();
        } finally {
            lock.unlock();
        }
    }

    int capacity() {
        return capacity;
    }
}
