package io.fiberboot.internal.gate;

import io.fiberboot.fiber.FiberContext;
import io.fiberboot.internal.carrier.Caller;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A permit that running code holds, and that may go from thread to thread with it. The thread that works under it
 * inherits the waiters' priority, and needs no second permit of that gate.
 */
public final class Permit implements AutoCloseable {
    /** The gates under whose permits a thread works. */
    private static final ThreadLocal<List<Gate<?>>> HELD = ThreadLocal.withInitial(ArrayList::new);

    private final Gate<?> gate;
    private final @Nullable Hold<?> hold;

    private record Hold<T extends Ticket>(Gate<T> gate, T ticket) {
        void handOver(@Nullable FiberContext successor) {
            gate.handOver(ticket, successor);
        }

        void release() {
            gate.release(ticket);
        }
    }

    private Permit(Gate<?> gate, @Nullable Hold<?> hold) {
        this.gate = gate;
        this.hold = hold;
        enterThread();
    }

    /** Returns the permit of a granted ticket, under which the calling thread then works. */
    public static <T extends Ticket> Permit of(Gate<T> gate, T ticket) {
        return new Permit(gate, new Hold<>(gate, ticket));
    }

    /** Returns one that stands for a permit which the caller has already, and that returns nothing. */
    public static Permit reentered(Gate<?> gate) {
        return new Permit(gate, null);
    }

    /** Tells whether the calling thread works under a permit of the gate. */
    public static boolean isHeld(Gate<?> gate) {
        return HELD.get().contains(gate);
    }

    /** Says that the calling thread works under this permit too. */
    public void enterThread() {
        HELD.get().add(gate);
        FiberContext self = Caller.contextIfAny();
        if (hold != null && hold.ticket.context != self) {
            hold.handOver(self);
        }
    }

    /** Says that it no longer does. Any thread may then {@link #release} the permit. */
    public void leaveThread() {
        HELD.get().remove(gate);
        if (hold != null && hold.ticket.context == Caller.contextIfAny()) {
            hold.handOver(null);
        }
    }

    public void release() {
        if (hold != null) {
            hold.release();
        }
    }

    @Override
    public void close() {
        release();
        leaveThread();
    }
}
