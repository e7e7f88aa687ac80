package io.fiberboot.brokers;

import static io.fiberboot.brokers.Applications.numbers;
import static io.fiberboot.brokers.Applications.patiently;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;
import org.junit.jupiter.api.io.TempDir;

/** Two JVMs share a priority queue that holds 10,000 bulk messages. */
@Timeout(240)
@EnabledIfEnvironmentVariable(named = TestQueue.URL, matches = ".+")
class TwoMachinesTest {
    private static final int BULK = 10_000;
    private static final int AT_ONCE = 50;
    private static final int PREFETCH = 250;

    private final List<Process> workers = new ArrayList<>();
    private Path journal;
    private TestQueue queue;
    private int allowed;

    @BeforeEach
    void startTwoWorkersOnABacklog(@TempDir Path folder) throws Exception {
        journal = Files.createFile(folder.resolve("journal"));
        queue = new TestQueue();
        startWorker();
        startWorker();
        queue.send(numbers(BULK), 0, Map.of("tenant", "acme"));
        patiently().until(() -> jobs("begin").size() == 2 * AT_ONCE && queue.ready() == BULK - 2 * PREFETCH);
    }

    @AfterEach
    void stop() throws Exception {
        for (Process worker : workers) {
            worker.destroyForcibly().waitFor();
        }
        queue.close();
    }

    @Test
    void urgentMessageOvertakesTheBacklogAndACrashLosesNothing() throws Exception {
        queue.send(List.of("urgent"), 9, Map.of());
        // Fewer than wait in the worker's group, so the message must overtake there as well as in the broker.
        while (allowed < PREFETCH - AT_ONCE - 10 && !jobs("end").contains("urgent")) {
            allow(0, 1);
            patiently().until(() -> queue.ready() <= BULK + 1 - 2 * PREFETCH - allowed);
        }
        assertThat(jobs("end").contains("urgent")).as("urgent has ended").isTrue();

        allow(0, 1000);
        allow(1, 1000);
        patiently().until(() -> jobs("begin").size() == allowed + 1 + 2 * AT_ONCE);
        workers.getFirst().destroyForcibly().waitFor();
        allow(1, Worker.PLENTY);

        patiently().until(() -> new HashSet<>(jobs("end")).size() == BULK + 1);
        assertThat(jobs("begin").size())
                .as("with those that the crash cut short")
                .isGreaterThanOrEqualTo(BULK + 1 + AT_ONCE);
    }

    @Test
    void noMessageIsHandledTwiceAfterASigterm() throws Exception {
        allow(0, 1000);
        allow(1, 1000);
        patiently().until(() -> jobs("begin").size() == allowed + 2 * AT_ONCE);

        terminate(0);
        allow(1, Worker.PLENTY);

        patiently().until(() -> new HashSet<>(jobs("end")).size() == BULK);
        terminate(1);
        patiently().until(() -> queue.consumers() == 0);
        assertThat(queue.ready()).isZero();
        assertThat(jobs("begin").size()).isEqualTo(BULK);
    }

    private void startWorker() throws IOException {
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "--enable-native-access=ALL-UNNAMED",
                "-cp",
                System.getProperty("java.class.path"),
                Worker.class.getName(),
                "journal=" + journal,
                "fiber.schedulers.default.groups.jobs.max-concurrency=" + AT_ONCE));
        command.addAll(queue.settings());
        workers.add(new ProcessBuilder(command)
                .redirectErrorStream(true)
                .redirectOutput(ProcessBuilder.Redirect.appendTo(
                        Path.of("target", "workers.log").toFile()))
                .start());
    }

    private void allow(int worker, int jobs) throws IOException {
        allowed += jobs;
        workers.get(worker).getOutputStream().write((jobs + "\n").getBytes(StandardCharsets.UTF_8));
        workers.get(worker).getOutputStream().flush();
    }

    /** {@link Process#destroy} would close the worker's input too. */
    private void terminate(int worker) throws InterruptedException {
        workers.get(worker).toHandle().destroy();
        assertThat(workers.get(worker).waitFor()).isEqualTo(128 + 15);
    }

    private List<String> jobs(String event) throws IOException {
        String text = Files.readString(journal);
        return text.substring(0, text.lastIndexOf('\n') + 1)
                .lines()
                .filter(line -> line.startsWith(event))
                .map(line -> line.substring(event.length() + 1))
                .toList();
    }
}
