package io.fiberboot.internal.web;

import io.fiberboot.internal.concurrent.Log;
import io.fiberboot.internal.concurrent.Route;
import io.fiberboot.internal.platform.FallbackPool;
import java.util.HashMap;
import java.util.Iterator;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Checks a server's requests in rounds, on a virtual thread that exists while there are any. A request that is parked
 * cannot check itself, and under newest first its turn may never come. One that ends within a round costs next to nothing.
 */
final class Watcher {
    private static final long ROUND_NANOS = Watch.LONG_WAIT_NANOS;

    /** Whether it counts that the client of a waiting request has left. */
    final boolean dropsAbandoned;

    private final @Nullable ClassLoader classLoader = Thread.currentThread().getContextClassLoader();
    private final Set<Watch> watches = ConcurrentHashMap.newKeySet();
    private final AtomicBoolean isOnDuty = new AtomicBoolean();

    // Only the thread that is on duty changes these.
    private final Backlogs backlogs = new Backlogs();
    /** The requests that have been seen waiting, each with its latest state, until they have been seen to be over. */
    private final Map<Watch, Watch.State> haveWaited = new HashMap<>();

    Watcher(boolean dropsAbandoned) {
        this.dropsAbandoned = dropsAbandoned;
    }

    void add(Watch watch) {
        watches.add(watch);
        if (!isOnDuty.get() && isOnDuty.compareAndSet(false, true)) {
            runApart(this::run);
        }
    }

    void remove(Watch watch) {
        watches.remove(watch);
    }

    /** Tells whether any of a route's requests has been waiting long. */
    boolean isBackedUp(@Nullable Route route) {
        return backlogs.has(route);
    }

    void runApart(Runnable action) {
        FallbackPool.runCallback(classLoader, action);
    }

    private void run() {
        // The flag is cleared before the last look, as a request is added before it reads the flag.
        do {
            do {
                long began = System.nanoTime();
                LockSupport.parkNanos(this, ROUND_NANOS);
                Log.guard("Checking the requests in progress", () -> checkAll(began));
            } while (!watches.isEmpty() || !haveWaited.isEmpty());
            isOnDuty.set(false);
        } while (!watches.isEmpty() && isOnDuty.compareAndSet(false, true));
    }

    private void checkAll(long roundBegan) {
        long now = System.nanoTime();
        for (Iterator<Map.Entry<Watch, Watch.State>> all = haveWaited.entrySet().iterator(); all.hasNext(); ) {
            Map.Entry<Watch, Watch.State> entry = all.next();
            Watch.State state = check(entry.getKey(), now);
            backlogs.note(state, entry.setValue(state), now - entry.getKey().arrivedAt);
            if (state.isOver()) {
                all.remove();
            }
        }
        for (Watch watch : watches) {
            if (now - watch.arrivedAt >= Watch.LONG_WAIT_NANOS && !haveWaited.containsKey(watch)) {
                Watch.State state = check(watch, now);
                if (state.isWaiting()) {
                    haveWaited.put(watch, state);
                    backlogs.note(state, null, now - watch.arrivedAt);
                }
            }
        }
        backlogs.endRound(now - roundBegan);
    }

    /** One request's wrapper or socket must not keep all others from being checked, round after round. */
    private static Watch.State check(Watch watch, long now) {
        try {
            return watch.check(now);
        } catch (RuntimeException failure) {
            Log.failed("Checking a request", failure);
            watch.close();
            return watch.check(now);
        }
    }
}
