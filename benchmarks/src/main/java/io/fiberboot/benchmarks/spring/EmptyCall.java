package io.fiberboot.benchmarks.spring;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.slf4j.MDC;
import org.springframework.context.ConfigurableApplicationContext;

/** A platform thread with an entry in its MDC makes empty calls and waits for them all. */
@State(Scope.Thread)
public class EmptyCall {
    private static final int BATCH = 2_000;

    @Param("FIBER")
    public Route route;

    private final CompletableFuture<?>[] futures = new CompletableFuture<?>[BATCH];
    private ConfigurableApplicationContext context;
    private Calls calls;

    @Setup
    public void setUp() {
        context = Application.start();
        calls = context.getBean(Calls.class);
        MDC.put("request", "1");
        Thread caller = Thread.currentThread();
        AtomicBoolean comparable = new AtomicBoolean();
        route.call(calls, () -> comparable.set(Thread.currentThread() != caller && "1".equals(MDC.get("request"))))
                .join();
        if (!comparable.get()) {
            throw new IllegalStateException(route + " does not run the call on another thread with the caller's MDC");
        }
    }

    @Benchmark
    @OperationsPerInvocation(BATCH)
    public void operation() {
        for (int i = 0; i < BATCH; i++) {
            futures[i] = route.call(calls, () -> {});
        }
        // The last first, so that the caller is woken about once.
        for (int i = BATCH - 1; i >= 0; i--) {
            futures[i].join();
        }
    }

    @TearDown
    public void tearDown() {
        context.close();
    }
}
