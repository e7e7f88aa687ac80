package io.fiberboot.benchmarks.incidents;

/**
 * A line of the suite's table.
 *
 * @param leastThroughput the target, as a multiple of the control's
 * @param isCold whether it gets a JVM that has served nothing
 * @param isSpared whether no request that counts may fail, even if some do in the control
 */
public record Incident(
        String name, String title, double leastThroughput, boolean isCold, boolean isSpared, Script script) {
    Incident(String name, String title, Script script) {
        this(name, title, 0.9, false, false, script);
    }

    Incident withLeastThroughput(double multiple) {
        return new Incident(name, title, multiple, isCold, isSpared, script);
    }

    Incident cold() {
        return new Incident(name, title, leastThroughput, true, isSpared, script);
    }

    Incident spared() {
        return new Incident(name, title, leastThroughput, isCold, true, script);
    }

    /** Starts the application, and says what happens to it. */
    interface Script {
        void play(Scene scene) throws Exception;
    }
}
