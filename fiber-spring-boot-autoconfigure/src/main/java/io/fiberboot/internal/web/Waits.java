package io.fiberboot.internal.web;

import io.fiberboot.fiber.FiberContext;
import io.fiberboot.fiber.FiberManager;
import io.fiberboot.fiber.FiberProperties;
import io.fiberboot.fiber.FiberRejectedException;
import io.fiberboot.fiber.FiberRejectedException.Reason;
import io.fiberboot.internal.carrier.Caller;
import io.fiberboot.internal.carrier.RuntimeManager;
import io.fiberboot.internal.concurrent.Alarm;
import io.fiberboot.internal.concurrent.CallAttributes;
import io.fiberboot.internal.gate.Permit;
import io.fiberboot.scheduler.ScheduleGroup;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.IntSupplier;
import org.jspecify.annotations.Nullable;

/** One request's waits before its handler, which together may take as long as its route's {@code max-wait}. */
final class Waits {
    private final FiberManager manager;
    private long nanos;

    Waits(FiberManager manager) {
        this.manager = manager;
    }

    long nanos() {
        return nanos;
    }

    /** Waits as {@link Caller#requeueWith} does. */
    void forTurn(RouteSettings route, CallAttributes attributes, boolean asNew) {
        long began = System.nanoTime();
        Duration patience = requireTimeLeft(route);
        if (patience == null) {
            Caller.requeueWith(attributes, asNew);
        } else {
            requeueWithin(patience, attributes, asNew);
        }
        nanos += System.nanoTime() - began;
    }

    /** A request that has waited too long is lent the highest priority, so that it can say so. */
    private void requeueWithin(Duration patience, CallAttributes attributes, boolean asNew) {
        FiberProperties properties = FiberContext.active().properties();
        AtomicBoolean expired = new AtomicBoolean();
        IntSupplier donor = () -> expired.get() ? Integer.MAX_VALUE : Integer.MIN_VALUE;
        properties.inheritFrom(donor);
        Alarm alarm = RuntimeManager.of(manager).control().schedule(patience, () -> {
            expired.set(true);
            properties.notifyInheritanceChanged();
        });
        try {
            Caller.requeueWith(attributes, asNew);
        } finally {
            alarm.cancel();
            properties.stopInheritingFrom(donor);
        }
    }

    Permit forPermit(RouteSettings route, ScheduleGroup group, String name) {
        long began = System.nanoTime();
        try {
            return group.acquire(name, requireTimeLeft(route));
        } finally {
            nanos += System.nanoTime() - began;
        }
    }

    /** Returns how much longer the request may wait, or null for no limit. Throws if that is no time at all. */
    @Nullable
    Duration requireTimeLeft(RouteSettings route) {
        Duration maxWait = route.maxWait();
        Duration left = maxWait == null ? null : maxWait.minusNanos(nanos);
        if (left != null && !left.isPositive()) {
            throw new FiberRejectedException(
                    Reason.WAIT_EXPIRED, "A request of " + route.name() + " did not begin within its max-wait.");
        }
        return left;
    }
}
