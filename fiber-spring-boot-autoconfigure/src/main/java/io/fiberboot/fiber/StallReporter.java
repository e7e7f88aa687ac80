package io.fiberboot.fiber;

import io.fiberboot.internal.concurrent.Deadlines;
import io.fiberboot.internal.concurrent.Log;
import io.fiberboot.internal.platform.FallbackPool;
import java.time.Duration;
import java.util.EnumMap;
import java.util.Map;
import java.util.stream.Collectors;

/** Tells the listeners of every stall, and the log of one of each kind in ten seconds. Only the supervisor calls it. */
final class StallReporter {
    static final Duration LOG_INTERVAL = Duration.ofSeconds(10);

    private final CarrierGroup carriers;
    private final Map<Stall.Kind, Long> silentUntil = new EnumMap<>(Stall.Kind.class);

    StallReporter(CarrierGroup carriers) {
        this.carriers = carriers;
    }

    void report(Stall stall) {
        Long until = silentUntil.get(stall.kind());
        boolean log = until == null || Deadlines.hasPassed(until);
        if (log) {
            silentUntil.put(stall.kind(), Deadlines.after(LOG_INTERVAL));
        }
        FallbackPool.run(carriers.settings.classLoader(), () -> {
            carriers.manager.listeners.tell(listener -> listener.stalled(stall));
            if (log) {
                Log.warn(describe(stall));
            }
        });
    }

    private String describe(Stall stall) {
        String advice = switch (stall.kind()) {
            case COMPUTING -> "it computes. Call ThisFiber.checkpoint() in long loops to let others run.";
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
