package io.fiberboot.observe;

import static io.fiberboot.observe.Vocabulary.word;
import static java.util.stream.Collectors.joining;

import io.fiberboot.annotation.FiberSchedulers;
import io.fiberboot.fiber.Fiber;
import io.fiberboot.fiber.FiberListener;
import io.fiberboot.fiber.FiberRejectedException;
import io.fiberboot.fiber.Stall;
import jdk.jfr.Category;
import jdk.jfr.Description;
import jdk.jfr.Event;
import jdk.jfr.Label;
import jdk.jfr.Name;
import jdk.jfr.StackTrace;
import jdk.jfr.Timespan;
import org.jspecify.annotations.Nullable;

/**
 * Writes stalls, hand-offs and rejections to the Flight Recorder, whenever it is recording.
 *
 * @hidden
 */
public final class FiberEvents {
    private FiberEvents() {}

    /** Writes the events of the schedulers from now on. */
    public static FiberMonitoring publish(FiberSchedulers schedulers) {
        return new FiberMonitoring().listen(schedulers, (name, _) -> new Recorder(name));
    }

    private record Recorder(String scheduler) implements FiberListener {
        @Override
        public void rejected(Fiber<?> fiber, FiberRejectedException rejection) {
            RejectionEvent event = new RejectionEvent();
            if (event.isEnabled()) {
                event.reason = word(rejection.reason());
                event.commit(scheduler, fiber);
            }
        }

        @Override
        public void ended(Fiber<?> fiber, @Nullable Throwable failure, boolean cancelled) {
            FiberRejectedException rejection = Vocabulary.ownRejection(failure, cancelled);
            if (rejection != null) {
                rejected(fiber, rejection);
            }
        }

        @Override
        public void stalled(Stall stall) {
            HeldCarrierEvent event = stall.kind() == Stall.Kind.HANDED_OFF ? new HandOffEvent() : new StallEvent();
            if (event.isEnabled()) {
                event.kind = word(stall.kind());
                event.carrier = stall.carrier();
                event.held = stall.duration().toNanos();
                event.fiberStack = stall.stack().stream().map(String::valueOf).collect(joining("\n"));
                event.commit(scheduler, stall.fiber());
            }
        }
    }

    @Category("Fibers")
    abstract static class FiberEvent extends Event {
        @Label("Scheduler")
        @Nullable
        String scheduler;

        @Label("Group")
        @Nullable
        String group;

        @Label("Fiber Id")
        long fiberId;

        @Label("Fiber Name")
        @Nullable
        String fiberName;

        @Label("Priority")
        int priority;

        final void commit(String scheduler, Fiber<?> fiber) {
            this.scheduler = scheduler;
            group = fiber.group();
            fiberId = fiber.id();
            fiberName = fiber.name();
            priority = fiber.properties().getPriority();
            commit();
        }
    }

    @Name("io.fiberboot.Rejection")
    @Label("Fiber Rejection")
    @Description("A scheduler or a group refused a fiber")
    static final class RejectionEvent extends FiberEvent {
        @Label("Reason")
        @Nullable
        String reason;
    }

    /** The thread that writes one of these is not the fiber's, so its own stack would mislead. */
    @StackTrace(false)
    abstract static class HeldCarrierEvent extends FiberEvent {
        @Label("Kind")
        @Nullable
        String kind;

        @Label("Carrier")
        @Nullable
        String carrier;

        @Label("Held For")
        @Timespan
        long held;

        @Label("Fiber Stack")
        @Nullable
        String fiberStack;
    }

    @Name("io.fiberboot.Stall")
    @Label("Fiber Stall")
    @Description("A fiber holds its carrier, and the carrier's other fibers wait")
    static final class StallEvent extends HeldCarrierEvent {}

    @Name("io.fiberboot.HandOff")
    @Label("Carrier Hand-off")
    @Description("A fiber blocked its carrier, and a spare thread took over")
    static final class HandOffEvent extends HeldCarrierEvent {}
}
