package io.fiberboot.fiber;

import static java.util.Objects.requireNonNull;

import io.fiberboot.internal.concurrent.Admission;
import io.fiberboot.internal.concurrent.CallAttributes;
import io.fiberboot.internal.concurrent.DecoratedBody;
import io.fiberboot.internal.concurrent.Tenant;
import io.fiberboot.internal.platform.StackHeadroom;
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
    private final CarrierGroup carriers;
    private final Submissions submissions;
    private String name = "fiber";
    private @Nullable Integer priority;
    private @Nullable Consumer<? super FiberProperties> customizer;
    private boolean pinned;
    private Launch launch = Launch.POST;
    private @Nullable Admission<FiberContext> admission;
    private @Nullable Duration timeout;
    private @Nullable UnaryOperator<Runnable> decorator;
    private @Nullable Consumer<@Nullable Throwable> whenEnded;
    private @Nullable CompletionStage<?> trigger;
    private @Nullable SpawnedFiber<?> call;
    private boolean continuable;
    private boolean required;
    private UnaryOperator<CallAttributes> inheritance = UnaryOperator.identity();

    FiberBuilder(FiberManager manager, CarrierGroup carriers) {
        this.manager = manager;
        this.carriers = carriers;
        this.submissions = manager.submissions;
        this.decorator = carriers.settings.decorator();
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

    /**
     * Names the tenant on whose behalf the fiber runs. Null or an empty name stands for none. Without this call it has
     * the tenant of the fiber or thread that spawns it.
     */
    public FiberBuilder tenant(@Nullable String name) {
        Tenant tenant = manager.weights().tenant(name);
        this.inheritance = callers -> callers.withTenant(tenant);
        return this;
    }

    /**
     * Gives the fiber these attributes, in place of those that it would inherit.
     *
     * @hidden
     */
    public FiberBuilder attributes(CallAttributes attributes) {
        this.inheritance = _ -> attributes;
        return priority(attributes.priority());
    }

    /**
     * Has the fiber accepted beyond the capacity and during a drain, as something else limits the number of its kind.
     *
     * @hidden
     */
    public FiberBuilder required() {
        this.required = true;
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

    /**
     * Makes the fiber carry on with the work of an unfinished call, which advice has moved to another thread. It is not
     * refused for lack of room or during a drain, is cancelled with the call, and seals and commits for both.
     *
     * @hidden
     */
    public FiberBuilder continuing(Fiber<?> call) {
        this.call = (SpawnedFiber<?>) call;
        return this;
    }

    /**
     * Says that other fibers may continue this one, which so has not terminated before its future is done.
     *
     * @hidden
     */
    public FiberBuilder continuable() {
        this.continuable = true;
        return this;
    }

    /**
     * Makes the fiber wait for admission. Until it is admitted it does not count against the manager's capacity.
     *
     * @hidden
     */
    public FiberBuilder admission(Admission<FiberContext> admission) {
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
        StackHeadroom.require();
        VirtualThreadContext parent = VirtualThreadContext.current();
        SpawnedFiber<@Nullable Void> fiber = create(parent);
        fiber.setBody(body);
        return submit(fiber, parent);
    }

    /**
     * Spawns a fiber whose future follows the stage that the body returns, or gets null for null. An unfinished stage
     * holds no thread, capacity or permit, but the manager waits for it at shutdown. Cancellation reaches it only if it is a
     * fiber that the body has spawned and that nobody else depends on: any other stage may be shared.
     */
    public <T extends @Nullable Object> Fiber<T> spawnChained(Callable<? extends @Nullable CompletionStage<T>> body) {
        return spawn(body, true);
    }

    private <T extends @Nullable Object> Fiber<T> spawn(Callable<?> body, boolean chains) {
        requireNonNull(body, "body");
        StackHeadroom.require();
        VirtualThreadContext parent = VirtualThreadContext.current();
        SpawnedFiber<T> fiber = create(parent);
        fiber.setBody(decorator == null ? body : new DecoratedBody(body, decorator), chains);
        return submit(fiber, parent);
    }

    private <T extends @Nullable Object> Fiber<T> submit(SpawnedFiber<T> fiber, @Nullable VirtualThreadContext parent) {
        boolean admitted;
        try {
            submissions.accept(fiber, parent, required || call != null);
            admitted = trigger == null && call == null && submissions.offerNew(fiber);
        } catch (FiberRejectedException rejection) {
            manager.listeners.tell(listener -> listener.rejected(fiber, rejection));
            throw rejection;
        }
        if (call != null) {
            continueCall(call, fiber);
        } else if (trigger != null) {
            defer(fiber, trigger);
        }
        if (timeout != null) {
            fiber.failAfter(timeout);
        }
        if (admitted) {
            launch(fiber.context, parent);
        }
        return fiber;
    }

    private <T extends @Nullable Object> SpawnedFiber<T> create(@Nullable VirtualThreadContext parent) {
        SpawnedFiber<T> fiber = new SpawnedFiber<>(name, carriers.place(parent, pinned), pinned, parent);
        FiberProperties properties = carriers.newProperties(fiber.context);
        fiber.context.initProperties(properties);
        FiberContext caller = parent != null ? parent : FiberContext.activeIfAny();
        CallAttributes inherited = inheritance.apply(caller == null ? CallAttributes.DEFAULT : caller.attributes);
        fiber.context.attributes = manager.weights().weigh(inherited.withPriority(fiber.context.attributes.priority()));
        if (admission != null || whenEnded != null || call != null || continuable) {
            FiberExtras extras = fiber.extras();
            extras.continuable = continuable;
            extras.admission = admission;
            extras.whenEnded = whenEnded;
            extras.call = call == null ? null : call.outcome;
        }
        if (priority != null) {
            properties.setPriority(priority);
        }
        if (customizer != null) {
            customizer.accept(properties);
        }
        return fiber;
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The callback cannot fail.
    private void defer(SpawnedFiber<?> fiber, CompletionStage<?> until) {
        until.whenComplete((_, failure) -> {
            if (failure == null) {
                submissions.offerDeferred(fiber);
            } else {
                fiber.cancel(false);
            }
        });
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The callback cannot fail.
    private void continueCall(SpawnedFiber<?> continued, SpawnedFiber<?> fiber) {
        continued.extras().continuedBy(fiber);
        fiber.context.markAwaited();
        Loans.update(continued);
        continued.whenComplete((_, _) -> {
            if (continued.outcome.isAborted()) {
                fiber.cancel(true);
            }
        });
        submissions.offerDeferred(fiber);
    }

    private void launch(VirtualThreadContext child, @Nullable VirtualThreadContext parent) {
        if (launch == Launch.DISPATCH && !carriers.isAbandoned()) {
            if (parent != null && parent.carriers() == carriers && parent.isScheduled()) {
                parent.requeue(child);
                return;
            }
            if (parent == null && carriers.host != null && CarrierLoop.activeContext() == carriers.host) {
                carriers.host.dispatch(child);
                return;
            }
        }
        child.post();
    }
}
