package io.fiberboot.scheduler;

import static io.fiberboot.testing.Managers.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.fiberboot.fiber.Fiber;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Plays random calls against schedulers and against a model that is only counters and a stack. */
class SchedulerModelTest {
    private static final SchedulerPolicy POLICY =
            SchedulerPolicy.builder().threads(1).build();

    private final List<Model> models = new ArrayList<>();
    private final Deque<Model> stack = new ArrayDeque<>();

    private static final class Model {
        final Scheduler real;
        final Deque<Task> tasks = new ArrayDeque<>();
        final AtomicInteger fired = new AtomicInteger();
        int owned;
        int attached;
        int events;

        Model(Scheduler real) {
            this.real = real;
        }

        int count() {
            return owned + attached;
        }

        boolean destroyed() {
            return count() == 0 && tasks.isEmpty();
        }
    }

    /** A task that waits to be told whether to take a reference as its last act. */
    private record Task(Fiber<?> fiber, CompletableFuture<Boolean> reference) {}

    static IntStream seeds() {
        return IntStream.range(0, 40);
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void schedulersBehaveLikeTheModel(int seed) {
        Random random = new Random(seed);
        try {
            for (int step = 0; step < 150; step++) {
                if (models.isEmpty() || random.nextInt(15) == 0) {
                    create(random.nextBoolean());
                } else {
                    play(random, models.get(Math.max(0, models.size() - 1 - random.nextInt(3))));
                }
                check();
            }
        } finally {
            while (!stack.isEmpty()) {
                detach();
            }
            models.forEach(model -> model.real.manager().closeNow());
        }
    }

    private void create(boolean attached) {
        Model model = new Model(attached ? CurrentScheduler.create(POLICY) : Scheduler.create(POLICY));
        assertThat(models).allMatch(earlier -> earlier.real.id() < model.real.id());
        models.add(model);
        if (attached) {
            model.attached++;
            stack.push(model);
        } else {
            model.owned++;
        }
    }

    private void play(Random random, Model model) {
        switch (random.nextInt(9)) {
            case 0 ->
                expect(model.count() > 0, () -> {
                    assertThat(model.real.reference()).isEqualTo(model.count() + 1);
                    model.owned++;
                });
            case 1, 2 ->
                expect(model.owned > 0, () -> {
                    assertThat(model.real.release()).isEqualTo(model.count() - 1);
                    model.owned--;
                });
            case 3 ->
                expect(model.count() > 0 && stack.peek() != model, () -> {
                    model.real.attach();
                    model.attached++;
                    stack.push(model);
                });
            case 4, 5 -> expect(!stack.isEmpty(), this::detach);
            case 6 ->
                expect(model.count() > 0, () -> {
                    CompletableFuture<Boolean> reference = new CompletableFuture<>();
                    model.tasks.add(new Task(
                            model.real
                                    .manager()
                                    .spawn(() -> reference.get()
                                            ? CurrentScheduler.get().reference()
                                            : 0),
                            reference));
                });
            case 7 -> {
                Task task = model.tasks.poll();
                if (task != null) {
                    boolean reference = random.nextBoolean();
                    task.reference().complete(reference);
                    task.fiber().join();
                    model.owned += reference ? 1 : 0;
                }
            }
            default -> {
                model.real.registerShutdownEvent(model.fired::incrementAndGet);
                model.events++;
            }
        }
    }

    private void detach() {
        CurrentScheduler.detach();
        stack.pop().attached--;
    }

    private static void expect(boolean legal, Runnable call) {
        if (legal) {
            call.run();
        } else {
            assertThat(catchThrowable(call::run))
                    .isInstanceOfAny(IllegalStateException.class, RejectedExecutionException.class);
        }
    }

    private void check() {
        assertThat(CurrentScheduler.id())
                .isEqualTo(stack.isEmpty() ? -1 : stack.peek().real.id());
        for (Model model : models) {
            if (model.destroyed()) {
                eventually().until(() -> model.real.manager().isTerminated() && model.fired.get() == model.events);
            } else {
                assertThat(model.real.manager().isTerminated()).isFalse();
                assertThat(model.fired).hasValue(0);
            }
        }
    }
}
