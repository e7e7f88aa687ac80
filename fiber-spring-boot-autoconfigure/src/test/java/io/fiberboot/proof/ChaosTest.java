package io.fiberboot.proof;

import static org.assertj.core.api.Assertions.assertThatNoException;

import io.fiberboot.testing.BuiltIn;
import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.concurrent.TimeUnit;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/**
 * Plays {@link ChaosRound}s, on each algorithm in turn. {@code -Dchaos.operations}
 * sets the total, and {@code -Dchaos.seed} what each thread and fiber tries to do; how they interleave is up to the
 * machine.
 */
class ChaosTest {
    private static final long OPERATIONS = Long.getLong("chaos.operations", 1_000_000);
    private static final long SEED = Long.getLong("chaos.seed", 1);
    private static final long REPORT_EVERY = 5_000_000;

    @Test
    @Timeout(value = 1, unit = TimeUnit.DAYS) // Each wait inside a round has a limit of its own.
    void noFiberIsLostOrRunTwiceAndAllCountsReturnToZero() {
        SplittableRandom seeds = new SplittableRandom(SEED);
        BuiltIn[] algorithms = BuiltIn.values();
        long[] shares = new long[algorithms.length];
        long operations = 0;
        long fibers = 0;
        for (int rounds = 1; operations < OPERATIONS; rounds++) {
            int turn = rounds % algorithms.length;
            ChaosRound round = new ChaosRound(algorithms[turn], seeds.split());
            assertThatNoException()
                    .as("round %d of seed %d: %s", rounds, SEED, round)
                    .isThrownBy(round::play);

            long before = operations;
            shares[turn] += round.operations.sum();
            operations = LongStream.of(shares).sum();
            fibers += round.accepted.size();
            if (operations >= OPERATIONS || operations / REPORT_EVERY > before / REPORT_EVERY) {
                System.out.printf(
                        "Seed %d: %,d operations (%s on %s), %,d fibers, %,d schedulers%n",
                        SEED, operations, Arrays.toString(shares), Arrays.toString(algorithms), fibers, rounds);
            }
        }
    }
}
