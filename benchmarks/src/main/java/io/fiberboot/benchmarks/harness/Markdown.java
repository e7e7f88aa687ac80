package io.fiberboot.benchmarks.harness;

import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Collectors;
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
        return "\n## " + table.title() + "\n\n" + table.note().strip() + "\n\n"
                + (table.columns().isEmpty() ? lineForEachRow(table) : lineForEachName(table));
    }

    private String lineForEachName(Table table) {
        StringBuilder text = header(List.of("Work"), table.columns(), List.of("Met"));
        Map<String, List<Row>> lines = table.rows().stream()
                .collect(Collectors.groupingBy(Row::name, LinkedHashMap::new, Collectors.toList()));
        for (List<Row> rows : lines.values()) {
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
        return row.entries().stream()
                .filter(entry -> entry.heading().equals(heading))
                .findFirst()
                .map(entry -> results.figure(entry.probe(), row.metric())
                        .map(figure -> figure + (heading.equals(Row.OURS) ? "" : ratio(row, figure)))
                        .orElse(results.whyAbsent(entry.probe())))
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
