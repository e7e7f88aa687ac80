package io.fiberboot.benchmarks.harness;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The results as tables. */
public final class Markdown {
    private static final String MET = "yes";
    private static final String MISSED = "**no**";
    private static final String UNKNOWN = "unknown";

    private final Results results;

    public Markdown(Results results) {
        this.results = results;
    }

    public String report(List<Table> tables, String machine, Options options) {
        List<String> flags = new ArrayList<>(Launcher.FLAGS);
        flags.addAll(options.jvm());
        String conditions =
                "%s, with `%s` and a fixed heap of %s (%s for Skynet). Fresh processes for each figure: %d. Warm-up %d ms, window %d ms."
                        .formatted(
                                machine,
                                String.join(" ", flags),
                                Launcher.HEAP,
                                Launcher.LARGE_HEAP,
                                options.repeats(),
                                options.warmUp().toMillis(),
                                options.window().toMillis());
        String legend =
                "A cell gives the median and the range. A peer's ends with our figure as a multiple of its own.";
        String caution = options.quick() ? " **This was a quick run, too short for the figures to mean much.**" : "";
        return "# Benchmarks\n\n" + conditions + "\n" + legend + caution + "\n"
                + tables.stream().map(this::table).collect(Collectors.joining());
    }

    String table(Table table) {
        String body = switch (table.layout()) {
            case LINE_FOR_EACH_ROW -> lineForEachRow(table);
            case METRICS_ACROSS -> metricsAcross(table);
            case CONTENDERS_ACROSS -> grid(casesAndContenders(table, "Case"));
            case CASES_ACROSS -> grid(transposed(casesAndContenders(table, "Set-up")));
        };
        return "\n## " + table.title() + "\n\n" + table.note().strip() + "\n\n" + body;
    }

    /** Returns the headings, and a line for each case. */
    private List<List<String>> casesAndContenders(Table table, String corner) {
        List<List<String>> lines = new ArrayList<>();
        lines.add(between(corner, table.headings().stream(), "Met"));
        for (List<Row> rows : table.cases()) {
            Stream<String> cells = table.headings().stream().map(heading -> figuresOf(heading, rows));
            lines.add(between(rows.getFirst().work(), cells, verdict(rows)));
        }
        return lines;
    }

    /** Gives a contender's figure in each row, in bold if it is ours and misses a target. */
    private String figuresOf(String heading, List<Row> rows) {
        List<String> figures = new ArrayList<>();
        for (Row row : rows) {
            Probe probe = row.probe(heading).orElse(null);
            if (probe == null) {
                continue;
            }
            if (!results.hasTrials(probe)) {
                return results.whyAbsent(probe);
            }
            String figure =
                    results.figure(probe, row.metric()).map(Figure::toString).orElse("–");
            boolean missed = heading.equals(Row.OURS) && verdict(List.of(row)).equals(MISSED);
            figures.add(missed ? "**" + figure + "**" : figure);
        }
        return String.join(" / ", figures);
    }

    private static List<String> between(String first, Stream<String> middle, String last) {
        return Stream.concat(Stream.concat(Stream.of(first), middle), Stream.of(last))
                .toList();
    }

    private static List<List<String>> transposed(List<List<String>> lines) {
        return IntStream.range(0, lines.getFirst().size())
                .mapToObj(column -> lines.stream().map(line -> line.get(column)).toList())
                .toList();
    }

    private static String grid(List<List<String>> lines) {
        StringBuilder text = header(List.of(), lines.getFirst(), List.of());
        lines.stream().skip(1).forEach(cells -> text.append(line(cells)));
        return text.toString();
    }

    private String metricsAcross(Table table) {
        StringBuilder text = header(List.of("Work"), table.columns(), List.of("Met"));
        for (List<Row> rows : table.cases()) {
            List<String> cells = new ArrayList<>(List.of(rows.getFirst().work()));
            rows.forEach(row -> cells.add(sideBySide(row)));
            cells.add(verdict(rows));
            text.append(line(cells));
        }
        return text.toString();
    }

    /** Gives our figure and then the peers', in bold if ours misses a target. */
    private String sideBySide(Row row) {
        String figures = row.entries().stream()
                .map(entry -> results.figure(entry.probe(), row.metric())
                        .map(Figure::toString)
                        .orElse(results.whyAbsent(entry.probe())))
                .collect(Collectors.joining(" / "));
        return verdict(List.of(row)).equals(MISSED) ? "**" + figures + "**" : figures;
    }

    private String verdict(List<Row> rows) {
        List<Optional<Boolean>> met = rows.stream()
                .flatMap(row -> row.targets().stream()
                        .map(target -> target.value(row, results).map(target::isMetBy)))
                .toList();
        if (met.isEmpty()) {
            return "";
        }
        if (met.contains(Optional.of(false))) {
            return MISSED;
        }
        return met.contains(Optional.<Boolean>empty()) ? UNKNOWN : MET;
    }

    private String lineForEachRow(Table table) {
        StringBuilder text = header(List.of("Work"), table.headings(), List.of("Target", "Met"));
        for (Row row : table.rows()) {
            List<String> cells =
                    new ArrayList<>(List.of(row.work() + ", " + row.metric().unit()));
            table.headings().forEach(heading -> cells.add(cell(row, heading)));
            cells.add(forEachTarget(row, target -> target.describe(row)));
            cells.add(forEachTarget(row, target -> verdict(row, target)));
            text.append(line(cells));
        }
        return text.toString();
    }

    private String cell(Row row, String heading) {
        return row.probe(heading)
                .map(probe -> results.figure(probe, row.metric())
                        .map(figure -> figure + (heading.equals(Row.OURS) ? "" : ratio(row, figure)))
                        .orElse(results.whyAbsent(probe)))
                .orElse("");
    }

    private String ratio(Row row, Figure peer) {
        return results.figure(row.ours(), row.metric())
                .filter(_ -> peer.median() > 0)
                .map(ours -> ", " + Figure.format(ours.median() / peer.median()) + "×")
                .orElse("");
    }

    private String verdict(Row row, Target target) {
        Optional<Double> measured = target.value(row, results);
        return measured.map(value -> (target.isMetBy(value) ? MET : MISSED)
                        + (target.peers().isEmpty() ? "" : " (" + Figure.format(value) + "×)"))
                .orElse(UNKNOWN);
    }

    private static String forEachTarget(Row row, Function<Target, String> text) {
        return row.targets().stream().map(text).collect(Collectors.joining("; "));
    }

    private static StringBuilder header(List<String> first, List<String> middle, List<String> last) {
        List<String> headings =
                Stream.of(first, middle, last).flatMap(List::stream).toList();
        return new StringBuilder(line(headings)).append(line(Collections.nCopies(headings.size(), "---")));
    }

    private static String line(List<String> cells) {
        return "| " + String.join(" | ", cells) + " |\n";
    }
}
