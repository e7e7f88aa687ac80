package io.fiberboot.proof;

import static org.assertj.core.api.Assertions.assertThatNoException;

import io.fiberboot.testing.BuiltIn;
import java.util.SplittableRandom;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * Runs {@link ChaosRound}s on every algorithm. {@code -Dchaos.operations} sets the total for all of them, and
 * {@code -Dchaos.seed} what each thread and fiber tries to do; how they interleave is up to the machine.
 */
class ChaosTest {
    private static final long OPERATIONS = Long.getLong("chaos.operations", 600_000);
    private static final long SEED = Long.getLong("chaos.seed", 1);

    @ParameterizedTest
    @EnumSource
    @Timeout(value = 1, unit = TimeUnit.DAYS) // Each wait inside a round has a limit of its own.
    void noFiberIsLostOrRunTwiceAndAllCountsReturnToZero(BuiltIn algorithm) {
        SplittableRandom seeds = new SplittableRandom(SEED + algorithm.name().hashCode());
        long share = Math.ceilDiv(OPERATIONS, BuiltIn.values().length);
        long operations = 0;
        long fibers = 0;
        int rounds = 0;
        while (operations < share) {
            ChaosRound round = new ChaosRound(algorithm, seeds.split());
            assertThatNoException()
                    .as("round %d of seed %d: %s", rounds++, SEED, round)
                    .isThrownBy(round::play);
            operations += round.operations.sum();
            fibers += round.accepted.size();
        }
        System.out.printf(
                "%s, seed %d: %,d operations, %,d fibers, %,d schedulers%n",
                algorithm, SEED, operations, fibers, rounds);
    }
}
