package io.fiberboot.observe;

import static io.fiberboot.fiber.FiberState.ADMITTING;
import static io.fiberboot.fiber.FiberState.BLOCKED;
import static io.fiberboot.fiber.FiberState.READY;
import static io.fiberboot.fiber.FiberState.RUNNING;
import static io.fiberboot.observe.Vocabulary.word;

import io.fiberboot.fiber.FiberRejectedException;
import io.fiberboot.fiber.FiberRejectedException.Reason;
import io.fiberboot.fiber.FiberState;
import io.fiberboot.fiber.FiberTimings;
import io.fiberboot.observe.Census.Cell;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.TimeGauge;
import io.micrometer.core.instrument.Timer;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The meters of one group and priority band. All start at zero, so that a query sees the first increase too. */
@SuppressWarnings("EnumOrdinal") // An ordinal only indexes a list that was made from values().
final class BandMeters {
    private final Counter started;
    private final Counter completed;
    private final Counter failed;
    private final Counter cancelled;
    private final List<Counter> rejectedByReason;
    private final Timer admissionWait;
    private final Timer readyWait;
    private final Timer runTime;

    BandMeters(MeterRegistry registry, Tags scheduler, String group, PriorityBand band, Census census) {
        Tags tags = scheduler.and("group", group, "priority", word(band));
        started = counter(registry, "fiber.started", "Fibers whose body has started", tags);
        completed = counter(registry, "fiber.completed", "Fibers that ended with a result", tags);
        failed = counter(registry, "fiber.failed", "Fibers that ended with an exception", tags);
        cancelled = counter(registry, "fiber.cancelled", "Fibers that were cancelled or timed out", tags);
        rejectedByReason = Stream.of(Reason.values())
                .takeWhile(reason -> reason != Reason.ABANDONED) // The rest are for web requests alone.
                .map(reason -> counter(
                        registry, "fiber.rejected", "Fibers that were refused", tags.and("reason", word(reason))))
                .toList();
        admissionWait = timer(registry, "fiber.admission.wait", "Time that a fiber waited to be admitted", tags);
        readyWait = timer(registry, "fiber.ready.wait", "Time that a fiber waited for a carrier, in all", tags);
        runTime = timer(registry, "fiber.run.time", "Time that a fiber was running or blocked", tags);

        for (FiberState state : List.of(ADMITTING, READY, RUNNING, BLOCKED)) {
            Cell cell = new Cell(group, band, state);
            Gauge.builder("fiber.live", census, counted -> counted.fibers(cell))
                    .description("Fibers that are in the state now")
                    .tags(tags.and("state", word(state)))
                    .register(registry);
        }
        for (FiberState state : List.of(ADMITTING, READY)) {
            Cell cell = new Cell(group, band, state);
            TimeGauge.builder("fiber.oldest.wait", census, TimeUnit.NANOSECONDS, counted ->
                            (double) counted.longestWaitNanos(cell))
                    .description("How long the longest waiter has been in the state")
                    .tags(tags.and("state", word(state)))
                    .register(registry);
        }
    }

    static Counter counter(MeterRegistry registry, String name, String description, Tags tags) {
        return Counter.builder(name).description(description).tags(tags).register(registry);
    }

    private static Timer timer(MeterRegistry registry, String name, String description, Tags tags) {
        return Timer.builder(name).description(description).tags(tags).register(registry);
    }

    void countStart() {
        started.increment();
    }

    void countRejection(FiberRejectedException rejection) {
        int reason = rejection.reason().ordinal();
        (reason < rejectedByReason.size() ? rejectedByReason.get(reason) : failed).increment();
    }

    void countEnd(@Nullable Throwable failure, boolean fromOutside) {
        FiberRejectedException rejection = Vocabulary.ownRejection(failure, fromOutside);
        if (rejection != null) {
            countRejection(rejection);
        } else if (fromOutside) {
            cancelled.increment();
        } else if (failure != null) {
            failed.increment();
        } else {
            completed.increment();
        }
    }

    /** A wait counts even if the fiber never started: those that time out have waited longest. */
    void record(FiberTimings timings) {
        admissionWait.record(timings.admissionWait());
        if (timings.started() || timings.readyWait().isPositive()) {
            readyWait.record(timings.readyWait());
        }
        if (timings.started()) {
            runTime.record(timings.runTime());
        }
    }
}
