package io.fiberboot.internal.carrier;

import io.fiberboot.algorithm.SharedWork;
import io.fiberboot.fiber.Ranking;
import io.fiberboot.internal.concurrent.Deadlines;
import io.fiberboot.internal.concurrent.Parker;
import io.fiberboot.internal.platform.WakeCause;
import io.fiberboot.testing.BuiltIn;
import io.fiberboot.testing.ModelCheck;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class OvertakingModelCheck extends ModelCheck {
    @ParameterizedTest
    @CsvSource({"SHARED_WORK, false", "SHARED_WORK, true", "WORK_STEALING, false", "WORK_STEALING, true"})
    void urgentFiberRunsOrAsksForTheCarrierWhateverTheLoopIsDoing(BuiltIn algorithm, boolean isContested) {
        explore(() -> {
            ModelCarriers model = new ModelCarriers(algorithm.factory(), 1, 1);
            Carrier carrier = model.carriers.members[0];
            if (isContested) {
                model.carriers.overtakings.lowersTheLowest(Ranking.NONE + 1);
                model.carriers.overtakings.challenge(0, carrier);
                carrier.takeover.clearChallenge();
                check(!carrier.takeover.watch(model.loopFor(0)), "that challenge has come to nothing");
            }
            VirtualThreadContext urgent = model.blocked(10, ModelLoops::computeForEver);
            model.blocked(-5, () -> {}).wake(WakeCause.OTHER);
            model.blocked(-10, ModelLoops::computeForEver).wake(WakeCause.OTHER);

            return inParallel(() -> ModelLoops.run(model.become(0).loop), () -> urgent.wake(WakeCause.OTHER))
                    .then(() -> check(
                            urgent.state() == ScheduledContext.RUNNING
                                    || (carrier.takeover.isChallengedWith(10) && carrier.takeover.isSummoned()),
                            "the urgent fiber does not wait for the bulk turn"));
        });
    }

    @Test
    void fiberBelowTheFloorRunsOnceTheOvertakenTurnHasEndedAndOnOneLoopOnly() {
        explore(() -> {
            ModelCarriers model = new ModelCarriers(SharedWork.factory(), 1, 1);
            Carrier carrier = model.carriers.members[0];
            AtomicBoolean bulkOver = new AtomicBoolean();
            AtomicInteger turns = new AtomicInteger();
            Parker inTurn = new Parker();
            CarrierLoop[] holder = new CarrierLoop[1];
            VirtualThreadContext equal = model.blocked(-10, () -> {
                check(bulkOver.get(), "an equal does not overtake");
                turns.incrementAndGet();
                ModelLoops.computeForEver();
            });
            model.blocked(-10, () -> {
                        equal.wake(WakeCause.OTHER);
                        holder[0] = carrier.loop;
                        inTurn.unpark();
                        bulkOver.set(true);
                    })
                    .wake(WakeCause.OTHER);
            Runnable spare = () -> {
                inTurn.parkUntil(Deadlines.NONE);
                CarrierLoop own = model.loopFor(0);
                if (carrier.takeOver(1, holder[0], own, -10)) {
                    ModelLoops.run(own);
                }
            };

            return inParallel(() -> ModelLoops.run(model.become(0).loop), spare).then(() -> {
                check(turns.get() == 1, "the waiting fiber runs once");
                check(
                        !carrier.isOvertaking() && model.carriers.spares.displaced.get() == 0,
                        "nothing of the overtaking is left");
            });
        });
    }
}
