package io.fiberboot.benchmarks.micro;

import io.fiberboot.algorithm.RoundRobin;
import io.fiberboot.fiber.FiberManager;
import io.fiberboot.fiber.FiberProperties;
import io.fiberboot.fiber.ThisFiber;
import java.util.Arrays;
import java.util.SplittableRandom;
import org.openjdk.jmh.annotations.Param;

/**
 * A ready fiber, chosen at random, moves to another priority. Whichever fiber runs makes some changes and yields, so
 * the figure includes the carrier's work in the queue, and the queue keeps its length.
 */
public class Promote extends Paced {
    private static final int CHANGES_PER_YIELD = 500;

    @Param("10000")
    public int tasks;

    @Param("2")
    public int priorities;

    private final SplittableRandom random = new SplittableRandom(1);

    @Override
    Contender start(Pace pace) {
        FiberManager manager = Contenders.manager(RoundRobin.factory());
        FiberProperties[] waiting = new FiberProperties[tasks];
        Runnable body = () -> {
            while (changeSome(waiting, pace)) {
                ThisFiber.yieldNow();
            }
        };
        // The parent holds the only carrier until the array is full.
        manager.spawn(() -> Arrays.setAll(
                        waiting,
                        i -> manager.fiber()
                                .priority(i % priorities)
                                .spawn(body)
                                .properties()))
                .join();
        return new Fibers(manager, Order.POST);
    }

    private boolean changeSome(FiberProperties[] waiting, Pace pace) {
        for (int i = 0; i < CHANGES_PER_YIELD; i++) {
            if (!pace.tick()) {
                return false;
            }
            FiberProperties chosen = waiting[random.nextInt(waiting.length)];
            chosen.setPriority((chosen.getPriority() + random.nextInt(1, priorities)) % priorities);
        }
        return true;
    }
}
