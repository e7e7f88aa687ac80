package io.fiberboot.brokers;

import io.fiberboot.annotation.FiberAsync;
import io.fiberboot.fiber.Fiber;
import java.io.BufferedReader;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.util.concurrent.Semaphore;
import org.springframework.amqp.rabbit.annotation.RabbitListener;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.messaging.handler.annotation.Header;

/**
 * An application in a JVM of its own, which notes in a journal when each job begins and ends. Each line of its input
 * says how many more bulk jobs may end, and it halts when the input does.
 */
class Worker {
    static final int PLENTY = 1_000_000;

    private static final Semaphore allowance = new Semaphore(0);

    private final OutputStream journal;

    Worker(@Value("${journal}") String journal) throws IOException {
        this.journal = new FileOutputStream(journal, true);
    }

    public static void main(String[] settings) throws IOException {
        // So the jobs that are under way at a SIGTERM end while the application is closing.
        Runtime.getRuntime().addShutdownHook(new Thread(() -> allowance.release(PLENTY)));
        try {
            Applications.start(Worker.class, settings);
            BufferedReader input = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
            for (String line = input.readLine(); line != null; line = input.readLine()) {
                allowance.release(Integer.parseInt(line));
            }
        } finally {
            Runtime.getRuntime().halt(1);
        }
    }

    @RabbitListener(queues = "${jobs.queue}")
    @FiberAsync(group = "jobs", priorityExpression = "#priority", tenantExpression = "#tenant")
    public Fiber<Void> on(
            String job,
            @Header(name = "priority", required = false) Integer priority,
            @Header(name = "tenant", required = false) String tenant)
            throws Exception {
        handle(job);
        return Fiber.completed(null);
    }

    private void handle(String job) throws Exception {
        note("begin " + job);
        if (!job.equals("urgent")) {
            allowance.acquire();
            Thread.sleep(10);
        }
        note("end " + job);
    }

    private void note(String line) throws IOException {
        journal.write((line + "\n").getBytes(StandardCharsets.UTF_8));
    }
}
