package io.fiberboot.benchmarks.load;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.fiberboot.benchmarks.trial.Cpu;
import io.fiberboot.benchmarks.trial.Metric;
import io.fiberboot.benchmarks.trial.Trial;
import java.time.Duration;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.function.Function;
import java.util.random.RandomGenerator;
import org.HdrHistogram.Histogram;
import org.jspecify.annotations.Nullable;

/**
 * How long an urgent call waits for a lock inside a library, which a bulk job holds with three waits of 1 ms still to
 * go. The three kinds of lock take turns in one window.
 */
public final class LibraryLocks implements Flood.Job {
    public static final int WAITS = 3;

    /** A lock, through the call that a program would make. The work runs inside it unless it has run there already. */
    private interface Guard {
        void enter(Runnable work);
    }

    private record Request(Guard guard, CountDownLatch held) {}

    private final int stepsPerJob;
    private final AtomicReference<@Nullable Request> request = new AtomicReference<>();

    private LibraryLocks(int stepsPerJob) {
        this.stepsPerJob = stepsPerJob;
    }

    /** Takes a {@link Dispatch} and the number of steps in a job. */
    public static void main(String[] arguments) {
        Trial.runAndExit(() -> new LibraryLocks(Integer.parseInt(arguments[1]))
                .measure(Dispatch.valueOf(arguments[0]).start(Dispatch.poolSize(1))));
    }

    private void measure(Dispatch.Executors executors) throws InterruptedException {
        Flood flood = new Flood(executors.bulk(), this);
        flood.start();
        probeFor(Trial.warmUp().multipliedBy(Latency.WARM_UPS), executors.urgent());
        flood.beginWindow();
        Map<Metric, Histogram> waits = probeFor(Trial.window(), executors.urgent());
        Metric.THROUGHPUT.report(flood.jobsPerSecond());
        waits.forEach((lock, histogram) -> lock.report(histogram.getValueAtPercentile(90) / 1e6));
    }

    private Map<Metric, Histogram> probeFor(Duration duration, Executor urgent) throws InterruptedException {
        Map<Metric, Histogram> waits = new EnumMap<>(Metric.class);
        long end = System.nanoTime() + duration.toNanos();
        do {
            for (Metric lock : List.of(Metric.CAFFEINE, Metric.MAP, Metric.WRITELOCK)) {
                waits.computeIfAbsent(lock, _ -> new Histogram(3)).recordValue(probe(newGuard(lock), urgent));
                Thread.sleep(5);
            }
        } while (System.nanoTime() - end < 0);
        return waits;
    }

    private long probe(Guard guard, Executor urgent) throws InterruptedException {
        CountDownLatch held = new CountDownLatch(1);
        request.set(new Request(guard, held));
        held.await();
        long start = System.nanoTime();
        return CompletableFuture.supplyAsync(
                        () -> {
                            guard.enter(() -> {});
                            return System.nanoTime() - start;
                        },
                        urgent)
                .join();
    }

    private static Guard newGuard(Metric lock) {
        Function<Runnable, Function<String, String>> loader = work -> key -> {
            work.run();
            return key;
        };
        if (lock == Metric.CAFFEINE) {
            Cache<String, String> cache = Caffeine.newBuilder().maximumSize(100).build();
            return work -> {
                var _ = cache.get("key", loader.apply(work));
            };
        }
        if (lock == Metric.MAP) {
            Map<String, String> map = new ConcurrentHashMap<>();
            return work -> map.computeIfAbsent("key", loader.apply(work));
        }
        Lock write = new ReentrantReadWriteLock().writeLock();
        return work -> {
            write.lock();
            try {
                work.run();
            } finally {
                write.unlock();
            }
        };
    }

    @Override
    public int stepsPerJob() {
        return stepsPerJob;
    }

    @Override
    public void bulkStep(RandomGenerator random) throws InterruptedException {
        Cpu.burn(Latency.BULK_MICROS);
        Request wanted = request.get() == null ? null : request.getAndSet(null);
        if (wanted != null) {
            wanted.guard.enter(Trial.orDie(() -> {
                wanted.held.countDown();
                for (int wait = 0; wait < WAITS; wait++) {
                    Thread.sleep(1);
                }
            }));
        }
        Thread.sleep(1);
    }
}
