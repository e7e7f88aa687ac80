package io.fiberboot.benchmarks.trial;

import java.util.List;
import org.openjdk.jmh.infra.Blackhole;

/**
 * Burns a fixed amount of work. Spinning until a time would credit a preempted platform thread with work that it never
 * did. The harness calibrates once, so every contender does the same.
 */
public final class Cpu {
    /** The loop runs up to a tenth slower in some of the callers that it can be inlined into. */
    public static final List<String> FLAGS = List.of(
            "-XX:CompileCommand=quiet", "-XX:CompileCommand=dontinline," + Blackhole.class.getName() + "::consumeCPU");

    private static final String PROPERTY = "trial.tokensPerMillisecond";
    private static final long TOKENS_PER_MILLISECOND = Long.getLong(PROPERTY, 0);

    private Cpu() {}

    /** Measures this machine, and returns the JVM flag that passes the result on. */
    public static String calibrate() {
        long tokens = 50_000;
        long fastest = Long.MAX_VALUE;
        for (int i = 0; i < 5_000; i++) {
            long start = System.nanoTime();
            Blackhole.consumeCPU(tokens);
            fastest = Math.min(fastest, System.nanoTime() - start);
        }
        return "-D" + PROPERTY + "=" + tokens * 1_000_000 / fastest;
    }

    /** Does what takes an undisturbed processor this long. */
    public static void burn(int micros) {
        Blackhole.consumeCPU(TOKENS_PER_MILLISECOND * micros / 1_000);
    }
}
