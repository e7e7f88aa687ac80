package io.fiberboot.scheduler;

import io.fiberboot.fiber.FiberContext;
import io.fiberboot.fiber.FiberManager;
import io.fiberboot.fiber.FiberRejectedException;
import io.fiberboot.fiber.FiberRejectedException.Reason;
import io.fiberboot.internal.gate.Gate;
import io.fiberboot.internal.gate.Permit;
import io.fiberboot.internal.gate.RequestWaits;
import io.fiberboot.internal.platform.StackSpace;
import io.fiberboot.scheduler.GroupTicket.OfNewFiber;
import io.fiberboot.scheduler.GroupTicket.OfRunningCode;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Brings new fibers and running code to a group's {@link Gate}. */
final class GroupGate {
    final FiberManager manager;
    final String name;
    final Gate<GroupTicket> gate = new Gate<>(() -> limits().maxConcurrency(), System::nanoTime);
    private final Map<FiberContext, OfNewFiber> fibers = new ConcurrentHashMap<>();
    private final DeadlockDetector detector = new DeadlockDetector(this);
    private volatile GroupLimits limits;

    GroupGate(FiberManager manager, String name, GroupLimits limits) {
        this.manager = manager;
        this.name = name;
        this.limits = limits;
    }

    GroupLimits limits() {
        return limits;
    }

    void setLimits(GroupLimits limits) {
        this.limits = limits;
        gate.reconsider();
    }

    void reserve(FiberContext fiber, boolean required) {
        OfNewFiber ticket = new OfNewFiber(this, fiber);
        try {
            fibers.put(fiber, ticket);
            reserve(ticket, required);
        } catch (RuntimeException | Error refusal) {
            fibers.remove(fiber);
            throw refusal;
        }
    }

    private void reserve(GroupTicket ticket, boolean required) {
        GroupLimits now = limits;
        // Deferred fibers are admitted without a look at the capacity, so a group must not promise more than that.
        int permits = Math.min(now.maxConcurrency(), manager.capacity());
        if (!gate.reserve(ticket, permits, required ? Integer.MAX_VALUE : now.queueCapacity())) {
            boolean byCapacity = permits < now.maxConcurrency();
            throw new FiberRejectedException(
                    byCapacity ? Reason.CAPACITY : Reason.QUEUE_FULL,
                    this + " is full: its " + (byCapacity ? "scheduler's capacity" : "max-concurrency") + " of "
                            + permits + " and its queue-capacity of " + now.queueCapacity()
                            + " are used up. Try again later, or raise a limit.");
        }
    }

    boolean offer(FiberContext fiber, @Nullable Duration maxWait) {
        OfNewFiber ticket = fibers.get(fiber);
        if (ticket == null) {
            return false;
        } else if (gate.offer(ticket)) {
            return true;
        }
        if (maxWait != null) {
            ticket.expireAfter(maxWait);
        }
        detector.start();
        return false;
    }

    void leave(FiberContext fiber) {
        OfNewFiber ticket = fibers.remove(fiber);
        if (ticket != null) {
            gate.release(ticket);
            ticket.endWait();
        }
    }

    /** See {@link ScheduleGroup#acquire}. */
    Permit acquire(String caller, @Nullable Duration patience) {
        StackSpace.require();
        FiberContext self = FiberContext.active();
        if (Permit.isHeld(gate) || fibers.containsKey(self)) {
            return Permit.reentered(gate);
        }
        OfRunningCode ticket = new OfRunningCode(this, self, caller, patience);
        reserve(ticket, false);
        try {
            if (!gate.offer(ticket)) {
                detector.start();
                RequestWaits.await(RequestWaits.Resource.PERMIT, gate, ticket, ticket::awaitGrant);
            }
            return Permit.of(gate, ticket);
        } catch (RuntimeException | Error noPermit) {
            gate.release(ticket);
            throw noPermit;
        }
    }

    @Override
    public String toString() {
        return "Group '" + name + "' of scheduler '" + manager.name() + "'";
    }
}
