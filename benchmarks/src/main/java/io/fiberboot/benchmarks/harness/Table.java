package io.fiberboot.benchmarks.harness;

import java.util.List;

/**
 * Rows that belong together, and a note on how they are measured.
 *
 * @param columns if there are any, the rows of one name share a line, and stand under these headings
 */
public record Table(String title, String note, List<Row> rows, List<String> columns) {
    public Table(String title, String note, List<Row> rows) {
        this(title, note, rows, List.of());
    }

    /** Keeps the rows under any of the paths, or all if there are none. */
    public Table select(List<String> paths) {
        return new Table(
                title,
                note,
                rows.stream()
                        .filter(row -> paths.isEmpty() || paths.stream().anyMatch(row::isUnder))
                        .toList(),
                columns);
    }

    List<String> headings() {
        return rows.stream()
                .flatMap(row -> row.entries().stream())
                .map(Entry::heading)
                .distinct()
                .toList();
    }
}
