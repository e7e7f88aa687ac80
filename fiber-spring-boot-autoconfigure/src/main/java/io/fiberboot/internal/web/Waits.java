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
import io.fiberboot.internal.concurrent.Deadlines;
import io.fiberboot.internal.gate.Permit;
import io.fiberboot.internal.gate.RequestWaits.Resource;
import io.fiberboot.scheduler.ScheduleGroup;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.IntSupplier;
import org.jspecify.annotations.Nullable;

/** One request's waits before its handler, which together may take as long as its route's {@code max-wait}. */
final class Waits {
    private final FiberManager manager;
    private final Watch watch;
    private long nanos;

    Waits(FiberManager manager, Watch watch) {
        this.manager = manager;
        this.watch = watch;
    }

    long nanos() {
        return nanos;
    }

    /** Waits as {@link Caller#requeueWith} does. */
    void forTurn(RouteSettings route, CallAttributes attributes, boolean asNew) {
        long began = System.nanoTime();
        Duration patience = requireTimeLeft(route);
        LastTurn lastTurn = new LastTurn(FiberContext.active().properties());
        Alarm alarm =
                patience == null ? null : RuntimeManager.of(manager).control().schedule(patience, lastTurn);
        try {
            watch.await(Resource.CARRIER, lastTurn, () -> Caller.requeueWith(attributes, asNew));
        } finally {
            if (alarm != null) {
                alarm.cancel();
            }
            lastTurn.end();
            nanos += System.nanoTime() - began;
        }
    }

    /** Lends the highest priority to a request that is to wait no longer, so that it can say so. */
    private static final class LastTurn implements Runnable, IntSupplier {
        private final FiberProperties properties;
        private final AtomicBoolean isDecided = new AtomicBoolean();
        private volatile boolean hasEnded;

        LastTurn(FiberProperties properties) {
            this.properties = properties;
        }

        @Override
        public void run() {
            if (isDecided.compareAndSet(false, true)) {
                properties.inheritFrom(this);
                properties.notifyInheritanceChanged();
            }
        }

        void end() {
            if (!isDecided.compareAndSet(false, true)) {
                hasEnded = true; // The loan may yet be on its way.
                properties.stopInheritingFrom(this);
            }
        }

        @Override
        public int getAsInt() {
            return hasEnded ? Integer.MIN_VALUE : Integer.MAX_VALUE;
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

    /** Returns when a wait that begins now would reach the route's {@code max-wait}. */
    long deadline(RouteSettings route) {
        Duration maxWait = route.maxWait();
        return maxWait == null ? Deadlines.NONE : Deadlines.after(maxWait.minusNanos(nanos));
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
