package io.fiberboot.scheduler;

import io.fiberboot.fiber.FiberContext;
import io.fiberboot.internal.carrier.Caller;
import java.lang.System.Logger.Level;
import org.jspecify.annotations.Nullable;

/**
 * The schedulers that a thread or fiber has attached. Under them lies a fiber's own scheduler or, once it has been
 * needed, the default one; neither holds a reference.
 */
final class AttachStack implements Scheduler.Attachment {
    private static final ThreadLocal<@Nullable AttachStack> TOP = new ThreadLocal<>();

    /** A Boolean, so that a pooled thread keeps no class of ours alive. */
    private static final ThreadLocal<@Nullable Boolean> USES_DEFAULT = new ThreadLocal<>();

    private static final ThreadLocal<@Nullable Boolean> CLEANS_UP = new ThreadLocal<>();

    private final Scheduler scheduler;
    private final @Nullable AttachStack below;
    private boolean detached;

    private AttachStack(Scheduler scheduler, @Nullable AttachStack below) {
        this.scheduler = scheduler;
        this.below = below;
    }

    /** Returns the scheduler that the caller has attached or runs on, or null. */
    static @Nullable Scheduler chosen() {
        AttachStack top = TOP.get();
        return top != null ? top.scheduler : Scheduler.ofCallingFiber();
    }

    /** Returns the current scheduler, or null if the caller has none yet. */
    static @Nullable Scheduler current() {
        Scheduler chosen = chosen();
        return chosen == null && USES_DEFAULT.get() != null ? DefaultScheduler.get() : chosen;
    }

    static Scheduler currentOrDefault() {
        Scheduler current = current();
        if (current == null) {
            current = DefaultScheduler.get();
            USES_DEFAULT.set(true);
        }
        return current;
    }

    /** Makes current a scheduler for which the caller has taken an attachment's reference. */
    static Scheduler.Attachment push(Scheduler scheduler) {
        if (CLEANS_UP.get() == null && Caller.onExit(AttachStack::detachLeftovers)) {
            CLEANS_UP.set(true);
        }
        AttachStack top = new AttachStack(scheduler, TOP.get());
        TOP.set(top);
        return top;
    }

    static void pop() {
        AttachStack top = TOP.get();
        if (top == null) {
            throw new IllegalStateException("Cannot detach: " + whyNothingToDetach());
        }
        top.close();
    }

    private static String whyNothingToDetach() {
        Scheduler own = Scheduler.ofCallingFiber();
        if (own != null) {
            return own + " is this fiber's own scheduler, which it never attached.";
        }
        return USES_DEFAULT.get() != null
                ? "the default scheduler was attached implicitly, and belongs to the runtime."
                : "no scheduler is attached to this thread.";
    }

    private static void detachLeftovers() {
        CLEANS_UP.remove();
        for (AttachStack top = TOP.get(); top != null; top = TOP.get()) {
            System.getLogger(Scheduler.class.getName())
                    .log(
                            Level.WARNING,
                            FiberContext.active() + " ended while " + top.scheduler
                                    + " was attached, and has been detached. Attach it in a try-with-resources statement.");
            top.close();
        }
    }

    @Override
    public void close() {
        if (detached) {
            return;
        }
        if (TOP.get() != this) {
            throw new IllegalStateException("Cannot detach: " + scheduler
                    + " is not the caller's current scheduler. Detach on the thread that attached, in reverse order.");
        }
        detached = true;
        if (below == null) {
            TOP.remove();
        } else {
            TOP.set(below);
        }
        scheduler.detached();
    }
}
