package io.fiberboot.benchmarks.harness;

import io.fiberboot.benchmarks.trial.Metric;
import java.io.PrintStream;
import java.time.Duration;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.profile.GCProfiler;
import org.openjdk.jmh.results.RunResult;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.format.OutputFormatFactory;
import org.openjdk.jmh.runner.options.ChainedOptionsBuilder;
import org.openjdk.jmh.runner.options.CommandLineOptionException;
import org.openjdk.jmh.runner.options.CommandLineOptions;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.TimeValue;
import org.openjdk.jmh.runner.options.VerboseMode;

/** One JMH fork, which gives the average time of an operation unless the benchmark asks for single shots. */
final class JmhTrial {
    private JmhTrial() {}

    static Map<Metric, Double> run(Probe.Jmh probe, Options options, List<String> flags, PrintStream log)
            throws CommandLineOptionException, RunnerException {
        boolean singleShot = probe.isSingleShot();
        CommandLineOptions given = new CommandLineOptions(options.jmh().toArray(String[]::new));
        ChainedOptionsBuilder builder = new OptionsBuilder()
                .parent(given)
                .include(Pattern.quote(probe.benchmark().getName() + "."))
                .mode(singleShot ? Mode.SingleShotTime : Mode.AverageTime)
                .timeUnit(singleShot ? TimeUnit.MILLISECONDS : TimeUnit.NANOSECONDS)
                .forks(given.getForkCount().orElse(1))
                .warmupIterations(
                        given.getWarmupIterations().orElse(singleShot ? options.warmUpRounds() : 2 * probe.warmUps()))
                .warmupTime(given.getWarmupTime().orElse(time(options.warmUp().dividedBy(3))))
                .measurementIterations(given.getMeasurementIterations().orElse(singleShot ? options.rounds() : 2))
                .measurementTime(
                        given.getMeasurementTime().orElse(time(options.window().dividedBy(4))))
                .timeout(given.getTimeout().orElse(TimeValue.minutes(1)))
                .jvmArgs(flags.toArray(String[]::new))
                .jvmArgsAppend(probe.flags().toArray(String[]::new))
                .addProfiler(GCProfiler.class)
                .shouldFailOnError(true);
        probe.parameters().forEach(builder::param);

        // Whoever passes options to JMH wants to see what its profilers print.
        PrintStream output = options.jmh().isEmpty() ? log : System.err;
        RunResult result = new Runner(
                        builder.build(), OutputFormatFactory.createFormatInstance(output, VerboseMode.NORMAL))
                .runSingle();
        Map<Metric, Double> metrics = new EnumMap<>(Metric.class);
        metrics.put(
                singleShot ? Metric.MILLIS : Metric.NANOS,
                result.getPrimaryResult().getScore());
        var allocation = result.getSecondaryResults().get("gc.alloc.rate.norm");
        if (allocation != null) {
            metrics.put(Metric.BYTES, allocation.getScore());
        }
        return metrics;
    }

    private static TimeValue time(Duration duration) {
        return TimeValue.microseconds(duration.toNanos() / 1_000);
    }
}
