package io.fiberboot.benchmarks;

import io.fiberboot.benchmarks.harness.Campaign;
import io.fiberboot.benchmarks.harness.Chart;
import io.fiberboot.benchmarks.harness.LoadChart;
import io.fiberboot.benchmarks.harness.Machine;
import io.fiberboot.benchmarks.harness.Markdown;
import io.fiberboot.benchmarks.harness.Options;
import io.fiberboot.benchmarks.harness.Results;
import io.fiberboot.benchmarks.harness.Row;
import io.fiberboot.benchmarks.harness.Table;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import joptsimple.OptionException;

/** What {@code benchmarks/run} starts. The status is 1 if a trial failed and 2 for bad arguments; a missed target is no error. */
public final class Main {
    private Main() {}

    public static void main(String[] arguments) throws IOException, InterruptedException {
        Options options;
        List<Table> all;
        try {
            options = Options.parse(arguments);
            all = tables(options);
            options.names().forEach(name -> requireKnown(name, rows(all)));
        } catch (OptionException | IllegalArgumentException mistake) {
            System.err.println(mistake.getMessage() + ". See benchmarks/run --help.");
            System.exit(2);
            return;
        }
        if (options.help()) {
            System.out.println(Options.USAGE);
            rows(all).stream().map(Row::name).distinct().forEach(System.out::println);
        } else {
            System.exit(run(all, options).hasFailures() ? 1 : 0);
        }
    }

    private static List<Table> tables(Options options) {
        return Stream.of(
                        ServiceTables.all(options),
                        new OverloadTables(options).all(),
                        IncidentTables.all(options),
                        ChainTables.all(options),
                        TenantTables.all(),
                        MicroTables.all(),
                        LatencyTables.all(),
                        OvertakingTables.all(),
                        SchedulerTables.all(),
                        SpringTables.all(),
                        options.quick() ? DatabaseTables.few() : DatabaseTables.all())
                .flatMap(List::stream)
                .toList();
    }

    private static List<Row> rows(List<Table> tables) {
        return tables.stream().flatMap(table -> table.rows().stream()).toList();
    }

    private static void requireKnown(String name, List<Row> rows) {
        if (rows.stream().noneMatch(row -> row.isUnder(name))) {
            throw new IllegalArgumentException("There is no benchmark named '" + name + "'");
        }
    }

    private static Results run(List<Table> all, Options options) throws IOException, InterruptedException {
        List<Table> tables = all.stream()
                .map(table -> table.select(options.names()))
                .filter(table -> !table.rows().isEmpty())
                .toList();
        String machine = Machine.describe();
        Results results;
        try (PrintStream log = new PrintStream("target/trials.log", StandardCharsets.UTF_8)) {
            results = new Campaign(options, log).measure(tables);
        }
        String report = new Markdown(results).report(tables, machine, options);
        System.out.writeBytes(report.getBytes(StandardCharsets.UTF_8));
        Files.writeString(Path.of("target/results.md"), report);

        draw("unmarked.svg", ServiceTables.unmarked(), tables, table -> Chart.of(results, table));
        draw("service.svg", ServiceTables.marked(), tables, table -> Chart.of(results, table));
        Table curve = new OverloadTables(options).besidePeers().select(List.of(OverloadTables.CURVE));
        draw("overload.svg", curve, tables, table -> LoadChart.of(results, table));
        return results;
    }

    /** Draws the rows of a table that were measured, if there are any. */
    private static void draw(String file, Table whole, List<Table> measured, Function<Table, String> chart)
            throws IOException {
        Path path = Path.of("target", file);
        Files.deleteIfExists(path);
        List<Row> rows = whole.rows().stream().filter(rows(measured)::contains).toList();
        if (!rows.isEmpty()) {
            Files.writeString(path, chart.apply(new Table(whole.title(), whole.note(), rows)));
        }
    }
}
