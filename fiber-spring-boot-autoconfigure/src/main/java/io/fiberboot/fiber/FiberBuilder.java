package io.fiberboot.fiber;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Describes a fiber and spawns it. A builder may spawn many, from many threads once it is no longer changed. Every
 * {@code spawn} throws {@link FiberRejectedException} if the manager or the group refuses the fiber.
 */
public final class FiberBuilder {
    private final FiberManager manager;
    private final Crew crew;
    private String name = "fiber";
    private @Nullable Integer priority;
    private @Nullable Consumer<? super FiberProperties> customizer;
    private boolean pinned;
    private Launch launch = Launch.POST;
    private @Nullable Admission admission;
    private @Nullable Duration timeout;
    private @Nullable UnaryOperator<Runnable> decorator;
    private @Nullable Consumer<@Nullable Throwable> whenEnded;
    private @Nullable CompletionStage<?> trigger;

    FiberBuilder(FiberManager manager, Crew crew) {
        this.manager = manager;
        this.crew = crew;
        this.decorator = crew.settings.decorator();
    }

    /** Names the fiber and its thread. */
    public FiberBuilder name(String name) {
        this.name = requireNonNull(name, "name");
        return this;
    }

    /** Has {@link FiberProperties#setPriority} called before the fiber is first queued. */
    public FiberBuilder priority(int priority) {
        this.priority = priority;
        return this;
    }

    /** Has the spawning thread set up the properties, after the priority and before the fiber is first queued. */
    public FiberBuilder properties(Consumer<? super FiberProperties> customizer) {
        this.customizer = requireNonNull(customizer, "customizer");
        return this;
    }

    /** Keeps the fiber on one carrier: its parent's, if a fiber of this manager spawns it. */
    public FiberBuilder pinned() {
        this.pinned = true;
        return this;
    }

    /** Chooses who goes on after the spawn. The default is {@link Launch#POST}. */
    public FiberBuilder launch(Launch launch) {
        this.launch = requireNonNull(launch, "launch");
        return this;
    }

    /** Makes the fiber wait for admission. Until it is admitted it does not count against the manager's capacity. */
    public FiberBuilder admission(Admission admission) {
        this.admission = requireNonNull(admission, "admission");
        return this;
    }

    /** Fails the future with a {@link TimeoutException} this long after the spawn, which counts as cancellation. */
    public FiberBuilder timeout(Duration timeout) {
        if (!timeout.isPositive()) {
            throw new IllegalArgumentException("timeout must be positive, but is " + timeout);
        }
        this.timeout = timeout;
        return this;
    }

    /** Wraps the body, on the spawning thread, in place of the manager's decorator. */
    public FiberBuilder decorator(UnaryOperator<Runnable> decorator) {
        this.decorator = requireNonNull(decorator, "decorator");
        return this;
    }

    /**
     * Has a callback told of the failure, or of null, once an accepted fiber has its outcome and its body is over or
     * will never start. Unless a running fiber was cancelled, that is before the future completes.
     */
    public FiberBuilder whenEnded(Consumer<@Nullable Throwable> callback) {
        this.whenEnded = requireNonNull(callback, "callback");
        return this;
    }

    /** Accepts the fiber at once but queues it only when the trigger completes. If that fails, it is cancelled. */
    public FiberBuilder deferUntil(CompletionStage<?> trigger) {
        this.trigger = requireNonNull(trigger, "trigger");
        return this;
    }

    /** Spawns a fiber whose future gets what the body returns or throws. */
    public <T extends @Nullable Object> Fiber<T> spawn(Callable<T> body) {
        return spawn(body, false);
    }

    /** Spawns a fiber whose future gets null, or what the body throws. */
    public Fiber<@Nullable Void> spawn(Runnable body) {
        requireNonNull(body, "body");
        if (decorator != null) {
            return spawn(Executors.callable(body), false);
        }
        Worker parent = StackHeadroom.requireForCaller();
        Task<@Nullable Void> task = create(parent);
        task.setBody(body);
        return submit(task, parent);
    }

    /**
     * Spawns a fiber whose future follows the stage that the body returns, or gets null for null. An unfinished stage
     * holds no thread, capacity or permit, but the manager waits for it at shutdown, and cancellation reaches it.
     */
    public <T extends @Nullable Object> Fiber<T> spawnChained(Callable<? extends @Nullable CompletionStage<T>> body) {
        return spawn(body, true);
    }

    private <T extends @Nullable Object> Fiber<T> spawn(Callable<?> body, boolean chains) {
        requireNonNull(body, "body");
        Worker parent = StackHeadroom.requireForCaller();
        Task<T> task = create(parent);
        task.setBody(decorator == null ? body : new DecoratedBody(body, decorator), chains);
        return submit(task, parent);
    }

    private <T extends @Nullable Object> Fiber<T> submit(Task<T> task, @Nullable Worker parent) {
        boolean admitted;
        try {
            manager.intake.accept(task, parent);
            admitted = trigger == null && manager.intake.offerNew(task);
        } catch (FiberRejectedException rejection) {
            manager.listeners.tell(listener -> listener.rejected(task, rejection));
            throw rejection;
        }
        if (trigger != null) {
            defer(task, trigger);
        }
        if (timeout != null) {
            task.failAfter(timeout);
        }
        if (admitted) {
            launch(task.worker, parent);
        }
        return task;
    }

    private <T extends @Nullable Object> Task<T> create(@Nullable Worker parent) {
        Task<T> task = new Task<>(name, crew.place(parent, pinned), pinned);
        FiberProperties properties = crew.newProperties(task.worker);
        task.worker.initProperties(properties);
        if (admission != null || whenEnded != null) {
            TaskExtras extras = task.extras();
            extras.admission = admission;
            extras.whenEnded = whenEnded;
        }
        if (priority != null) {
            properties.setPriority(priority);
        }
        if (customizer != null) {
            customizer.accept(properties);
        }
        return task;
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The callback cannot fail.
    private void defer(Task<?> task, CompletionStage<?> until) {
        until.whenComplete((_, failure) -> {
            if (failure == null) {
                manager.intake.offerDeferred(task);
            } else {
                task.cancel(false);
            }
        });
    }

    private void launch(Worker child, @Nullable Worker parent) {
        if (launch == Launch.DISPATCH && !crew.isDisbanded()) {
            if (parent != null && parent.crew() == crew && parent.isScheduled()) {
                parent.requeue(child);
                return;
            }
            if (parent == null && crew.host != null && Runner.activeContext() == crew.host) {
                crew.host.dispatch(child);
                return;
            }
        }
        child.post();
    }
}
