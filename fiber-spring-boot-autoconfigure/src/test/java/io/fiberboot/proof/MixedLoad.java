package io.fiberboot.proof;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.fiberboot.fiber.Fiber;
import io.fiberboot.fiber.FiberBuilder;
import io.fiberboot.testing.BuiltIn;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.params.provider.Arguments;

/** Numbered fibers of mixed priority, for the tests that run real libraries on them. */
final class MixedLoad {
    /** For {@code @MethodSource}: every algorithm, on one carrier and on two. */
    static final String SCHEDULERS = "io.fiberboot.proof.MixedLoad#schedulers";

    interface Job<T> {
        T run(int number) throws Exception;
    }

    private MixedLoad() {}

    static Stream<Arguments> schedulers() {
        return Arrays.stream(BuiltIn.values())
                .flatMap(algorithm -> Stream.of(1, 2).map(threads -> Arguments.of(algorithm, threads)));
    }

    static <T> List<Fiber<T>> spawn(Supplier<FiberBuilder> fibers, int count, Job<T> job) {
        return IntStream.range(0, count)
                .mapToObj(number -> fibers.get().priority(10 * (number % 3 - 1)).spawn(() -> job.run(number)))
                .toList();
    }

    static <T> List<T> results(List<Fiber<T>> fibers) throws Exception {
        CompletableFuture.allOf(fibers.toArray(Fiber<?>[]::new)).get(90, SECONDS);
        return fibers.stream().map(Fiber::resultNow).toList();
    }
}
