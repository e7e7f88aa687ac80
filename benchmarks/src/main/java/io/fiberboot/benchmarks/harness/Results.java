package io.fiberboot.benchmarks.harness;

import io.fiberboot.benchmarks.trial.Metric;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;

/** What the trials of one run have reported. */
public final class Results {
    static final String FAILED = "failed";
    static final String NOT_INSTALLED = "not installed";

    private final Map<Probe, List<Map<Metric, Double>>> trials = new HashMap<>();
    private final Map<Probe, String> absences = new HashMap<>();

    Results() {}

    public boolean hasFailures() {
        return absences.containsValue(FAILED);
    }

    void add(Probe probe, Map<Metric, Double> trial) {
        trials.computeIfAbsent(probe, _ -> new ArrayList<>()).add(trial);
    }

    /** Drops the probe's figures too: those of the trials that happened to survive would flatter it. */
    void abandon(Probe probe, String reason) {
        trials.remove(probe);
        absences.put(probe, reason);
    }

    boolean hasTrials(Probe probe) {
        return trials.containsKey(probe);
    }

    boolean isAbandoned(Probe probe) {
        return absences.containsKey(probe);
    }

    String whyAbsent(Probe probe) {
        return absences.getOrDefault(probe, "not measured");
    }

    Optional<Figure> figure(Probe probe, Metric metric) {
        List<Double> repeats = trials.getOrDefault(probe, List.of()).stream()
                .map(trial -> trial.get(metric))
                .filter(Objects::nonNull)
                .toList();
        return repeats.isEmpty() ? Optional.empty() : Optional.of(new Figure(repeats));
    }
}
