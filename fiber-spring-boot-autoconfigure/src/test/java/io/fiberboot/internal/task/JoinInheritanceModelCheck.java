package io.fiberboot.internal.task;

import io.fiberboot.algorithm.SharedWork;
import io.fiberboot.internal.carrier.ModelCarriers;
import io.fiberboot.testing.ModelCheck;
import org.junit.jupiter.api.Test;

class JoinInheritanceModelCheck extends ModelCheck {
    private static SpawnedFiber<?> fiber(ModelCarriers model, int priority) {
        return (SpawnedFiber<?>) model.fiber(priority).fiber().orElseThrow();
    }

    @Test
    void promotionThatRacesAJoinIsLentAndTakenBack() {
        explore(() -> {
            ModelCarriers model = new ModelCarriers(SharedWork.factory(), 1);
            SpawnedFiber<?> child = fiber(model, -10);
            SpawnedFiber<?> staying = fiber(model, 0);
            SpawnedFiber<?> leaving = fiber(model, 9);
            Joins.setJoining(leaving, child);

            return inParallel(
                            () -> Joins.setJoining(staying, child),
                            () -> staying.properties().setPriority(5),
                            () -> Joins.setJoining(leaving, null))
                    .then(() -> check(
                            child.properties().getEffectivePriority() == 5,
                            "the child has the priority of its one joiner"));
        });
    }
}
