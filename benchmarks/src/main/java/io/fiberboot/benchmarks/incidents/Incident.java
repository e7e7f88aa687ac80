package io.fiberboot.benchmarks.incidents;

/**
 * A line of the suite's table.
 *
 * @param leastThroughput the target, as a multiple of the control's
 * @param isCold whether it gets a JVM that has served nothing
 */
public record Incident(String name, String title, double leastThroughput, boolean isCold, Script script) {
    Incident(String name, String title, Script script) {
        this(name, title, 0.9, false, script);
    }

    Incident withLeastThroughput(double multiple) {
        return new Incident(name, title, multiple, isCold, script);
    }

    Incident cold() {
        return new Incident(name, title, leastThroughput, true, script);
    }

    /** Starts the application, and says what happens to it. */
    interface Script {
        void play(Scene scene) throws Exception;
    }
}
