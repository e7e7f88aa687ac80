package io.fiberboot.fiber;

import static java.util.Objects.requireNonNull;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * What is on record about a fiber, and what it tells its observers. It decides nothing. It is the superclass of
 * {@link Task} because an object of its own would make every waiting fiber larger.
 */
abstract class FiberRecord<T extends @Nullable Object> extends Fiber<T> {
    private static final VarHandle EXTRAS = Handles.find(MethodHandles.lookup(), "extras", TaskExtras.class);

    // Where the registry keeps the fiber.
    @Nullable
    Task<?> @Nullable [] slots;

    byte slot;

    private final String name;

    /** Null until {@link #extras()} is first called. */
    volatile @Nullable TaskExtras extras;

    private volatile boolean bodyOver;

    FiberRecord(String name) {
        this.name = name;
    }

    abstract Worker worker();

    TaskExtras extras() {
        if (extras == null) {
            EXTRAS.compareAndSet(this, (TaskExtras) null, new TaskExtras());
        }
        return requireNonNull(extras);
    }

    @Nullable
    Admission admission() {
        TaskExtras present = extras;
        return present == null ? null : present.admission;
    }

    FiberManager manager() {
        return worker().crew().manager;
    }

    /** Calls off the timeout, and tells the callback and the listeners of the outcome. */
    void report(@Nullable Throwable failure, boolean cancelled) {
        TaskExtras present = extras;
        if (present != null) {
            Alarm timeout = present.timeout;
            if (timeout != null) {
                timeout.cancel();
            }
            Consumer<@Nullable Throwable> whenEnded = present.whenEnded;
            if (whenEnded != null) {
                present.whenEnded = null;
                Log.guard("A whenEnded callback", () -> whenEnded.accept(failure));
            }
        }
        if (manager().listeners.any()) {
            manager().listeners.tell(listener -> listener.ended(this, failure, cancelled));
        }
    }

    void markBodyOver() {
        Stopwatch stopwatch = worker().stopwatch;
        if (stopwatch != null) {
            stopwatch.stop();
        }
        bodyOver = true;
    }

    void signalTerminated() {
        TaskExtras present = extras;
        if (present != null) {
            present.signalTerminated();
        }
    }

    boolean isBodyOver() {
        return bodyOver;
    }

    @Override
    public FiberContext context() {
        return worker();
    }

    @Override
    public String name() {
        return name;
    }

    @Override
    public @Nullable String group() {
        Admission admission = admission();
        return admission == null ? null : admission.name();
    }

    @Override
    public FiberState fiberState() {
        return bodyOver ? FiberState.ENDED : worker().publicState();
    }

    @Override
    public List<StackTraceElement> stackTrace() {
        Thread thread = worker().thread();
        return thread == null ? List.of() : List.of(thread.getStackTrace());
    }

    @Override
    public Optional<Object> blocker() {
        return Optional.ofNullable(worker().blocker());
    }

    @Override
    public Optional<FiberTimings> timings() {
        return Optional.ofNullable(worker().stopwatch).map(Stopwatch::read);
    }

    @Override
    public String toString() {
        return worker() + " " + fiberState();
    }
}
