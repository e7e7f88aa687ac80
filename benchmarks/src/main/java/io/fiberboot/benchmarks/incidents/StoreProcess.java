package io.fiberboot.benchmarks.incidents;

import io.fiberboot.benchmarks.trial.ServerProcess;
import java.io.IOException;
import java.time.Duration;
import java.util.List;

/** The JVM in which instances of the {@link Store} run. */
final class StoreProcess implements AutoCloseable {
    private final ServerProcess process;

    StoreProcess() throws IOException {
        process = new ServerProcess(Store.class, List.of());
    }

    /** Returns the port of the new instance. Of two settings with one key, the later holds. */
    int start(List<String> settings) throws IOException {
        return (int) process.order(settings.toArray());
    }

    /** Returns when the instance has stopped. */
    void stop(int port) throws IOException {
        process.order(Store.STOP, port);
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

    @Override
    public void close() {
        process.close();
    }
}
