package io.fiberboot.internal.concurrent;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class WorkCountsTest {
    @Test
    void lastFiberCancelledWhileItsGroupAdmitsItStillTerminatesTheManager() {
        WorkCounts counts = new WorkCounts(1, 1);
        counts.enter(false);
        counts.setClosing(true);

        counts.takePlace();
        // The canceller gets all the way through before the admitter finds out and gives its count back.
        counts.finish(0);
        boolean terminated = counts.tryTerminate();
        counts.release(0);

        assertThat(terminated).isTrue();
        assertThat(counts.placesTaken()).isZero();
        assertThat(counts.tryTerminate()).isFalse();
    }

    @Test
    void placesThatAnyOfManyCarriersFreesCanBeTakenAgain() {
        int carriers = 40;
        WorkCounts counts = new WorkCounts(1, carriers);
        for (int carrier = 0; carrier < carriers; carrier++) {
            assertThat(counts.enter(false) && counts.tryTakePlace(0)).isTrue();
            assertThat(counts.tryTakePlace(0)).isFalse();
            counts.release(carrier);
            counts.finish(carrier);
            assertThat(counts.unfinished()).isZero();
        }
    }
}
