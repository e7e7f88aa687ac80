package io.fiberboot.internal.carrier;

import io.fiberboot.testing.BuiltIn;
import io.fiberboot.testing.ModelCheck;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The queue of the sharing algorithms, driven through them by real carriers, which reject a fiber picked twice. */
class SharedQueueModelCheck extends ModelCheck {
    @ParameterizedTest
    @EnumSource(names = {"SHARED_WORK", "WORK_STEALING"})
    void everyFiberIsPickedOnceAndAPinnedOneAtHome(BuiltIn algorithm) {
        explore(() -> {
            ModelCarriers model = new ModelCarriers(algorithm.factory(), 2);
            VirtualThreadContext pinned = model.fiber(0, 0, true);
            VirtualThreadContext urgent = model.fiber(1, 0, false);
            VirtualThreadContext bulk = model.fiber(0, 1, false);
            List<ScheduledContext> first = new ArrayList<>();
            List<ScheduledContext> second = new ArrayList<>();

            return inParallel(
                            () -> {
                                Carrier carrier = model.become(0);
                                carrier.awaken(pinned);
                                carrier.awaken(urgent);
                                pickAll(carrier, first);
                            },
                            () -> {
                                Carrier carrier = model.become(1);
                                carrier.awaken(bulk);
                                pickAll(carrier, second);
                            })
                    .then(() -> {
                        check(first.contains(pinned), "a pinned fiber stays on its carrier");
                        first.addAll(second);
                        check(
                                first.size() == 3 && first.containsAll(List.of(urgent, bulk)),
                                "each fiber is picked once");
                    });
        });
    }

    @ParameterizedTest
    @EnumSource(names = {"SHARED_WORK", "WORK_STEALING"})
    void promotionThatRacesTheQueueingIsNotLost(BuiltIn algorithm) {
        explore(() -> {
            ModelCarriers model = new ModelCarriers(algorithm.factory(), 2);
            VirtualThreadContext promoted = model.fiber(0, 0, false);
            model.become(0).awaken(model.fiber(1, 0, false));

            return inParallel(() -> model.become(0).awaken(promoted), () -> promote(promoted, model.become(1)))
                    .then(() -> {
                        Carrier carrier = model.become(0);
                        carrier.collect();
                        check(carrier.pick() == promoted, "the promoted fiber goes first");
                    });
        });
    }

    @ParameterizedTest
    @EnumSource(names = {"SHARED_WORK", "WORK_STEALING"})
    void promotionThatRacesThePickDoesNotQueueTheFiberAgain(BuiltIn algorithm) {
        explore(() -> {
            ModelCarriers model = new ModelCarriers(algorithm.factory(), 2);
            VirtualThreadContext promoted = model.fiber(0, 0, false);
            model.become(0).awaken(promoted);
            List<ScheduledContext> picked = new ArrayList<>();

            return inParallel(() -> pickAll(model.become(0), picked), () -> promote(promoted, model.become(1)))
                    .then(() -> {
                        check(picked.size() == 1, "the fiber is picked once");
                        check(!model.become(1).algorithm.hasReadyFibers(), "the queue is empty");
                    });
        });
    }

    @ParameterizedTest
    @EnumSource(names = {"SHARED_WORK", "WORK_STEALING"})
    void fiberQueuedWhileASiblingTakesTheLastOneIsSeen(BuiltIn algorithm) {
        explore(() -> {
            ModelCarriers model = new ModelCarriers(algorithm.factory(), 2);
            VirtualThreadContext late = model.fiber(0, 0, false);
            model.become(0).awaken(model.fiber(0, 0, false));

            return inParallel(
                            () -> model.become(0).awaken(late),
                            () -> model.become(1).pick())
                    .then(() -> {
                        Carrier sibling = model.become(1);
                        check(sibling.algorithm.hasReadyFibers() && sibling.pick() == late, "the late fiber is found");
                    });
        });
    }

    private static void promote(VirtualThreadContext fiber, Carrier sibling) {
        fiber.properties().setPriority(2);
        sibling.collect();
    }

    private static void pickAll(Carrier carrier, List<ScheduledContext> picked) {
        for (ScheduledContext next = carrier.pick(); next != null; next = carrier.pick()) {
            picked.add(next);
        }
    }
}
