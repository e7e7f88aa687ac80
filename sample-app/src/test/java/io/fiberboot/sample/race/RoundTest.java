package io.fiberboot.sample.race;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.fiberboot.sample.orders.Workload;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;

class RoundTest {
    /** Its exports end when the test says so. */
    private static final class Held implements Contender {
        final List<CompletableFuture<Boolean>> exports = new CopyOnWriteArrayList<>();

        @Override
        public CompletableFuture<?> quote(int product) {
            return CompletableFuture.completedFuture(true);
        }

        @Override
        public CompletableFuture<?> export(int customer, Workload workload) {
            exports.add(new CompletableFuture<>());
            return exports.getLast();
        }

        @Override
        public void abandon(CompletableFuture<?> export) {
            export.cancel(true);
        }
    }

    @Test
    void exportsOutlastTheirRoundUnlessItIsStopped() throws Exception {
        Held contender = new Held();
        AtomicBoolean stopped = new AtomicBoolean();
        Round round = new Round(contender, Workload.WAIT, 2, Duration.ofMillis(20));
        FutureTask<Boolean> run = new FutureTask<>(() -> {
            round.run(stopped::get);
            return true;
        });
        Thread.ofPlatform().daemon().start(run);
        await().until(round::isWindingDown);

        assertThat(contender.exports.getFirst().complete(true)).isTrue();
        stopped.set(true);
        run.get();

        assertThat(contender.exports).map(CompletableFuture::isCancelled).containsExactly(false, true);
    }
}
