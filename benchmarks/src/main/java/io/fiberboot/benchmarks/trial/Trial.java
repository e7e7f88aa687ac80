package io.fiberboot.benchmarks.trial;

import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.locks.LockSupport;

/** The conditions of one measuring JVM, which the harness sets through system properties. */
public final class Trial {
    /** The number of carriers wherever a benchmark does not ask for one. */
    public static final int THREADS = 2;

    /** For the JVM of a load, whose optimising compiler would otherwise disturb the service. */
    public static final String QUICK_COMPILER = "-XX:TieredStopAtLevel=1";

    private static final String PARALLELISM = "jdk.virtualThreadScheduler.parallelism";
    private static final String WARM_UP = "trial.warmUp";
    private static final String WINDOW = "trial.window";
    private static final String CELLS = "trial.cells";

    private Trial() {}

    /** Returns the JVM flags that set these conditions. */
    public static List<String> flags(int threads, Duration warmUp, Duration window) {
        return List.of(
                "-D" + PARALLELISM + "=" + threads,
                "-Dkotlinx.coroutines.scheduler.core.pool.size=" + threads,
                "-D" + WARM_UP + "=" + warmUp,
                "-D" + WINDOW + "=" + window);
    }

    /** Returns the JVM flag that tells a program which of its cells were selected. */
    public static String cellsFlag(Collection<String> cells) {
        return "-D" + CELLS + "=" + String.join(",", cells);
    }

    /** Returns the names of the cells to measure, in the order of the tables. */
    public static List<String> cells() {
        return List.of(System.getProperty(CELLS).split(",", -1));
    }

    /** Returns the JDK scheduler's parallelism, so that fibers cannot get more threads than virtual threads do. */
    public static int threads() {
        return Integer.parseInt(System.getProperty(PARALLELISM));
    }

    public static Duration warmUp() {
        return Duration.parse(System.getProperty(WARM_UP));
    }

    public static Duration window() {
        return Duration.parse(System.getProperty(WINDOW));
    }

    /** A script's second is half of the window, and so a real one by default. */
    public static Duration scaled(double seconds) {
        return Duration.ofNanos((long) (seconds * window().toNanos() / 2));
    }

    /** Prepares a JVM for the service that this one loads. It has the same conditions, and the optimising compiler. */
    public static ProcessBuilder fork(Class<?> main, List<String> arguments) {
        List<String> command = new ArrayList<>();
        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        command.addAll(ManagementFactory.getRuntimeMXBean().getInputArguments());
        command.remove(QUICK_COMPILER);
        command.add(main.getName());
        command.addAll(arguments);
        return new ProcessBuilder(command);
    }

    /** Waits until {@link System#nanoTime} reaches the deadline. */
    public static void sleepUntil(long deadline) {
        for (long left; (left = deadline - System.nanoTime()) > 0; ) {
            LockSupport.parkNanos(left);
        }
    }

    /** Makes any failure of the work end the process, as an executor would hide it and the figures be wrong. */
    public static Runnable orDie(Work work) {
        return () -> {
            try {
                work.run();
            } catch (Throwable failure) {
                System.getLogger(Trial.class.getName()).log(System.Logger.Level.ERROR, "The trial failed", failure);
                Runtime.getRuntime().halt(1);
            }
        };
    }

    /** Does the work of a main method, and ends the process with whatever threads it has left running. */
    public static void runAndExit(Work work) {
        orDie(work).run();
        System.exit(0);
    }

    /** Code that may throw. */
    public interface Work {
        void run() throws Exception;
    }
}
