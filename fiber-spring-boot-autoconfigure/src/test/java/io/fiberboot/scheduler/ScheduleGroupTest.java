package io.fiberboot.scheduler;

import static io.fiberboot.testing.Managers.awaitState;
import static io.fiberboot.testing.Managers.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpServer;
import io.fiberboot.algorithm.SharedWork;
import io.fiberboot.fiber.Fiber;
import io.fiberboot.fiber.FiberBuilder;
import io.fiberboot.fiber.FiberContext;
import io.fiberboot.fiber.FiberRejectedException;
import io.fiberboot.fiber.FiberRejectedException.Reason;
import io.fiberboot.fiber.FiberState;
import io.fiberboot.fiber.Launch;
import io.fiberboot.fiber.ThisFiber;
import io.fiberboot.testing.LogRecords;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class ScheduleGroupTest {
    private static final Duration LONG = Duration.ofSeconds(60);

    private final Scheduler scheduler = Scheduler.create(SchedulerPolicy.builder()
            .algorithm(SharedWork.factory())
            .threads(2)
            .capacity(8)
            .build());
    private final List<String> log = new CopyOnWriteArrayList<>();

    @AfterEach
    void everyPermitHasReturned() {
        try {
            eventually().untilAsserted(() -> {
                assertThat(scheduler.groups()).allMatch(group -> group.running() == 0 && group.waiting() == 0);
                assertThat(scheduler.manager().statistics().admitted()).isZero();
                assertThat(scheduler.manager().statistics().unfinished()).isZero();
            });
        } finally {
            scheduler.manager().closeNow();
        }
    }

    private ScheduleGroup exports(GroupLimits limits) {
        return scheduler.createScheduleGroup("exports", limits);
    }

    /** Takes a permit until the result is run. */
    private static Runnable occupy(FiberBuilder builder) {
        return builder.spawn(() -> FiberContext.active().suspend()).context()::setReady;
    }

    private static void assertRejection(Throwable thrown, Reason reason, String... words) {
        assertThat(thrown)
                .isInstanceOfSatisfying(
                        FiberRejectedException.class,
                        e -> assertThat(e.reason()).isEqualTo(reason))
                .hasMessageContainingAll(words);
    }

    private static Throwable failureOf(CompletableFuture<?> future) {
        Throwable failure = future.handle((_, thrown) -> thrown).join();
        return failure instanceof CompletionException ? failure.getCause() : failure;
    }

    @Test
    void admissionIsByPresentPriorityAndThenByArrival() {
        ScheduleGroup group = exports(GroupLimits.of(1));
        Runnable release = occupy(group.fiber());
        Map<String, Fiber<?>> fibers = new HashMap<>();
        for (String name : List.of("a0", "b5", "c0", "d5", "e0")) {
            fibers.put(
                    name,
                    group.fiber()
                            .priority(name.charAt(1) - '0')
                            .launch(Launch.DISPATCH)
                            .spawn(() -> log.add(name)));
        }
        assertThat(fibers.values())
                .allMatch(fiber -> fiber.fiberState() == FiberState.ADMITTING
                        && fiber.stackTrace().isEmpty());
        fibers.get("e0").properties().setPriority(9);
        release.run();
        fibers.values().forEach(Fiber::join);
        assertThat(log).containsExactly("e0", "b5", "d5", "a0", "c0");
    }

    @Test
    void theLowestPriorityGetsAMinimumShare() {
        ScheduleGroup group = exports(GroupLimits.of(1));
        Runnable release = occupy(group.fiber());
        group.fiber().priority(-1).spawn(() -> log.add("low"));
        for (int index = 0; index < 30; index++) {
            group.scheduleTask(() -> log.add("high"));
        }
        release.run();
        eventually().until(() -> log.size() == 31);
        assertThat(log.indexOf("low")).isEqualTo(15);
    }

    @Test
    void aFullQueueThrowsAtTheCallerUntilAWaiterIsCancelled() {
        ScheduleGroup group = exports(GroupLimits.of(1).withQueueCapacity(1));
        Runnable release = occupy(group.fiber());
        Fiber<?> waiting = group.scheduleTask(() -> log.add("cancelled"));
        assertThatThrownBy(() -> group.scheduleTask(() -> {}))
                .satisfies(thrown -> assertRejection(thrown, Reason.QUEUE_FULL, "'exports'", "queue-capacity of 1"));
        waiting.cancel(false);
        Fiber<?> next = group.scheduleTask(() -> log.add("next"));
        release.run();
        next.join();
        assertThat(log).containsExactly("next");
    }

    @Test
    void aBacklogDoesNotUseTheSchedulersCapacityButAdmittedFibersDo() {
        ScheduleGroup group = exports(GroupLimits.of(1));
        List<Runnable> releases = new ArrayList<>(List.of(occupy(group.fiber())));
        for (int index = 0; index < 100; index++) {
            group.scheduleTask(() -> log.add("export"));
        }
        for (int index = 0; index < 7; index++) {
            releases.add(occupy(scheduler.manager().fiber()));
        }
        ScheduleGroup other = scheduler.createScheduleGroup("other", GroupLimits.NONE);
        assertThatThrownBy(() -> other.scheduleTask(() -> {}))
                .satisfies(thrown -> assertRejection(thrown, Reason.CAPACITY, "8"));
        releases.forEach(Runnable::run);
        eventually().until(() -> log.size() == 100);
    }

    @Test
    void deferredFibersOfAGroupWithNoLimitAreBoundedByTheCapacityAndTheQueue() {
        CompletableFuture<Void> trigger = new CompletableFuture<>();
        FiberBuilder deferred =
                exports(GroupLimits.NONE.withQueueCapacity(2)).fiber().deferUntil(trigger);
        for (int index = 0; index < 10; index++) {
            deferred.spawn(() -> log.add("ran"));
        }
        assertThatThrownBy(() -> deferred.spawn(() -> {}))
                .satisfies(thrown -> assertRejection(thrown, Reason.CAPACITY, "'exports'"));
        trigger.complete(null);
        eventually().until(() -> log.size() == 10);
    }

    @Test
    void anExpiredWaitFailsTheFutureButAnAdmittedFiberMayTakeLonger() {
        ScheduleGroup group = exports(GroupLimits.of(1).withMaxWait(Duration.ofMillis(20)));
        Runnable release = occupy(group.fiber());
        assertRejection(
                failureOf(group.scheduleTask(() -> log.add("expired"))),
                Reason.WAIT_EXPIRED,
                "'exports'",
                "max-wait of 20 ms");
        assertThat(group.running()).isEqualTo(1);
        release.run();
        assertThat(log).isEmpty();
    }

    @Test
    void aPermitReturnsWhenTheBodyEndsNotAtItsCancellationAndBeforeDependentStages() {
        ScheduleGroup group = exports(GroupLimits.of(1));
        Semaphore finish = new Semaphore(0);
        Fiber<?> stubborn = group.scheduleTask(finish::acquireUninterruptibly);
        awaitState(stubborn, FiberState.BLOCKED);
        CompletableFuture<String> dependent = group.fiber()
                .spawn(() -> "first")
                .thenApply(first -> first + group.fiber().spawn(() -> " second").join());
        stubborn.cancel(true);
        assertThat(group.waiting()).isEqualTo(1);
        finish.release();
        assertThat(dependent.join()).isEqualTo("first second");
    }

    @Test
    void theLimitHoldsThroughFailuresCancellationsAndExpiries() {
        ScheduleGroup group = exports(GroupLimits.of(3).withMaxWait(Duration.ofMillis(5)));
        Random random = new Random(11);
        AtomicInteger inside = new AtomicInteger();
        AtomicInteger most = new AtomicInteger();
        List<Fiber<?>> fibers = new ArrayList<>();
        for (int index = 0; index < 20_000; index++) {
            boolean fails = random.nextBoolean();
            fibers.add(group.fiber().priority(random.nextInt(3)).spawn(() -> {
                most.accumulateAndGet(inside.incrementAndGet(), Math::max);
                ThisFiber.yieldNow();
                inside.decrementAndGet();
                if (fails) {
                    throw new IllegalStateException();
                }
            }));
            if (random.nextInt(3) == 0) {
                fibers.get(Math.max(0, index - random.nextInt(8))).cancel(true);
            }
        }
        fibers.forEach(fiber -> fiber.terminated().join());
        assertThat(most.get()).isBetween(1, 3);
    }

    private List<Throwable> failuresOfParents(ScheduleGroup parents, int count, Runnable waitForChild) {
        CountDownLatch allHold = new CountDownLatch(count);
        return Stream.generate(() -> parents.fiber().spawn(() -> {
                    allHold.countDown();
                    allHold.await();
                    waitForChild.run();
                    return null;
                }))
                .limit(count)
                .toList()
                .stream()
                .map(ScheduleGroupTest::failureOf)
                .filter(Objects::nonNull)
                .toList();
    }

    @Test
    void holdersThatAllJoinChildrenOfTheirOwnGroupGetAnError() {
        ScheduleGroup group = exports(GroupLimits.of(2));
        assertThat(failuresOfParents(
                        group, 2, () -> group.scheduleTask(() -> {}).join()))
                .isNotEmpty()
                .allSatisfy(failure -> assertRejection(failure, Reason.DEADLOCK, "'exports'", "max-concurrency"));
    }

    @Test
    void soDoHoldersThatWaitThroughAnotherFiberAndAnotherGroup() {
        ScheduleGroup group = exports(GroupLimits.of(1));
        ScheduleGroup other = scheduler.createScheduleGroup("other", GroupLimits.of(1));
        assertThat(failuresOfParents(
                        group,
                        1,
                        () -> other.scheduleTask(
                                        () -> group.scheduleTask(() -> {}).join())
                                .join()))
                .singleElement()
                .satisfies(failure -> assertRejection(failure, Reason.DEADLOCK, "'exports'"));
    }

    @Test
    void soDoHoldersThatWaitWithAllOf() {
        ScheduleGroup group = exports(GroupLimits.of(1));
        assertThat(failuresOfParents(
                        group,
                        1,
                        () -> Fiber.allOf(
                                        group.scheduleTask(() -> {}),
                                        group.fiber().spawn(() -> 1))
                                .join()))
                .singleElement()
                .satisfies(failure -> assertRejection(failure, Reason.DEADLOCK, "'exports'"));
    }

    @Test
    void soDoHoldersThatWaitThroughAChainedFiberOrDerivedStages() {
        ScheduleGroup group = exports(GroupLimits.of(1));
        FiberBuilder ungrouped = scheduler.manager().fiber();
        Supplier<Fiber<Integer>> child = () -> group.fiber().spawn(() -> 1);
        List<Runnable> waits = List.of(
                () -> ungrouped.spawnChained(child::get).join(),
                () -> child.get()
                        .thenApply(one -> one + 1)
                        .whenComplete((_, _) -> {})
                        .join(),
                () -> ungrouped.spawn(() -> 1).thenCompose(_ -> child.get()).join(),
                () -> ungrouped
                        .spawn(() -> 1)
                        .thenCombine(child.get(), Integer::sum)
                        .join(),
                () -> ThisFiber.join(child.get()));
        for (Runnable wait : waits) {
            assertThat(failuresOfParents(group, 1, wait))
                    .singleElement()
                    .satisfies(failure -> assertRejection(failure, Reason.DEADLOCK, "'exports'"));
        }
    }

    @Test
    void aHolderThatHasAnotherWayOutIsNoDeadlock() {
        ScheduleGroup group = exports(GroupLimits.of(1));
        Supplier<Fiber<Integer>> child = () -> group.fiber().spawn(() -> 1);
        CompletableFuture<Integer> elsewhere = new CompletableFuture<>();
        Fiber<Integer> parent = group.fiber()
                .spawn(() ->
                        child.get().applyToEither(elsewhere, value -> value).join()
                                + child.get()
                                        .completeOnTimeout(5, 500, TimeUnit.MILLISECONDS)
                                        .join());
        eventually().during(Duration.ofMillis(500)).until(() -> group.waiting() == 1);

        elsewhere.complete(2);

        assertThat(parent.join()).isEqualTo(7);
    }

    @Test
    void aFollowUpSurvivesAHoldersSlowHttpCallWhichIsReportedOnce() throws Exception {
        ScheduleGroup group = exports(GroupLimits.of(1));
        CompletableFuture<Void> answer = new CompletableFuture<>();
        HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.createContext("/", exchange -> {
            answer.join();
            exchange.sendResponseHeaders(204, -1);
            exchange.close();
        });
        server.start();
        try (LogRecords records = new LogRecords();
                HttpClient client = HttpClient.newHttpClient()) {
            URI slow = URI.create("http://127.0.0.1:" + server.getAddress().getPort());
            Fiber<CompletableFuture<String>> holder = group.fiber()
                    .name("caller")
                    .spawn(() -> {
                        CompletableFuture<String> followUp =
                                group.fiber().spawn(() -> "ran").exceptionally(Throwable::toString);
                        client.send(HttpRequest.newBuilder(slow).build(), HttpResponse.BodyHandlers.discarding());
                        return followUp;
                    });
            try {
                eventually()
                        .during(Duration.ofMillis(300))
                        .until(() -> records.containing("stood still").size() == 1);
            } finally {
                answer.complete(null);
            }

            assertThat(holder.join().join()).isEqualTo("ran");
            assertThat(records.containing("stood still"))
                    .singleElement()
                    .asString()
                    .contains("'exports'", "(caller)", "HttpClientImpl.send");
        } finally {
            server.stop(0);
        }
    }

    @Test
    void aFullQueueHasRoomForEachHigherPriorityAndDropsNothing() {
        ScheduleGroup group = exports(GroupLimits.of(1).withQueueCapacity(100));
        Runnable release = occupy(group.fiber());
        List<Integer> accepted = new ArrayList<>();
        for (int priority : List.of(-10, 0, 10, -10)) {
            int count = 0;
            try {
                for (; count < 1000; count++) {
                    group.fiber().priority(priority).spawn(() -> log.add("ran"));
                }
            } catch (FiberRejectedException full) {
                assertRejection(full, Reason.QUEUE_FULL, "'exports'");
            }
            accepted.add(count);
        }
        int all = group.waiting();
        release.run();

        assertThat(accepted.getFirst()).isEqualTo(100);
        assertThat(accepted.get(1)).isBetween(45, 51);
        assertThat(accepted.get(2)).isBetween(15, 30);
        assertThat(accepted.getLast()).isZero();
        eventually().until(() -> log.size() == all);
    }

    @Test
    void aWaiterThatAnUrgentFiberJoinsIsAdmittedNext() {
        ScheduleGroup group = exports(GroupLimits.of(1));
        Runnable release = occupy(group.fiber());
        List<Fiber<Boolean>> bulk = IntStream.range(0, 100)
                .mapToObj(index -> group.fiber().priority(-10).spawn(() -> log.add("bulk " + index)))
                .toList();
        Fiber<?> urgent = scheduler
                .manager()
                .fiber()
                .priority(10)
                .spawn(() -> bulk.getLast().join());
        awaitState(urgent, FiberState.BLOCKED);

        release.run();

        bulk.forEach(Fiber::join);
        assertThat(log).startsWith("bulk 99", "bulk 0");
    }

    @Test
    void aChildWaitsUnharmedWhileOneHolderCanStillFinish() {
        ScheduleGroup group = exports(GroupLimits.of(2));
        Runnable release = occupy(group.fiber());
        Fiber<?> parent = group.scheduleTask(() -> group.scheduleTask(() -> {}).join());
        eventually().during(Duration.ofMillis(500)).until(() -> group.waiting() == 1);
        release.run();
        assertThat(parent).succeedsWithin(LONG);
    }

    @Test
    void limitsAndNamesAreChecked() {
        assertThatThrownBy(() -> GroupLimits.of(0)).hasMessageContaining("max-concurrency");
        assertThatThrownBy(() -> GroupLimits.of(1).withQueueCapacity(-1)).hasMessageContaining("queue-capacity");
        assertThatThrownBy(() -> GroupLimits.of(1).withMaxWait(Duration.ZERO)).hasMessageContaining("max-wait");
        assertThat(scheduler.group("exports")).isEmpty();
        ScheduleGroup group = exports(GroupLimits.NONE);
        assertThat(scheduler.group("exports")).contains(group);
        assertThatThrownBy(() -> exports(GroupLimits.NONE)).hasMessageContaining("already has a group");
    }
}
