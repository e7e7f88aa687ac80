package io.fiberboot.benchmarks.harness;

import io.fiberboot.benchmarks.trial.Metric;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * One comparison.
 *
 * @param name a path, such as {@code matrix/jdbc/50ms}, by which the command line selects the row
 */
public record Row(String name, String work, Metric metric, Probe ours, List<Entry> peers, List<Target> targets) {
    static final String OURS = "Ours";

    public Row(String name, String work, Metric metric, Probe ours, List<Entry> peers, Target... targets) {
        this(name, work, metric, ours, peers, List.of(targets));
    }

    /** Tells whether the path is this row's name, or leads to it. */
    public boolean isUnder(String path) {
        return isUnder(name, path);
    }

    public static boolean isUnder(String name, String path) {
        return (name + "/").startsWith(path.endsWith("/") ? path : path + "/");
    }

    List<Entry> entries() {
        return Stream.concat(Stream.of(new Entry(OURS, ours)), peers.stream()).toList();
    }

    Optional<Probe> probe(String heading) {
        return entries().stream()
                .filter(entry -> entry.heading().equals(heading))
                .findFirst()
                .map(Entry::probe);
    }

    Probe peer(String heading) {
        return probe(heading)
                .orElseThrow(() -> new IllegalArgumentException(name + " has no column '" + heading + "'"));
    }
}
