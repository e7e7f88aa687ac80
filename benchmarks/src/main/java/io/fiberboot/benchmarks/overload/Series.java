package io.fiberboot.benchmarks.overload;

/** Cells that differ only in their load, and so can share one backlog. The timeout is in seconds. */
public record Series(Kind kind, Manner manner, int timeout) {
    static final String SCRIPT = "load";

    /** Returns the name of the cell with this multiple of the capacity. */
    public String cell(double load) {
        return String.join(":", SCRIPT, kind.name(), manner.name(), Integer.toString(timeout), Double.toString(load));
    }

    static Series of(String cell) {
        String[] parts = cell.split(":", -1);
        return new Series(Kind.valueOf(parts[1]), Manner.valueOf(parts[2]), Integer.parseInt(parts[3]));
    }

    static double load(String cell) {
        return Double.parseDouble(cell.substring(cell.lastIndexOf(':') + 1));
    }
}
