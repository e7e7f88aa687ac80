package io.fiberboot.benchmarks.load;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.fiberboot.benchmarks.trial.Cpu;
import io.fiberboot.benchmarks.trial.Trial;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.List;
import java.util.SplittableRandom;
import java.util.random.RandomGenerator;
import java.util.zip.GZIPOutputStream;
import org.springframework.security.crypto.bcrypt.BCrypt;

/** Bulk work as libraries do it: long steps with no checkpoint, beside the urgent calls of {@link Latency}. */
public enum LongSteps implements Workload {
    /** Computes for 50 ms. */
    COMPUTE,
    /** Writes a list of orders with Jackson through gzip. */
    JACKSON,
    /** Hashes one password with BCrypt at its default strength. */
    BCRYPT,
    /** Like {@link #COMPUTE}, and an urgent call has five waits. */
    FIVE_WAITS,
    /** Reads the output of {@code sleep 0.05}, which blocks the thread and not just a virtual thread. */
    SUBPROCESS;

    public static final int COMPUTE_MILLIS = 50;
    public static final int ORDERS = 40_000;

    /** Holds what is built on first use. */
    private static final class Export {
        static final ObjectMapper JSON = new ObjectMapper();
        static final List<Order> ALL = new SplittableRandom(1)
                .longs(ORDERS, 0, 1_000_000)
                .mapToObj(id -> new Order(id, "customer-" + id % 977, id % 10_000 / 100.0))
                .toList();

        private Export() {}
    }

    /** One line of an export. */
    public record Order(long id, String customer, double total) {}

    /** Takes a {@link Dispatch}, one of these, and the size of a pool for bulk work. */
    public static void main(String[] arguments) {
        Trial.runAndExit(() -> new Latency(
                        Dispatch.valueOf(arguments[0]).start(Integer.parseInt(arguments[2])), valueOf(arguments[1]))
                .measure());
    }

    @Override
    public void urgentCall() throws InterruptedException {
        for (int step = 0; step < (this == FIVE_WAITS ? 5 : Latency.URGENT_STEPS); step++) {
            Cpu.burn(Latency.URGENT_MICROS);
            Thread.sleep(1);
        }
    }

    @Override
    public int stepsPerJob() {
        return 1;
    }

    @Override
    public void bulkStep(RandomGenerator random) throws IOException {
        switch (this) {
            case COMPUTE, FIVE_WAITS -> Cpu.burn(COMPUTE_MILLIS * 1_000);
            case JACKSON -> Export.JSON.writeValue(new GZIPOutputStream(OutputStream.nullOutputStream()), Export.ALL);
            case BCRYPT -> BCrypt.hashpw("correct horse", BCrypt.gensalt());
            case SUBPROCESS -> {
                try (InputStream output =
                        new ProcessBuilder("sleep", "0.05").start().getInputStream()) {
                    output.readAllBytes();
                }
            }
        }
    }

    @Override
    public void rehearse() throws IOException {
        if (this == JACKSON || this == BCRYPT) {
            bulkStep(RandomGenerator.getDefault());
        }
    }
}
