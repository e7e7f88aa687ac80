package io.fiberboot.benchmarks.harness;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.stream.Collectors;

/**
 * Rows that belong together, and a note on how they are measured.
 *
 * @param columns the headings of the {@link Layout#METRICS_ACROSS}
 */
public record Table(String title, String note, List<Row> rows, Layout layout, List<String> columns) {
    /** In all but the first, the rows of one name make one case, and a cell has several figures. */
    public enum Layout {
        LINE_FOR_EACH_ROW,
        METRICS_ACROSS,
        CONTENDERS_ACROSS,
        CASES_ACROSS
    }

    public Table(String title, String note, List<Row> rows) {
        this(title, note, rows, Layout.LINE_FOR_EACH_ROW);
    }

    public Table(String title, String note, List<Row> rows, Layout layout) {
        this(title, note, rows, layout, List.of());
    }

    public Table(String title, String note, List<Row> rows, List<String> columns) {
        this(title, note, rows, Layout.METRICS_ACROSS, columns);
    }

    /** Keeps the rows under any of the paths, or all if there are none. */
    public Table select(List<String> paths) {
        List<Row> selected = rows.stream()
                .filter(row -> paths.isEmpty() || paths.stream().anyMatch(row::isUnder))
                .toList();
        return new Table(title, note, selected, layout, columns);
    }

    List<String> headings() {
        return rows.stream()
                .flatMap(row -> row.entries().stream())
                .map(Entry::heading)
                .distinct()
                .toList();
    }

    /** Returns the rows of each name. */
    List<List<Row>> cases() {
        return List.copyOf(rows.stream()
                .collect(Collectors.groupingBy(Row::name, LinkedHashMap::new, Collectors.toList()))
                .values());
    }
}
