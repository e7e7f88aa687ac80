package io.fiberboot.internal.carrier;

import static java.util.Objects.requireNonNull;

import io.fiberboot.fiber.Fiber;
import io.fiberboot.fiber.FiberBuilder;
import io.fiberboot.fiber.FiberProperties;
import io.fiberboot.fiber.FiberRejectedException;
import io.fiberboot.fiber.Launch;
import io.fiberboot.internal.concurrent.CallAttributes;
import io.fiberboot.internal.concurrent.DecoratedBody;
import io.fiberboot.internal.concurrent.Tenant;
import io.fiberboot.internal.platform.StackSpace;
import io.fiberboot.internal.task.Admission;
import io.fiberboot.internal.task.RuntimeContext;
import io.fiberboot.internal.task.SpawnedFiber;
import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executors;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** The {@link FiberBuilder}, with the options that only the library's own packages use. */
public final class Spawner implements FiberBuilder {
    private final RuntimeManager manager;
    private final CarrierGroup carriers;
    private final Submissions submissions;
    private String name = "fiber";
    private @Nullable Integer priority;
    private @Nullable Consumer<? super FiberProperties> customizer;
    private boolean pinned;
    private Launch launch = Launch.POST;
    private @Nullable Admission admission;
    private @Nullable Duration timeout;
    private boolean inheritsLocals;
    private @Nullable UnaryOperator<Runnable> decorator;
    private @Nullable Consumer<@Nullable Throwable> whenEnded;
    private @Nullable CompletionStage<?> trigger;
    private @Nullable SpawnedFiber<?> call;
    private boolean continuable;
    private boolean required;
    private UnaryOperator<CallAttributes> overrides = UnaryOperator.identity();

    Spawner(RuntimeManager manager, CarrierGroup carriers) {
        this.manager = manager;
        this.carriers = carriers;
        this.submissions = manager.submissions;
        this.decorator = carriers.settings.decorator();
    }

    public static Spawner of(FiberBuilder builder) {
        return (Spawner) builder;
    }

    @Override
    public Spawner name(String name) {
        this.name = requireNonNull(name, "name");
        return this;
    }

    @Override
    public Spawner priority(int priority) {
        this.priority = priority;
        return this;
    }

    @Override
    public Spawner tenant(@Nullable String name) {
        Tenant tenant = manager.weights().tenant(name);
        this.overrides = callers -> callers.withTenant(tenant);
        return this;
    }

    /** Has the fiber inherit the spawner's inheritable thread locals, at the price of a thread from the start. */
    public Spawner inheritingThreadLocals() {
        this.inheritsLocals = true;
        return this;
    }

    /** Gives the fiber these attributes, in place of those that it would inherit. */
    public Spawner attributes(CallAttributes attributes) {
        this.overrides = _ -> attributes;
        return priority(attributes.priority());
    }

    /** Has the fiber accepted beyond the capacity and during a drain, as something else limits the number of its kind. */
    public Spawner required() {
        this.required = true;
        return this;
    }

    @Override
    public Spawner properties(Consumer<? super FiberProperties> customizer) {
        this.customizer = requireNonNull(customizer, "customizer");
        return this;
    }

    @Override
    public Spawner pinned() {
        this.pinned = true;
        return this;
    }

    @Override
    public Spawner launch(Launch launch) {
        this.launch = requireNonNull(launch, "launch");
        return this;
    }

    /**
     * Makes the fiber carry on with the work of an unfinished call, which advice has moved to another thread. It is not
     * refused for lack of room or during a drain, is cancelled with the call, and seals and commits for both.
     */
    public Spawner continuing(Fiber<?> call) {
        this.call = (SpawnedFiber<?>) call;
        return this;
    }

    /** Says that other fibers may continue this one, which so has not terminated before its future is done. */
    public Spawner continuable() {
        this.continuable = true;
        return this;
    }

    /** Makes the fiber wait for admission. Until it is admitted it does not count against the manager's capacity. */
    public Spawner admission(Admission admission) {
        this.admission = requireNonNull(admission, "admission");
        return this;
    }

    @Override
    public Spawner timeout(Duration timeout) {
        if (!timeout.isPositive()) {
            throw new IllegalArgumentException("timeout must be positive, but is " + timeout);
        }
        this.timeout = timeout;
        return this;
    }

    @Override
    public Spawner decorator(UnaryOperator<Runnable> decorator) {
        this.decorator = requireNonNull(decorator, "decorator");
        return this;
    }

    @Override
    public Spawner whenEnded(Consumer<@Nullable Throwable> callback) {
        this.whenEnded = requireNonNull(callback, "callback");
        return this;
    }

    @Override
    public Spawner deferUntil(CompletionStage<?> trigger) {
        this.trigger = requireNonNull(trigger, "trigger");
        return this;
    }

    @Override
    public <T extends @Nullable Object> Fiber<T> spawn(Callable<T> body) {
        return spawn(body, false);
    }

    @Override
    public Fiber<@Nullable Void> spawn(Runnable body) {
        requireNonNull(body, "body");
        if (decorator != null) {
            return spawn(Executors.callable(body), false);
        }
        StackSpace.require();
        VirtualThreadContext parent = VirtualThreadContext.current();
        SpawnedFiber<@Nullable Void> fiber = create(parent);
        fiber.setBody(body);
        return submit(fiber, parent);
    }

    @Override
    public <T extends @Nullable Object> Fiber<T> spawnChained(Callable<? extends @Nullable CompletionStage<T>> body) {
        return spawn(body, true);
    }

    private <T extends @Nullable Object> Fiber<T> spawn(Callable<?> body, boolean chains) {
        requireNonNull(body, "body");
        StackSpace.require();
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
            call.continueWith(fiber);
            submissions.offerDeferred(fiber);
        } else if (trigger != null) {
            defer(fiber, trigger);
        }
        if (timeout != null) {
            fiber.failAfter(timeout);
        }
        if (admitted) {
            launch(VirtualThreadContext.of(fiber), parent);
        }
        return fiber;
    }

    @SuppressWarnings("unchecked") // The body that the caller sets decides the type of the result.
    private <T extends @Nullable Object> SpawnedFiber<T> create(@Nullable VirtualThreadContext parent) {
        RuntimeContext caller = parent != null ? parent : Caller.contextIfAny();
        CallAttributes inherited = caller == null ? CallAttributes.DEFAULT : caller.attributesForChild();
        VirtualThreadContext context = new VirtualThreadContext(
                name,
                carriers.place(parent, pinned),
                pinned,
                manager.weights().weigh(overrides.apply(inherited)),
                parent);
        FiberProperties properties = carriers.newProperties(context);
        context.initProperties(properties);
        context.future.setOptions(admission, whenEnded, call, continuable);
        if (inheritsLocals) {
            var _ = context.createThread(true);
        }
        if (priority != null) {
            properties.setPriority(priority);
        }
        if (customizer != null) {
            customizer.accept(properties);
        }
        return (SpawnedFiber<T>) context.future;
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
