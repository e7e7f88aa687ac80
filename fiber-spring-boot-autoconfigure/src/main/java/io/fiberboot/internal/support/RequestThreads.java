package io.fiberboot.internal.support;

import java.util.Collections;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** The threads, fibers among them, that are working on a web request. A client is waiting for whatever they wait for. */
public final class RequestThreads {
    private static final Set<Thread> THREADS = ConcurrentHashMap.newKeySet();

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
}
