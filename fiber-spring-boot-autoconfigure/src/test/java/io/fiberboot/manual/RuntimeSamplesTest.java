package io.fiberboot.manual;

import static org.assertj.core.api.Assertions.assertThat;

import io.fiberboot.algorithm.RoundRobin;
import io.fiberboot.algorithm.SharedWork;
import io.fiberboot.fiber.Algorithm;
import io.fiberboot.fiber.AlgorithmFactory;
import io.fiberboot.fiber.ContextType;
import io.fiberboot.fiber.Fiber;
import io.fiberboot.fiber.FiberContext;
import io.fiberboot.fiber.FiberManager;
import io.fiberboot.fiber.ReadyQueue;
import io.fiberboot.scheduler.CurrentScheduler;
import io.fiberboot.scheduler.GroupLimits;
import io.fiberboot.scheduler.ScheduleGroup;
import io.fiberboot.scheduler.Scheduler;
import io.fiberboot.scheduler.SchedulerPolicy;
import io.fiberboot.testing.Gate;
import io.fiberboot.testing.Managers;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The samples of the manual's pages on fibers, schedulers and algorithms. */
class RuntimeSamplesTest {
    @RegisterExtension
    final Managers managers = new Managers();

    @Test
    void fibersOnTheCallersThread() {
        List<String> order = new ArrayList<>();
        try (FiberManager manager = FiberManager.onCurrentThread(new RoundRobin())) {
            manager.fiber().priority(-10).spawn(() -> order.add("export"));
            manager.fiber().priority(10).spawn(() -> order.add("quote"));
            Fiber<?> audit = manager.spawn(() -> order.add("audit"));
            audit.properties().setPriority(20);
        } // This thread runs the fibers here.
        assertThat(order).containsExactly("audit", "quote", "export");
    }

    private static void fetch(Consumer<String> callback) {
        Thread.ofPlatform().start(() -> callback.accept("reply"));
    }

    @Test
    void waitingForACallback() {
        Fiber<String> fiber = managers.start(RoundRobin.factory(), 1).spawn(() -> {
            FiberContext self = FiberContext.active();
            AtomicReference<String> result = new AtomicReference<>();
            fetch(reply -> {
                result.set(reply);
                self.setReady();
            });
            self.suspend();
            return result.get();
        });
        assertThat(fiber.join()).isEqualTo("reply");
    }

    @Test
    void aSchedulerForEachWorkload() {
        SchedulerPolicy policy = SchedulerPolicy.builder()
                .algorithm(SharedWork.factory())
                .threads(2)
                .build();
        Scheduler scheduler = Scheduler.create(policy);
        try (var _ = scheduler.attach()) {
            CurrentScheduler.scheduleTask(
                            () -> assertThat(CurrentScheduler.get()).isSameAs(scheduler))
                    .join();
        } finally {
            scheduler.release();
        }
    }

    @Test
    void aGroupFromCode() {
        Scheduler scheduler = Scheduler.create(SchedulerPolicy.builder().build());
        GroupLimits limits = GroupLimits.of(3).withQueueCapacity(5000).withMaxWait(Duration.ofMinutes(2));
        ScheduleGroup exports = scheduler.createScheduleGroup("exports", limits);
        Fiber<String> report = exports.fiber().priority(-10).spawn(() -> "report");
        assertThat(report.join()).isEqualTo("report");
        scheduler.release();
    }

    /** Runs the fiber that became ready last. */
    static final class NewestFirst extends Algorithm {
        private final Deque<FiberContext> ready = new ArrayDeque<>();

        @Override
        public void awakened(FiberContext fiber) {
            ready.push(fiber);
        }

        @Override
        public FiberContext pickNext() {
            return ready.poll();
        }

        @Override
        public boolean hasReadyFibers() {
            return !ready.isEmpty();
        }
    }

    @Test
    void anAlgorithmOfThreeMethods() {
        List<Integer> order = new ArrayList<>();
        try (FiberManager manager = FiberManager.onCurrentThread(new NewestFirst())) {
            List.of(1, 2, 3).forEach(number -> manager.spawn(() -> order.add(number)));
        }
        assertThat(order).containsExactly(3, 2, 1);
    }

    /** One queue for all carriers, with no priorities. */
    static final class SharedFifo extends Algorithm {
        static final AlgorithmFactory FACTORY = AlgorithmFactory.sharing(threads -> {
            Queue<FiberContext> shared = new ConcurrentLinkedQueue<>();
            return Stream.generate(() -> new SharedFifo(shared)).limit(threads).toList();
        });

        private final Queue<FiberContext> shared;
        private final ReadyQueue pinned = new ReadyQueue();

        SharedFifo(Queue<FiberContext> shared) {
            this.shared = shared;
        }

        @Override
        public void awakened(FiberContext fiber) {
            if (fiber.is(ContextType.PINNED)) {
                fiber.readyLink(pinned);
            } else {
                fiber.detach();
                shared.add(fiber);
            }
        }

        @Override
        public FiberContext pickNext() {
            if (!pinned.isEmpty()) {
                return pinned.poll();
            }
            FiberContext fiber = shared.poll();
            if (fiber != null) {
                FiberContext.active().attach(fiber);
            }
            return fiber;
        }

        @Override
        public boolean hasReadyFibers() {
            return !pinned.isEmpty() || !shared.isEmpty();
        }
    }

    @Test
    void anAlgorithmThatSharesWork() {
        FiberManager manager = managers.start(SharedFifo.FACTORY, 2);
        try (Gate _ = Gate.hold(manager.fiber().pinned())) {
            assertThat(IntStream.range(0, 100)
                            .map(number -> manager.spawn(() -> number).join())
                            .sum())
                    .isEqualTo(4950);
        }
    }
}
