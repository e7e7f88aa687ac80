package io.fiberboot.benchmarks.harness;

import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Mode;

/** Something to measure in a process of its own. Equal probes are measured once, however many rows show them. */
public sealed interface Probe {
    static Jmh jmh(Class<?> benchmark, int threads) {
        return new Jmh(benchmark, threads, 1, Map.of(), List.of());
    }

    static Program program(Class<?> main, int threads, Object... arguments) {
        return new Program(
                main, threads, Arrays.stream(arguments).map(Object::toString).toList(), List.of());
    }

    /** The one benchmark method of a JMH class. */
    record Jmh(Class<?> benchmark, int threads, int warmUps, Map<String, String> parameters, List<String> flags)
            implements Probe {
        public Jmh with(String parameter, Object value) {
            Map<String, String> more = new HashMap<>(parameters);
            more.put(parameter, value.toString());
            return new Jmh(benchmark, threads, warmUps, Map.copyOf(more), flags);
        }

        /** Gives this JVM a flag that its peers do not get. */
        public Jmh withFlag(String flag) {
            return new Jmh(benchmark, threads, warmUps, parameters, List.of(flag));
        }

        /** Multiplies the warm-up. */
        public Jmh warmingUp(int times) {
            return new Jmh(benchmark, threads, times, parameters, flags);
        }

        boolean isSingleShot() {
            BenchmarkMode mode = benchmark.getAnnotation(BenchmarkMode.class);
            return mode != null && List.of(mode.value()).contains(Mode.SingleShotTime);
        }
    }

    /** A main class that reports its own metrics. */
    record Program(Class<?> main, int threads, List<String> arguments, List<String> flags) implements Probe {
        /** Gives this JVM a flag that its peers do not get. */
        public Program withFlag(String flag) {
            return new Program(
                    main,
                    threads,
                    arguments,
                    Stream.concat(flags.stream(), Stream.of(flag)).toList());
        }
    }

    /** One of several things that a program measures. Each run of the program serves all that were selected. */
    record Cell(Program program, String name) implements Probe {}

    /** Work done by the peer program in another language. */
    record Native(Toolchain toolchain, int threads, String work) implements Probe {}
}
