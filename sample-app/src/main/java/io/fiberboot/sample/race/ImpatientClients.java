package io.fiberboot.sample.race;

import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse.BodyHandlers;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;

/** Sends requests at planned rates, whatever becomes of them. Each client hangs up if it has no answer after a second. */
final class ImpatientClients {
    private static final Duration PATIENCE = Duration.ofSeconds(1);

    private final List<Integer> plan;
    private final AtomicIntegerArray answers;
    private volatile int secondsDone;

    /** Takes how many requests to send in each second. */
    ImpatientClients(List<Integer> plan) {
        this.plan = plan;
        this.answers = new AtomicIntegerArray(plan.size());
    }

    /** Follows the plan until it ends or is stopped, and returns when the last client has its answer or has left. */
    void run(URI target, BooleanSupplier stopped) throws IOException, InterruptedException {
        HttpRequest request = HttpRequest.newBuilder(target).timeout(PATIENCE).build();
        try (HttpClient http = HttpClient.newBuilder()
                .version(HttpClient.Version.HTTP_1_1)
                .proxy(HttpClient.Builder.NO_PROXY)
                .build()) {
            // The first request loads classes on both ends, so it does not count.
            http.send(
                    HttpRequest.newBuilder(target)
                            .timeout(Duration.ofMinutes(1))
                            .build(),
                    BodyHandlers.discarding());
            long start = System.nanoTime();
            for (int second = 0; second < plan.size() && !stopped.getAsBoolean(); second++) {
                int rate = plan.get(second);
                for (int sent = 1; sent <= rate; sent++) {
                    var _ = http.sendAsync(request, BodyHandlers.discarding()).thenAccept(response -> {
                        if (response.statusCode() == 200) {
                            answeredAfter(since(start));
                        }
                    });
                    Duration nextDue = Duration.ofSeconds(sent).dividedBy(rate).plusSeconds(second);
                    Thread.sleep(nextDue.minus(since(start)));
                }
                secondsDone = second + 1;
            }
        }
    }

    /** Returns how many answers came in time in each second that is over. */
    List<Integer> answers() {
        return IntStream.range(0, secondsDone).mapToObj(answers::get).toList();
    }

    private void answeredAfter(Duration time) {
        if (time.toSeconds() < answers.length()) {
            answers.incrementAndGet((int) time.toSeconds());
        }
    }

    private static Duration since(long start) {
        return Duration.ofNanos(System.nanoTime() - start);
    }
}
