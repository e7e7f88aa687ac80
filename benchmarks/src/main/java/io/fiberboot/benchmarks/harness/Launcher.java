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
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Runs one trial in a fresh process. The JVMs of a row all get the same heap and collector. */
final class Launcher {
    /** A fixed heap, touched in advance, keeps resizing and page faults out of the figures. */
    static final List<String> FLAGS = List.of("-XX:+UseG1GC", "-XX:+AlwaysPreTouch");

    static final String HEAP = "512m";
    static final String LARGE_HEAP = "2g";

    private final Options options;
    private final PrintStream log;
    private final String calibration = Cpu.calibrate();
    private final Map<Probe.Program, List<Exit>> runs = new HashMap<>();
    private final Map<Probe.Program, Set<String>> selected = new HashMap<>();
    private final Map<Probe.Cell, Integer> runsRead = new HashMap<>();
    private final Map<Toolchain, Boolean> installed = new EnumMap<>(Toolchain.class);

    Launcher(Options options, PrintStream log) {
        this.options = options;
        this.log = log;
    }

    /** Adds a cell to those that each run of its program measures. */
    void select(Probe.Cell cell) {
        selected.computeIfAbsent(cell.program(), _ -> new LinkedHashSet<>()).add(cell.name());
    }

    /** Builds a peer program when it is first needed, and returns false if a toolchain or server is missing. */
    boolean prepare(Probe probe) throws IOException, InterruptedException {
        if (probe instanceof Probe.Cell cell) {
            return prepare(cell.program());
        }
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
            case Probe.Program program -> run(program).metrics();
            case Probe.Cell cell -> nextRunFor(cell).metrics(cell.name() + " ");
            case Probe.Native(Toolchain toolchain, int threads, String work) ->
                execute(Stream.of(toolchain.program(), work, threads, options.warmUpRounds(), options.rounds())
                                .map(String::valueOf)
                                .toList())
                        .metrics();
        };
    }

    private Exit nextRunFor(Probe.Cell cell) throws IOException, InterruptedException {
        List<Exit> made = runs.computeIfAbsent(cell.program(), _ -> new ArrayList<>());
        int number = runsRead.merge(cell, 1, Integer::sum);
        if (made.size() < number) {
            made.add(run(cell.program().withFlag(Trial.cellsFlag(selected.getOrDefault(cell.program(), Set.of())))));
        }
        return made.get(number - 1);
    }

    private Exit run(Probe.Program program) throws IOException, InterruptedException {
        List<String> command = new ArrayList<>();
        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        command.addAll(flags(program.threads(), HEAP));
        command.addAll(program.flags());
        command.add(program.main().getName());
        command.addAll(program.arguments());
        return execute(command);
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
                options.warmUp().plus(options.window()).multipliedBy(20).plusMinutes(5);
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
            return metrics("");
        }

        Map<Metric, Double> metrics(String prefix) throws IOException {
            if (!succeeded()) {
                throw new IOException("The process ended with status " + status + ":\n" + output);
            }
            Map<Metric, Double> metrics = new EnumMap<>(Metric.class);
            Pattern.compile("^" + Pattern.quote(prefix) + "([A-Z0-9]+)=(\\S+)$", Pattern.MULTILINE)
                    .matcher(output)
                    .results()
                    .forEach(line -> metrics.put(Metric.valueOf(line.group(1)), Double.valueOf(line.group(2))));
            return metrics;
        }
    }
}
