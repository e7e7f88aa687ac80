package io.fiberboot.benchmarks.service;

import io.fiberboot.algorithm.SharedWork;
import io.fiberboot.benchmarks.trial.Cpu;
import io.fiberboot.benchmarks.trial.Metric;
import io.fiberboot.benchmarks.trial.Trial;
import io.fiberboot.fiber.FiberManager;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.concurrent.TimeUnit;
import org.HdrHistogram.Histogram;

/** An urgent fiber's round trip over a socket, while ordinary virtual threads keep the JDK's own scheduler busy. */
public final class BusyVirtualThreads {
    public static final int THREADS = 200;
    public static final int STEP_MICROS = 5_000;

    private BusyVirtualThreads() {}

    public static void main(String[] arguments) {
        Trial.runAndExit(() -> {
            FiberManager manager = FiberManager.builder(SharedWork.factory())
                    .threads(Trial.threads())
                    .build();
            ServerSocket server = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
            Socket client = new Socket(server.getInetAddress(), server.getLocalPort());
            Socket accepted = server.accept();
            Thread.ofPlatform().start(Trial.orDie(() -> echoLate(accepted)));
            for (int thread = 0; thread < THREADS; thread++) {
                Thread.startVirtualThread(Trial.orDie(BusyVirtualThreads::computeForEver));
            }
            Thread.sleep(Trial.warmUp());
            long patience = 2 * Trial.window().toMillis();
            Metric.P50.report(manager.fiber()
                    .priority(10)
                    .spawn(() -> medianMillis(client))
                    .completeOnTimeout((double) patience, patience, TimeUnit.MILLISECONDS)
                    .join());
        });
    }

    private static void computeForEver() throws InterruptedException {
        while (true) {
            Cpu.burn(STEP_MICROS);
            Thread.sleep(1);
        }
    }

    /** Takes a millisecond, so that the fiber has always begun to wait. */
    private static void echoLate(Socket socket) throws IOException, InterruptedException {
        for (int read; (read = socket.getInputStream().read()) >= 0; ) {
            Thread.sleep(1);
            socket.getOutputStream().write(read);
        }
    }

    private static double medianMillis(Socket socket) throws IOException {
        Histogram trips = new Histogram(TimeUnit.MINUTES.toNanos(10), 3);
        long end = System.nanoTime() + Trial.window().toNanos();
        for (long start; (start = System.nanoTime()) - end < 0; ) {
            socket.getOutputStream().write(1);
            if (socket.getInputStream().read() != 1) {
                throw new IOException("The echo is wrong");
            }
            trips.recordValue(System.nanoTime() - start);
        }
        return trips.getValueAtPercentile(50) / 1e6;
    }
}
