package io.fiberboot.internal.carrier;

import io.fiberboot.fiber.FiberContext;
import io.fiberboot.fiber.ThisFiber;
import io.fiberboot.internal.concurrent.CallAttributes;
import io.fiberboot.internal.task.AttributeScope;
import io.fiberboot.internal.task.RuntimeContext;
import org.jspecify.annotations.Nullable;

/** What the library's own packages may ask of the calling fiber or plain thread, and do to it. */
public final class Caller {
    private Caller() {}

    /** Leaves out a priority that is inherited from waiters, as that ends with their wait and new work may outlast it. */
    public static CallAttributes attributes() {
        FiberContext caller = FiberContext.activeIfAny();
        return caller == null ? CallAttributes.DEFAULT : RuntimeContext.attributesOf(caller);
    }

    /** Gives the caller attributes until the scope is closed. If others may now come first, it waits for its turn. */
    public static AttributeScope push(CallAttributes attributes) {
        return new AttributeScope(FiberContext.active(), attributes);
    }

    /** Returns a scope that gives a plain thread its present attributes back, or null on a fiber. */
    public static @Nullable AttributeScope saveIfPlainThread() {
        return ThisFiber.current().isPresent() ? null : push(attributes());
    }

    /**
     * Replaces the caller's attributes. A fiber then goes back to its algorithm and waits for its turn.
     *
     * @param asNew whether it holds nothing yet, and queues as work that has not started
     */
    public static void requeueWith(CallAttributes attributes, boolean asNew) {
        FiberContext.active().requeueWith(attributes, asNew);
    }
}
