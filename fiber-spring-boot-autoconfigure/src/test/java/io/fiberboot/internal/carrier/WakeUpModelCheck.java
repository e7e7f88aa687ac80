package io.fiberboot.internal.carrier;

import io.fiberboot.algorithm.RoundRobin;
import io.fiberboot.internal.platform.WakeCause;
import io.fiberboot.testing.BuiltIn;
import io.fiberboot.testing.ModelCheck;
import java.util.function.IntFunction;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The handshake between a carrier's loop and those who wake fibers. A lost wake-up shows as a hang. */
class WakeUpModelCheck extends ModelCheck {
    @Test
    void carrierOnItsWayToIdleMissesNoFiber() {
        explore(() -> {
            ModelCarriers model = new ModelCarriers(RoundRobin.factory(), 1);
            int[] turns = new int[2];
            IntFunction<Runnable> turn = index -> () -> {
                turns[index]++;
                if (turns[0] + turns[1] == 2) {
                    ModelLoops.computeForEver();
                }
            };
            VirtualThreadContext first = model.blocked(0, turn.apply(0));
            VirtualThreadContext second = model.blocked(0, turn.apply(1));

            return inParallel(
                            () -> ModelLoops.run(model.become(0).loop),
                            () -> first.wake(WakeCause.OTHER),
                            () -> second.wake(WakeCause.OTHER))
                    .then(() -> {
                        check(turns[0] == 1 && turns[1] == 1, "each fiber runs once");
                        check(!model.carriers.idle.any(), "a busy carrier does not count as idle");
                    });
        });
    }

    @ParameterizedTest
    @EnumSource(names = {"SHARED_WORK", "WORK_STEALING"})
    void readyFiberNeverWaitsBehindABusyCarrierWhileAnotherIsIdle(BuiltIn algorithm) {
        explore(() -> {
            ModelCarriers model = new ModelCarriers(algorithm.factory(), 2);
            VirtualThreadContext first = model.blocked(0, ModelLoops::computeForEver);
            VirtualThreadContext second = model.blocked(0, ModelLoops::computeForEver);
            Runnable wakeBoth = () -> {
                first.wake(WakeCause.OTHER);
                second.wake(WakeCause.OTHER);
            };

            return inParallel(
                            () -> ModelLoops.run(model.become(0).loop),
                            () -> ModelLoops.run(model.become(1).loop),
                            wakeBoth)
                    .then(() -> check(
                            first.state() == ScheduledContext.RUNNING && second.state() == ScheduledContext.RUNNING,
                            "both fibers run"));
        });
    }
}
