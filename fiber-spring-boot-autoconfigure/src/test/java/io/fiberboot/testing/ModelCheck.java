package io.fiberboot.testing;

import static org.jetbrains.lincheck.datastructures.ManagedStrategyGuaranteeKt.forClasses;

import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jetbrains.kotlinx.lincheck.Actor;
import org.jetbrains.kotlinx.lincheck.execution.ExecutionScenario;
import org.jetbrains.lincheck.datastructures.ModelCheckingOptions;
import org.jetbrains.lincheck.datastructures.Validate;
import org.jetbrains.lincheck.datastructures.verifier.EpsilonVerifier;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Timeout;
import org.springframework.util.ClassUtils;

/**
 * Has Lincheck run a small race on the real classes under many interleavings, and fail on a broken rule or a hang. It
 * assumes sequential consistency, so weak memory ordering is left to the chaos test. Lincheck rewrites classes
 * throughout its JVM: {@code mvn verify -Pmodel-checks} runs the subclasses, named {@code *ModelCheck}, in a JVM of their own.
 */
@Tag("model-check")
@Timeout(value = 30, unit = TimeUnit.MINUTES)
public abstract class ModelCheck {
    private static final int INTERLEAVINGS = Integer.getInteger("model-check.interleavings", 500);

    /** Sequential code, a switch inside which would show nothing that one just before it does not. */
    private static final String[] ONE_STEP = {
        "io.fiberboot.algorithm.Lanes",
        "io.fiberboot.internal.carrier.ModelCarriers",
        "io.fiberboot.algorithm.TimeShares",
        "io.fiberboot.internal.concurrent.LiveSet.Page", // Lincheck takes the scan of an empty page for a spin loop.
        "io.fiberboot.internal.platform.StackSpace",
        "java.lang.ThreadLocal",
        "java.util.ArrayList",
        "java.util.HashSet",
        "java.util.LinkedHashSet",
        "java.util.List",
        "java.util.Set"
    };

    /** Lincheck creates each {@link Run} by reflection, so this is the only way in. */
    private static volatile Supplier<Race> scenario;

    /** What each thread does, and what must hold when all have done it. */
    protected record Race(List<Runnable> threads, Runnable outcome) {
        public Race then(Runnable checks) {
            return new Race(threads, checks);
        }
    }

    /** Sets up a race afresh for each interleaving, and runs it. */
    protected static void explore(Supplier<Race> setUp) {
        scenario = setUp;
        List<List<Actor>> threads = IntStream.range(0, setUp.get().threads().size())
                .mapToObj(index ->
                        List.of(new Actor(ClassUtils.getMethod(Run.class, "thread", int.class), List.of(index))))
                .toList();
        Actor validation = new Actor(ClassUtils.getMethod(Run.class, "validate"), List.of());
        new ModelCheckingOptions()
                .iterations(0)
                .addCustomScenario(new ExecutionScenario(List.of(), threads, List.of(), validation))
                .invocationsPerIteration(INTERLEAVINGS)
                .addGuarantee(forClasses(ONE_STEP).allMethods().treatAsAtomic())
                .verifier(EpsilonVerifier.class)
                .minimizeFailedScenario(false)
                .check(Run.class);
    }

    protected static Race inParallel(Runnable... threads) {
        return new Race(List.of(threads), () -> {});
    }

    /** Stands in for AssertJ, every step of which Lincheck would trace. */
    protected static void check(boolean holds, String rule) {
        if (!holds) {
            throw new AssertionError("Broken: " + rule);
        }
    }

    /** One interleaving of the present scenario. */
    public static final class Run {
        private final Race race = scenario.get();
        private Throwable failure;

        public void thread(int index) {
            try {
                race.threads().get(index).run();
            } catch (RuntimeException | AssertionError thrown) {
                failure = thrown; // Lincheck would take it for the operation's result.
            }
        }

        @Validate
        public void validate() {
            if (failure != null) {
                throw new AssertionError(failure);
            }
            race.outcome().run();
        }
    }
}
