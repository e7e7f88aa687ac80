package io.fiberboot.benchmarks.harness;

import io.fiberboot.benchmarks.trial.Cpu;
import io.fiberboot.benchmarks.trial.Metric;
import io.fiberboot.benchmarks.trial.NeedsVariable;
import io.fiberboot.benchmarks.trial.Trial;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Runs one trial in a fresh process. The JVMs of a row all get the same heap and collector. */
final class Launcher {
    /** A fixed heap, touched in advance, keeps resizing and page faults out of the figures. */
    static final List<String> FLAGS = List.of("-XX:+UseG1GC", "-XX:+AlwaysPreTouch");

    static final String HEAP = "512m";
    static final String LARGE_HEAP = "2g";

    private static final Pattern REPORTED = Pattern.compile("^([A-Z0-9]+)=(\\S+)$", Pattern.MULTILINE);

    private final Options options;
    private final PrintStream log;
    private final String calibration = Cpu.calibrate();
    private final Map<Toolchain, Boolean> installed = new EnumMap<>(Toolchain.class);

    Launcher(Options options, PrintStream log) {
        this.options = options;
        this.log = log;
    }

    /** Builds a peer program when it is first needed, and returns false if a toolchain or server is missing. */
    boolean prepare(Probe probe) throws IOException, InterruptedException {
        if (probe instanceof Probe.Program program && program.main().isAnnotationPresent(NeedsVariable.class)) {
            return System.getenv(
                            program.main().getAnnotation(NeedsVariable.class).value())
                    != null;
        }
        if (!(probe instanceof Probe.Native peer)) {
            return true;
        }
        Toolchain toolchain = peer.toolchain();
        if (!installed.containsKey(toolchain)) {
            boolean present = execute(toolchain.check()).succeeded();
            if (present) {
                execute(toolchain.build()).metrics();
            }
            installed.put(toolchain, present);
        }
        return installed.getOrDefault(toolchain, false);
    }

    Map<Metric, Double> measure(Probe probe) throws Exception {
        return switch (probe) {
            case Probe.Jmh jmh ->
                JmhTrial.run(jmh, options, flags(jmh.threads(), jmh.isSingleShot() ? LARGE_HEAP : HEAP), log);
            case Probe.Program(Class<?> main, int threads, List<String> arguments, List<String> own) -> {
                List<String> command = new ArrayList<>();
                command.add(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString());
                command.addAll(flags(threads, HEAP));
                command.addAll(own);
                command.add(main.getName());
                command.addAll(arguments);
                yield execute(command).metrics();
            }
            case Probe.Native(Toolchain toolchain, int threads, String work) ->
                execute(Stream.of(toolchain.program(), work, threads, options.warmUpRounds(), options.rounds())
                                .map(String::valueOf)
                                .toList())
                        .metrics();
        };
    }

    private List<String> flags(int threads, String heap) {
        return Stream.of(
                        FLAGS,
                        Trial.flags(threads, options.warmUp(), options.window()),
                        List.of("-Xms" + heap, "-Xmx" + heap, calibration),
                        Cpu.FLAGS,
                        options.jvm())
                .flatMap(List::stream)
                .toList();
    }

    private Exit execute(List<String> command) throws IOException, InterruptedException {
        log.println("$ " + String.join(" ", command));
        Path output = Path.of("target", "trial.out");
        ProcessBuilder builder =
                new ProcessBuilder(command).redirectErrorStream(true).redirectOutput(output.toFile());
        builder.environment().put("CLASSPATH", System.getProperty("java.class.path"));
        Process process = builder.start();
        Duration patience =
                options.warmUp().plus(options.window().multipliedBy(2)).plusMinutes(2);
        if (!process.waitFor(patience.toSeconds(), TimeUnit.SECONDS)) {
            log.println("Stopped after " + patience.toSeconds() + " s");
            process.destroyForcibly();
        }
        Exit exit = new Exit(process.waitFor(), Files.readString(output));
        log.print(exit.output());
        return exit;
    }

    private record Exit(int status, String output) {
        boolean succeeded() {
            return status == 0;
        }

        Map<Metric, Double> metrics() throws IOException {
            if (!succeeded()) {
                throw new IOException("The process ended with status " + status + ":\n" + output);
            }
            Map<Metric, Double> metrics = new EnumMap<>(Metric.class);
            REPORTED.matcher(output)
                    .results()
                    .forEach(line -> metrics.put(Metric.valueOf(line.group(1)), Double.valueOf(line.group(2))));
            return metrics;
        }
    }
}
