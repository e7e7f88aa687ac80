package io.fiberboot.internal.carrier;

import io.fiberboot.fiber.Stall;
import io.fiberboot.internal.concurrent.Deadlines;
import io.fiberboot.internal.concurrent.Log;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;

/** Tells the listeners of every stall, and the log of one of each kind in ten seconds. */
final class StallReporter {
    private static final Duration LOG_INTERVAL = Duration.ofSeconds(10);

    private final CarrierGroup carriers;
    private final Map<Stall.Kind, Long> silentUntil = new ConcurrentHashMap<>();

    StallReporter(CarrierGroup carriers) {
        this.carriers = carriers;
    }

    /** Reports on another thread, and does not throw. */
    void report(Stall stall) {
        try {
            carriers.runCallback(new Runnable() {
                @Override
                public void run() {
                    tell(stall);
                }
            });
        } catch (OutOfMemoryError full) {
            // The caller holds a carrier, which matters more than the report.
        }
    }

    private void tell(Stall stall) {
        carriers.manager.listeners.tell(listener -> listener.stalled(stall));
        if (mayLog(stall.kind())) {
            Log.warn(describe(stall));
        }
    }

    private boolean mayLog(Stall.Kind kind) {
        Long next = Deadlines.after(LOG_INTERVAL);
        return silentUntil
                .merge(kind, next, (until, _) -> Deadlines.hasPassed(until) ? next : until)
                .equals(next);
    }

    private String describe(Stall stall) {
        String advice = switch (stall.kind()) {
            case COMPUTING ->
                "it computes. Call ThisFiber.checkpoint() in long loops to let "
                        + (carriers.overtakings == null
                                ? "others run."
                                : "its equals run. Higher priorities overtake it.");
            case HANDED_OFF -> "it blocks the thread. A spare thread has taken over.";
            case NO_SPARE_THREAD ->
                "it blocks the thread, and the limit of " + carriers.settings.spareThreads()
                        + " spare-threads is reached. The carrier's other fibers have to wait.";
        };
        return stall.fiber().context() + " has held " + stall.carrier() + " for "
                + stall.duration().toMillis() + " ms: " + advice
                + stall.stack().stream().map(frame -> "\n\tat " + frame).collect(Collectors.joining());
    }
}
