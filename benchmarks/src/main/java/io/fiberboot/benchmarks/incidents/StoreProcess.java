package io.fiberboot.benchmarks.incidents;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.fiberboot.benchmarks.trial.Trial;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.PrintStream;
import java.time.Duration;
import java.util.List;

/** The JVM in which instances of the {@link Store} run. */
final class StoreProcess implements AutoCloseable {
    private final Process process;
    private final PrintStream orders;
    private final BufferedReader answers;

    StoreProcess() throws IOException {
        process = Trial.fork(Store.class, List.of())
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start();
        orders = new PrintStream(process.getOutputStream(), true, UTF_8);
        answers = process.inputReader(UTF_8);
    }

    /** Returns the port of the new instance. Of two settings with one key, the later holds. */
    int start(List<String> settings) throws IOException {
        return order(Store.START + String.join("\t", settings));
    }

    /** Returns when the instance has stopped. */
    void stop(int port) throws IOException {
        order(Integer.toString(port));
    }

    void pause(Duration time) throws IOException, InterruptedException {
        signal("STOP");
        try {
            Thread.sleep(time);
        } finally {
            signal("CONT");
        }
    }

    /** Uses the shell's own {@code kill}, as a small image has no other. */
    private void signal(String name) throws IOException, InterruptedException {
        if (new ProcessBuilder("sh", "-c", "kill -" + name + " " + process.pid())
                        .start()
                        .waitFor()
                != 0) {
            throw new IOException("Could not send SIG" + name + " to the application");
        }
    }

    /** Passes on whatever else the JVM has printed. */
    private int order(String order) throws IOException {
        orders.println(order);
        for (String line; (line = answers.readLine()) != null; ) {
            if (line.startsWith(Store.ANSWER)) {
                return Integer.parseInt(line.substring(Store.ANSWER.length()));
            }
            System.out.println(line);
        }
        throw new IOException("The application's JVM has ended");
    }

    @Override
    public void close() {
        process.destroyForcibly().onExit().join();
    }
}
