package io.fiberboot.internal.carrier;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class YieldPacerTest {
    private static final long MILLISECOND = 1_000_000;

    private long now = Long.MAX_VALUE - MILLISECOND;
    private long lostByAYield;
    private final YieldPacer pacer = new YieldPacer(() -> now, () -> now += lostByAYield);

    @Test
    void shortTurnsShareOneYield() {
        assertThat(yieldsIn(300, 10_000)).isEqualTo(20);
    }

    @Test
    void aLongTurnIsAlwaysFollowedByAYield() {
        assertThat(yieldsIn(20, MILLISECOND)).isEqualTo(20);
    }

    @Test
    void aCarrierThatLosesItsCoreToAComputationThenKeepsItForAsLong() {
        lostByAYield = 4 * MILLISECOND;

        assertThat(yieldsIn(20, MILLISECOND)).isEqualTo(5);
    }

    private int yieldsIn(int turns, long nanosOfATurn) {
        int yields = 0;
        for (int turn = 0; turn < turns; turn++) {
            yields += pacer.yieldIfDue() ? 1 : 0;
            now += nanosOfATurn;
        }
        return yields;
    }
}
