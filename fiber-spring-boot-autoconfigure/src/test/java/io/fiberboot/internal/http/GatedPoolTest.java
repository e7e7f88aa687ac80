package io.fiberboot.internal.http;

import static io.fiberboot.testing.Managers.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import io.fiberboot.algorithm.SharedWork;
import io.fiberboot.fiber.Fiber;
import io.fiberboot.http.FiberHttp;
import io.fiberboot.internal.carrier.Caller;
import io.fiberboot.internal.concurrent.CallAttributes;
import io.fiberboot.scheduler.Scheduler;
import io.fiberboot.scheduler.SchedulerPolicy;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeoutException;
import org.apache.hc.client5.http.impl.io.PoolingHttpClientConnectionManagerBuilder;
import org.apache.hc.client5.http.io.LeaseRequest;
import org.apache.hc.core5.pool.PoolConcurrencyPolicy;
import org.apache.hc.core5.util.Timeout;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class GatedPoolTest {
    private static final Timeout SHORT = Timeout.ofMilliseconds(20);

    private final Scheduler scheduler = Scheduler.create(
            SchedulerPolicy.builder().algorithm(SharedWork.factory()).threads(2).build());
    private final CompletableFuture<Boolean> release = new CompletableFuture<>();
    private final Pool pool = new Pool(2, 25);

    @AfterEach
    void nothingHasLeaked() throws Exception {
        release.complete(true);
        eventually().until(() -> pool.leased() + pool.waiting() == 0);
        scheduler.manager().closeNow();
        pool.resize(1, 1);
        pool.release(pool.lease(1).get(SHORT));
    }

    private Fiber<?> spawn(int priority, Callable<?> body) {
        return scheduler.manager().spawn(() -> {
            Caller.requeueWith(CallAttributes.DEFAULT.withPriority(priority), false);
            return body.call();
        });
    }

    private void hold(int priority, int port) {
        int before = pool.leased();
        spawn(priority, pool.with(port, release::get));
        eventually().until(() -> pool.leased() == before + 1);
    }

    private Fiber<?> enqueue(int priority, Callable<?> body) {
        int before = pool.waiting();
        Fiber<?> waiter = spawn(priority, body);
        eventually().until(() -> pool.waiting() == before + 1);
        return waiter;
    }

    @Test
    void unmarkedCallsUseEveryConnectionAndThenTimeOut() {
        hold(0, 1);
        hold(0, 1);

        assertThatExceptionOfType(TimeoutException.class)
                .isThrownBy(() -> pool.lease(1).get(SHORT));
    }

    @Test
    void busyHostHoldsUpNoOther() throws Exception {
        hold(0, 1);
        hold(0, 1);
        enqueue(10, pool.with(1, () -> true));

        assertThat(spawn(-10, pool.with(2, () -> "served")).get()).isEqualTo("served");
        assertThat(pool.manager.getStats(Pool.route(1)).getPending()).isOne();
        assertThat(pool.manager.getStats(Pool.route(2)).getPending()).isZero();
    }

    @Test
    void backgroundCallTakesTheReserveRatherThanFail() throws Exception {
        hold(-10, 1);

        spawn(-10, () -> {
                    pool.release(pool.lease(1).get(SHORT));
                    return null;
                })
                .get();
        assertThat(pool.leased()).isOne();
    }

    @Test
    void backgroundWorkMayAlwaysHaveOneConnection() throws Exception {
        hold(0, 1);

        assertThat(spawn(-10, pool.with(1, pool::leased)).get()).isEqualTo(2);
    }

    @Test
    void waitersFollowAPoolThatGrows() throws Exception {
        hold(0, 1);
        hold(0, 1);
        Fiber<?> waiter = enqueue(0, pool.with(1, pool::leased));
        pool.manager.setMaxPerRoute(Pool.route(1), 3);

        assertThat(waiter.get()).isEqualTo(3);
    }

    @Test
    void nestedCallPassesTheReserveAndItsEquals() throws Exception {
        CompletableFuture<Boolean> nest = new CompletableFuture<>();
        Fiber<?> outer = spawn(
                -10, pool.with(1, () -> nest.get() ? pool.with(1, pool::waiting).call() : null));
        eventually().until(() -> pool.leased() == 1);
        enqueue(-10, pool.with(1, () -> true));
        nest.complete(true);

        assertThat(outer.get()).isEqualTo(1);
    }

    @Test
    @org.junit.jupiter.api.Timeout(9) // After ten seconds the room would be given up anyway.
    void fiberThatAHolderJoinsPassesTheReserve() throws Exception {
        Fiber<?> outer = spawn(
                -10, pool.with(1, () -> spawn(-10, pool.with(1, pool::leased)).get()));

        assertThat(outer.get()).isEqualTo(2);
    }

    @Test
    void leaseThatIsCancelledEndsItsWait() {
        hold(0, 1);
        hold(0, 1);
        LeaseRequest lease = pool.lease(1);
        Fiber<?> waiter = enqueue(0, () -> {
            assertThatExceptionOfType(CancellationException.class).isThrownBy(() -> lease.get(Pool.NEVER));
            return "ended";
        });

        assertThat(lease.cancel()).isTrue();
        assertThat(waiter.join()).isEqualTo("ended");
    }

    @Test
    void cancellationsAtAnyMomentLeakNothing() {
        pool.resize(2, 3);
        Random random = new Random(1);
        List<Fiber<?>> calls = new ArrayList<>();
        for (int count = 0; count < 2_000; count++) {
            calls.add(spawn(random.nextInt(3) - 1, pool.with(1 + random.nextInt(3), () -> {
                Caller.yieldNow();
                return null;
            })));
            calls.get(Math.max(0, count - random.nextInt(20))).cancel(true);
        }

        eventually().until(() -> calls.stream().allMatch(Fiber::isDone));
    }

    @Test
    void laxPoolHasNoTotal() throws Exception {
        try (var lax = FiberHttp.prioritize(PoolingHttpClientConnectionManagerBuilder.create()
                .setPoolConcurrencyPolicy(PoolConcurrencyPolicy.LAX)
                .setMaxConnTotal(1)
                .build())) {
            for (int port = 1; port <= 30; port++) {
                lax.lease("test", Pool.route(port), SHORT, null).get(SHORT);
            }

            assertThat(lax.getTotalStats().getLeased()).isEqualTo(30);
            assertThat(FiberHttp.prioritize(lax)).isSameAs(lax);
        }
    }
}
