package io.fiberboot.fiber;

import static io.fiberboot.testing.Managers.awaitState;
import static io.fiberboot.testing.Managers.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.fiberboot.algorithm.RoundRobin;
import io.fiberboot.algorithm.SharedWork;
import io.fiberboot.algorithm.WorkStealing;
import io.fiberboot.testing.Managers;
import java.lang.ref.WeakReference;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class LendingTest {
    @RegisterExtension
    final Managers managers = new Managers();

    private final CompletableFuture<Void> end = new CompletableFuture<>();
    private FiberManager manager;

    @BeforeEach
    void start() {
        manager = managers.start(SharedWork.factory(), 2);
    }

    @AfterEach
    void letAllFinish() {
        end.complete(null);
    }

    private Fiber<Integer> bulk(FiberManager on) {
        return on.fiber().priority(-10).deferUntil(end).spawn(() -> 1);
    }

    private Fiber<?> join(int priority, CompletableFuture<?> awaited) {
        Fiber<?> waiter = manager.fiber().priority(priority).spawn(() -> awaited.join());
        awaitState(waiter, FiberState.BLOCKED);
        return waiter;
    }

    private static void awaitPriority(Fiber<?> fiber, int priority) {
        eventually()
                .untilAsserted(() ->
                        assertThat(fiber.properties().getEffectivePriority()).isEqualTo(priority));
    }

    @Test
    void theHighestJoinerLendsFollowsPromotionsAndTakesBack() {
        Fiber<?> bulk = bulk(manager);
        Fiber<?> ordinary = join(0, bulk);
        awaitPriority(bulk, -10);

        Fiber<?> urgent = join(10, bulk);
        awaitPriority(bulk, 10);
        ordinary.promote(5);
        urgent.cancel(true);
        awaitPriority(bulk, 5);
        ordinary.promote(0);
        awaitPriority(bulk, -10);
        assertThat(bulk.properties().getPriority()).isEqualTo(-10);
    }

    @Test
    void aLoanPassesThroughEveryKindOfStageAndAcrossSchedulers() {
        FiberManager other = managers.start(WorkStealing.factory(), 1);
        List<Function<Fiber<Integer>, CompletableFuture<?>>> ways = List.of(
                bulk -> bulk.thenApply(one -> one).exceptionally(_ -> 0),
                bulk -> Fiber.allOf(bulk(manager), bulk),
                bulk -> bulk(manager).thenCombineAsync(bulk, Integer::sum),
                bulk -> bulk(manager).applyToEither(bulk, one -> one),
                bulk -> manager.spawn(() -> 1).thenCompose(_ -> bulk),
                bulk -> manager.fiber().spawnChained(() -> bulk.copy()),
                bulk -> manager.spawn(() -> other.spawn(bulk::join).join()),
                Fiber::terminated);
        for (Function<Fiber<Integer>, CompletableFuture<?>> way : ways) {
            Fiber<Integer> bulk = bulk(other);
            Fiber<?> urgent = join(10, way.apply(bulk));
            awaitPriority(bulk, 10);
            urgent.cancel(true);
            awaitPriority(bulk, -10);
        }
    }

    @Test
    void aLoanFollowsWhatTheBorrowerGoesOnToWaitFor() {
        CompletableFuture<Void> first = new CompletableFuture<>();
        Fiber<Integer> last = bulk(manager);
        join(10, manager.fiber().deferUntil(first).spawnChained(() -> last).thenCompose(_ -> last));

        first.complete(null);

        awaitPriority(last, 10);
    }

    @Test
    void aLongChainAndACycleOverflowNoStack() {
        Fiber<?> bulk = bulk(manager);
        Fiber<?> head = bulk;
        for (int link = 0; link < 20_000; link++) {
            head = manager.spawn(head::join);
        }
        eventually()
                .until(() -> manager.fibers().stream()
                                .filter(fiber -> fiber.fiberState() == FiberState.BLOCKED)
                                .count()
                        == 20_000);
        join(10, head);
        awaitPriority(bulk, 10);

        CompletableFuture<Fiber<?>> partner = new CompletableFuture<>();
        Fiber<?> one = manager.fiber().priority(3).spawn(() -> partner.join().get());
        partner.complete(manager.fiber().priority(7).spawn(() -> one.get()));
        awaitPriority(one, 7);
        one.cancel(true);
    }

    @Test
    void eitherStagesTakeASecondSourceThatIsDone() {
        Fiber<Integer> pending = bulk(manager);
        CompletableFuture<Integer> cached = CompletableFuture.completedFuture(2);

        assertThat(pending.applyToEither(cached, value -> value)).isCompletedWithValue(2);
        assertThat(pending.acceptEitherAsync(cached, _ -> {}).join()).isNull();
        assertThat(pending.runAfterEither(Fiber.completed(3), () -> {})).isCompleted();
        assertThat(pending.thenCombine(cached, Integer::sum)).isNotDone();
    }

    @Test
    void roundRobinNeitherLendsNorBorrows() {
        FiberManager boost = managers.start(RoundRobin.factory(), 1);
        Fiber<?> onRoundRobin = bulk(boost);
        Fiber<?> onSharedWork = bulk(manager);

        join(10, onRoundRobin);
        awaitState(boost.fiber().priority(10).spawn(onSharedWork::join), FiberState.BLOCKED);

        assertThat(List.of(onRoundRobin, onSharedWork))
                .allMatch(fiber -> fiber.properties().getEffectivePriority() == -10);
    }

    @Test
    void aPipelineThatIsExtendedForEverDoesNotKeepItsPast() {
        CompletableFuture<Void> trigger = new CompletableFuture<>();
        Fiber<Object> first = manager.fiber().deferUntil(trigger).spawn(Object::new);
        CompletableFuture<String> tail = first.thenApply(_ -> "later").thenApply(text -> text);
        trigger.complete(null);
        WeakReference<Object> result = new WeakReference<>(first.join());
        first = null;

        eventually().until(() -> {
            System.gc();
            return result.refersTo(null);
        });
        assertThat(tail.join()).isEqualTo("later");
    }
}
