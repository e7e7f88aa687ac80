package io.fiberboot.internal.support;

import java.util.Collections;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Future;

/** The threads, fibers among them, that are working on a web request. A client is waiting for whatever they wait for. */
public final class RequestThreads {
    private static final Set<Thread> THREADS = ConcurrentHashMap.newKeySet();

    /** By request, what a handler has left its client waiting for in place of a thread. */
    private static final Map<Object, Future<?>> RETURNED = new ConcurrentHashMap<>();

    private RequestThreads() {}

    /** Adds the calling thread. Returns true if it was not among them, and {@link #leave} is due. */
    public static boolean enter() {
        return THREADS.add(Thread.currentThread());
    }

    public static void leave() {
        THREADS.remove(Thread.currentThread());
    }

    public static Set<Thread> all() {
        return Collections.unmodifiableSet(THREADS);
    }

    /** Says that a request waits for a future with no thread, until {@link #stopWaiting}. */
    public static void waitFor(Object request, Future<?> future) {
        RETURNED.put(request, future);
    }

    public static void stopWaiting(Object request) {
        RETURNED.remove(request);
    }

    public static Map<Object, Future<?>> returned() {
        return Collections.unmodifiableMap(RETURNED);
    }
}
