package io.fiberboot.fiber;

import io.fiberboot.algorithm.RoundRobin;
import io.fiberboot.internal.concurrent.IdleCarriers;
import io.fiberboot.internal.concurrent.Inbox;
import io.fiberboot.internal.concurrent.Parker;
import io.fiberboot.internal.platform.WakeCause;
import io.fiberboot.testing.BuiltIn;
import io.fiberboot.testing.ModelCheck;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The handshake of {@link IdleCarriers}, {@link Inbox} and {@link Parker}. A lost wake-up shows as a hang. */
class WakeUpModelCheck extends ModelCheck {
    @Test
    void carrierOnItsWayToIdleMissesNoFiber() {
        explore(() -> {
            ModelCarriers model = new ModelCarriers(RoundRobin.factory(), 1);
            Carrier carrier = model.carriers.members[0];
            VirtualThreadContext first = blocked(model);
            VirtualThreadContext second = blocked(model);
            Runnable takeBoth = () -> {
                Schedulable taken = awaitFiber(carrier);
                check(awaitFiber(carrier) != taken, "each fiber runs once");
            };

            return inParallel(takeBoth, () -> first.wake(WakeCause.OTHER), () -> second.wake(WakeCause.OTHER))
                    .then(() -> {
                        check(!model.carriers.idle.any(), "a busy carrier does not count as idle");
                    });
        });
    }

    @ParameterizedTest
    @EnumSource(names = {"SHARED_WORK", "WORK_STEALING"})
    void readyFiberNeverWaitsBehindABusyCarrierWhileAnotherIsIdle(BuiltIn algorithm) {
        explore(() -> {
            ModelCarriers model = new ModelCarriers(algorithm.factory(), 2);
            VirtualThreadContext first = blocked(model);
            VirtualThreadContext second = blocked(model);
            Runnable wakeBoth = () -> {
                first.wake(WakeCause.OTHER);
                second.wake(WakeCause.OTHER);
            };

            // Each carrier takes one fiber, which then computes for ever.
            return inParallel(() -> awaitFiber(model.become(0)), () -> awaitFiber(model.become(1)), wakeBoth)
                    .then(() -> {
                        check(
                                first.state() == Schedulable.RUNNING && second.state() == Schedulable.RUNNING,
                                "both fibers run");
                    });
        });
    }

    private static VirtualThreadContext blocked(ModelCarriers model) {
        VirtualThreadContext fiber = model.fiber(0, 0, false);
        fiber.setState(Schedulable.BLOCKED);
        return fiber;
    }

    /** A carrier's loop up to its next turn, less the polling before it sleeps. */
    private static Schedulable awaitFiber(Carrier carrier) {
        Schedulable next = null;
        while (next == null) {
            carrier.collect();
            next = carrier.pick();
            if (next == null) {
                next = carrier.sleepUntilWork();
            }
        }
        carrier.shareSurplus();
        return next;
    }
}
