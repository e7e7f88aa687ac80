package io.fiberboot.benchmarks.harness;

import java.util.List;

/** Rows that belong together, and a note on how they are measured. */
public record Table(String title, String note, List<Row> rows) {
    /** Keeps the rows under any of the paths, or all if there are none. */
    public Table select(List<String> paths) {
        return new Table(
                title,
                note,
                rows.stream()
                        .filter(row -> paths.isEmpty() || paths.stream().anyMatch(row::isUnder))
                        .toList());
    }

    List<String> headings() {
        return rows.stream()
                .flatMap(row -> row.entries().stream())
                .map(Entry::heading)
                .distinct()
                .toList();
    }
}
