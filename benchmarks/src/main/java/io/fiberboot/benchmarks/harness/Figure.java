package io.fiberboot.benchmarks.harness;

import java.math.BigDecimal;
import java.math.MathContext;
import java.util.List;

/** The repeats of one measurement, in ascending order. */
record Figure(List<Double> repeats) {
    Figure {
        repeats = repeats.stream().sorted().toList();
    }

    double median() {
        return (repeats.get((repeats.size() - 1) / 2) + repeats.get(repeats.size() / 2)) / 2;
    }

    /** Gives the median and, where there are repeats, their range. */
    @Override
    public String toString() {
        String range = " (" + format(repeats.getFirst()) + "–" + format(repeats.getLast()) + ")";
        return format(median()) + (repeats.size() > 1 ? range : "");
    }

    /** Rounds to three digits, or to a whole number if that is longer. */
    static String format(double value) {
        if (!Double.isFinite(value)) {
            return Double.toString(value);
        }
        return Math.abs(value) >= 100
                ? Long.toString(Math.round(value))
                : BigDecimal.valueOf(value)
                        .round(new MathContext(3))
                        .stripTrailingZeros()
                        .toPlainString();
    }
}
