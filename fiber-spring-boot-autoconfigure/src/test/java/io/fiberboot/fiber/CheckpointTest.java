package io.fiberboot.fiber;

import static io.fiberboot.testing.Managers.awaitState;
import static org.assertj.core.api.Assertions.assertThat;

import io.fiberboot.algorithm.RoundRobin;
import io.fiberboot.algorithm.SharedWork;
import io.fiberboot.testing.Managers;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class CheckpointTest {
    @RegisterExtension
    final Managers managers = new Managers();

    private static List<String> orderWith(Duration timeSlice, int otherPriority) {
        List<String> log = new ArrayList<>();
        try (FiberManager manager =
                FiberManager.builder(RoundRobin.factory()).timeSlice(timeSlice).buildOnCurrentThread()) {
            manager.spawn(() -> {
                manager.fiber().priority(otherPriority).spawn(() -> log.add("other"));
                ThisFiber.checkpoint();
                log.add("computing");
            });
        }
        return log;
    }

    @Test
    void doesNothingUntilTheTimeSliceIsSpent() {
        assertThat(orderWith(Duration.ofHours(1), 9)).containsExactly("computing", "other");
    }

    @Test
    void thenGivesWayToAnEqualOrHigherPriorityOnly() {
        assertThat(orderWith(Duration.ZERO, 9)).containsExactly("other", "computing");
        assertThat(orderWith(Duration.ZERO, 0)).containsExactly("other", "computing");
        assertThat(orderWith(Duration.ZERO, -1)).containsExactly("computing", "other");
    }

    @Test
    void anEndlessComputationLetsOthersRunAndCanBeCancelled() {
        FiberManager manager = managers.start(SharedWork.factory(), 1);
        Fiber<?> endless = manager.spawn(() -> Stream.generate(() -> 1).forEach(_ -> ThisFiber.checkpoint()));
        awaitState(endless, FiberState.RUNNING);
        assertThat(manager.fiber()
                        .priority(1)
                        .spawn(() -> endless.cancel(false))
                        .join())
                .isTrue();
        assertThat(endless.terminated()).succeedsWithin(Duration.ofSeconds(60));
    }
}
