package io.fiberboot.internal.gate;

import static io.fiberboot.testing.Managers.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.fiberboot.algorithm.SharedWork;
import io.fiberboot.fiber.FiberContext;
import io.fiberboot.fiber.FiberProperties;
import io.fiberboot.internal.carrier.Caller;
import io.fiberboot.internal.concurrent.CallAttributes;
import io.fiberboot.internal.concurrent.Route;
import io.fiberboot.internal.concurrent.TenantWeights;
import io.fiberboot.scheduler.Scheduler;
import io.fiberboot.scheduler.SchedulerPolicy;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** The five rules, for each user of the gate. The resource has one permit, unless a rule needs more. */
public abstract class GateContract {
    protected final Scheduler scheduler = Scheduler.create(
            SchedulerPolicy.builder().algorithm(SharedWork.factory()).threads(2).build());
    protected final CompletableFuture<Boolean> release = new CompletableFuture<>();
    private final List<String> order = new CopyOnWriteArrayList<>();
    private final List<Future<?>> calls = new ArrayList<>();

    /** Starts a call that waits for the resource, and runs the body while it holds it. */
    protected abstract Future<?> call(CallAttributes attributes, Callable<?> body);

    protected abstract int waiting();

    /** A resource has either a bounded queue or room that it keeps. */
    @Test
    protected abstract void whoeverHasMostLeavesRoomOrIsRefusedFirst() throws Exception;

    @AfterEach
    protected void everybodyHasLeft() throws Exception {
        finish();
        assertThat(waiting()).isZero();
        scheduler.manager().closeNow();
    }

    @Test
    protected void higherPriorityGoesFirst() throws Exception {
        hold(0);
        enqueue("low", -10, null);
        enqueue("normal", 0, null);
        enqueue("high", 10, null);

        assertThat(finish()).containsExactly("high", "normal", "low");
    }

    @Test
    protected void lowerPrioritiesKeepASixteenth() throws Exception {
        hold(0);
        enqueue("low", -1, null);
        for (int count = 0; count < 20; count++) {
            enqueue("high", 1, null);
        }

        assertThat(finish().indexOf("low")).isEqualTo(15);
    }

    @Test
    protected void lowerPrioritiesTakeTurnsAtThatSixteenth() throws Exception {
        hold(0);
        enqueue("bottom", 1, null);
        enqueue("bottom", 1, null);
        enqueue("middle", 2, null);
        for (int count = 0; count < 33; count++) {
            enqueue("high", 3, null);
        }

        assertThat(finish().subList(0, 32)).contains("middle", "bottom");
    }

    @Test
    protected void tenantsShareAPriority() throws Exception {
        hold(0);
        for (int count = 0; count < 10; count++) {
            enqueue("flood", 0, "flood");
        }
        enqueue("quiet", 0, "quiet");

        assertThat(finish().indexOf("quiet")).isOne();
    }

    @Test
    protected void holderInheritsFromTheHighestWaiterUntilItLetsGo() throws Exception {
        FiberProperties holder = hold(-10);
        enqueue("middle", 3, null);
        eventually().until(() -> holder.getEffectivePriority() == 3);
        enqueue("high", 9, null);
        eventually().until(() -> holder.getEffectivePriority() == 9);

        finish();
        eventually().until(() -> holder.getEffectivePriority() == holder.getPriority());
    }

    @Test
    protected void oldestGoesFirst() throws Exception {
        hold(0);
        List<String> names = List.of("a", "b", "c", "d", "e");
        names.forEach(name -> enqueue(name, 0, null));

        assertThat(finish()).isEqualTo(names);
    }

    @Test
    protected void newestRequestGoesFirstWhileItsRoutesCallersGiveUp() throws Exception {
        Route route = new Route("overloaded");
        hold(0);
        for (String name : List.of("a", "b", "c")) {
            enqueue(name, CallAttributes.ofRequest(route));
        }
        route.setNewestFirst(true);

        assertThat(finish()).containsExactlyElementsOf(hasRequests() ? List.of("c", "b", "a") : List.of("a", "b", "c"));
    }

    @Test
    protected void workThatAnOverloadedRouteHasStartedIsNotBuried() throws Exception {
        Route route = new Route("overloaded");
        CallAttributes request = CallAttributes.ofRequest(route);
        hold(0);
        enqueue("oldest", request);
        enqueue("first mail", request.forChild());
        enqueue("second mail", request.forChild());
        for (int count = 0; count < 20; count++) {
            enqueue("request", request);
        }
        route.setNewestFirst(true);

        List<String> served = finish();
        assertThat(served.subList(0, 16)).contains("first mail");
        assertThat(served).containsSubsequence("first mail", "second mail");
    }

    @Test
    protected void routesShareATenantUnlessTheResourceIgnoresThem() throws Exception {
        Route flood = new Route("flood");
        hold(0);
        for (int count = 0; count < 10; count++) {
            enqueue("flood", CallAttributes.ofRequest(flood));
        }
        enqueue("quiet", CallAttributes.ofRequest(new Route("quiet")));

        assertThat(finish().indexOf("quiet")).isEqualTo(sharesByRoute() ? 1 : 10);
    }

    /** Tells whether the calls can be requests, as opposed to work that requests have started. */
    protected boolean hasRequests() {
        return true;
    }

    protected abstract boolean sharesByRoute();

    /** Returns the properties of a call that has the resource until {@link #finish}. */
    protected final FiberProperties hold(int priority) throws Exception {
        CompletableFuture<FiberProperties> holder = new CompletableFuture<>();
        calls.add(call(
                attributes(priority, "holder"),
                () -> holder.complete(FiberContext.active().properties()) && release.get()));
        return holder.get();
    }

    protected final void enqueue(String name, int priority, String tenant) {
        enqueue(name, attributes(priority, tenant));
    }

    private void enqueue(String name, CallAttributes attributes) {
        int before = waiting();
        calls.add(call(attributes, () -> order.add(name)));
        eventually().until(() -> waiting() == before + 1);
    }

    private List<String> finish() throws Exception {
        release.complete(true);
        for (Future<?> call : calls) {
            call.get();
        }
        return order;
    }

    protected static CallAttributes attributes(int priority, String tenant) {
        return CallAttributes.DEFAULT.withPriority(priority).withTenant(new TenantWeights().tenant(tenant));
    }

    protected final Future<?> onFiber(CallAttributes attributes, Callable<?> body) {
        return scheduler.manager().spawn(with(attributes, body));
    }

    protected static Future<?> onThread(CallAttributes attributes, Callable<?> body) {
        FutureTask<?> task = new FutureTask<>(with(attributes, body));
        Thread.ofPlatform().daemon().start(task);
        return task;
    }

    private static Callable<Object> with(CallAttributes attributes, Callable<?> body) {
        return () -> {
            Caller.requeueWith(attributes, false);
            return body.call();
        };
    }
}
