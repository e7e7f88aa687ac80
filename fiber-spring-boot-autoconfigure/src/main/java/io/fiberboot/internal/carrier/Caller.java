package io.fiberboot.internal.carrier;

import static java.util.Objects.requireNonNull;

import io.fiberboot.fiber.FiberContext;
import io.fiberboot.fiber.ThisFiber;
import io.fiberboot.internal.concurrent.CallAttributes;
import io.fiberboot.internal.concurrent.Deadlines;
import io.fiberboot.internal.platform.StackSpace;
import io.fiberboot.internal.task.AttributeScope;
import io.fiberboot.internal.task.RuntimeContext;
import io.fiberboot.internal.task.SpawnedFiber;
import java.util.concurrent.CancellationException;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/** What the library's own packages may ask of the calling fiber or plain thread, and do to it. */
public final class Caller {
    private Caller() {}

    /** See {@link FiberContext#active}. */
    public static RuntimeContext context() {
        VirtualThreadContext context = VirtualThreadContext.current();
        return context != null ? context : CarrierLoop.activeContext();
    }

    /**
     * Like {@link #context}, but returns null for a thread that has never had a context. One made here would stay in a
     * thread local, and keep this class loader for as long as a container's thread lives.
     */
    public static @Nullable RuntimeContext contextIfAny() {
        VirtualThreadContext context = VirtualThreadContext.current();
        if (context != null) {
            return context;
        }
        return ThreadContext.exists() || CarrierLoop.currentHost() != null ? CarrierLoop.activeContext() : null;
    }

    public static @Nullable SpawnedFiber<?> fiber() {
        VirtualThreadContext context = VirtualThreadContext.current();
        return context == null ? null : context.future;
    }

    public static @Nullable RuntimeManager manager() {
        VirtualThreadContext context = VirtualThreadContext.current();
        return context == null ? null : context.carriers().manager;
    }

    /** Leaves out a priority that is inherited from waiters, as that ends with their wait and new work may outlast it. */
    public static CallAttributes attributes() {
        FiberContext caller = contextIfAny();
        return caller == null ? CallAttributes.DEFAULT : RuntimeContext.attributesOf(caller);
    }

    /** Returns the nearest of its request's deadline and its fiber's timeout, or {@link Deadlines#NONE}. */
    public static long deadline() {
        SpawnedFiber<?> fiber = fiber();
        return Deadlines.earlier(attributes().deadline(), fiber == null ? Deadlines.NONE : fiber.deadline());
    }

    /** Gives the caller attributes until the scope is closed. If others may now come first, it waits for its turn. */
    public static AttributeScope push(CallAttributes attributes) {
        return new AttributeScope(context(), attributes);
    }

    /** Returns a scope that gives a plain thread its present attributes back, or null on a fiber. */
    public static @Nullable AttributeScope saveIfPlainThread() {
        return fiber() != null ? null : push(attributes());
    }

    /**
     * Replaces the caller's attributes. A fiber then goes back to its algorithm and waits for its turn.
     *
     * @param asNew whether it holds nothing yet, and queues as work that has not started
     */
    public static void requeueWith(CallAttributes attributes, boolean asNew) {
        context().requeueWith(attributes, asNew);
    }

    @SuppressWarnings("ThreadPriorityCheck") // On a fiber this is the switch itself.
    public static void yieldNow() {
        HostContext host = Thread.currentThread().isVirtual() ? null : CarrierLoop.currentHost();
        if (host != null && CarrierLoop.activeContext() == host) {
            StackSpace.require();
            host.yieldNow();
        } else {
            // A fiber needs no check of its stack: the rest of its yield runs on the carrier's own stack.

            Thread.yield();
        }
    }

    /** Gives way if the time slice is spent. Returns the calling fiber, if any. */
    public static @Nullable SpawnedFiber<?> checkpoint() {
        VirtualThreadContext context = VirtualThreadContext.current();
        if (context == null) {
            return null;
        }
        context.checkpoint();
        return context.future;
    }

    /**
     * Holds cancellation off for one commit, after which the fiber can be cancelled again. Calls may nest.
     *
     * @return true if {@link #endCommit} is due; false if the caller is shielded or no fiber
     * @throws CancellationException as {@link ThisFiber#seal} does
     */
    public static boolean beginCommit(boolean isReadOnly) {
        SpawnedFiber<?> fiber = SpawnedFiber.inBody();
        return fiber != null && fiber.outcome.beginCommit(isReadOnly);
    }

    /** Tells whether the caller is a fiber inside {@link ThisFiber#shielded}. */
    public static boolean isShielded() {
        SpawnedFiber<?> fiber = fiber();
        return fiber != null && fiber.outcome.isShielded();
    }

    /** Ends a {@link #beginCommit} that returned true. */
    public static void endCommit() {
        requireNonNull(SpawnedFiber.inBody(), "no commit has begun").outcome.endCommit();
    }

    /** Renames the calling fiber and its thread. Any other thread keeps its name. */
    public static void rename(String name) {
        VirtualThreadContext context = VirtualThreadContext.current();
        if (context != null) {
            context.future.rename(name);
            Thread.currentThread().setName(name);
        }
    }

    /**
     * Has a listener told how long each turn of the calling fiber takes, from now on. The carrier calls it, so it must
     * neither block nor throw.
     *
     * @return the part of the present turn that the listener which it replaces is now not told of
     */
    public static long timeTurns(@Nullable LongConsumer listener) {
        VirtualThreadContext context = VirtualThreadContext.current();
        if (context == null) {
            return 0;
        }
        if (context.stopwatch == null) {
            context.stopwatch = new Stopwatch();
        }
        return context.stopwatch.timeTurns(listener);
    }

    /** Has the calling fiber run an action when its body has ended. Returns false if the caller is no fiber. */
    public static boolean onExit(Runnable action) {
        VirtualThreadContext context = VirtualThreadContext.current();
        if (context != null) {
            context.future.onExit(requireNonNull(action, "action"));
        }
        return context != null;
    }
}
