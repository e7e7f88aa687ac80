package io.fiberboot.fiber;

import static java.util.Objects.requireNonNull;

import io.fiberboot.internal.concurrent.Handles;
import io.fiberboot.internal.platform.StackSpace;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.IntSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The data by which an algorithm orders a fiber: a priority, and whatever a subclass adds. Any thread may call a
 * setter. A subclass keeps its fields volatile, and calls {@link #notifyChanged} after it stores one.
 */
public class FiberProperties {
    private static final VarHandle SOURCES = Handles.find(MethodHandles.lookup(), "sources", List.class);

    private final FiberContext context;
    private volatile @Nullable List<IntSupplier> sources;

    public FiberProperties(FiberContext context) {
        this.context = requireNonNull(context, "context");
    }

    /** Returns the fiber that these properties belong to. */
    public final FiberContext context() {
        return context;
    }

    /** Returns the priority: 0 by default, and higher runs first. */
    public int getPriority() {
        return context.storedPriority();
    }

    /** Sets the priority. If that is a change, a waiting fiber moves behind its new equals. */
    public void setPriority(int priority) {
        if (context.storedPriority() != priority) {
            StackSpace.require();
            context.storePriority(priority);
            notifyChanged();
        }
    }

    /** Returns the name of the tenant on whose behalf the fiber runs, or null. */
    public final @Nullable String getTenant() {
        return context.tenantName();
    }

    /** Returns the priority to order by: the fiber's own or, if higher, that of one which joins it or wants its mutex. */
    public final int getEffectivePriority() {
        int joiners = context.joinersPriority();
        int highest = joiners > 0 ? Math.max(joiners, getPriority()) : getPriority();
        List<IntSupplier> present = sources;
        if (present != null) {
            for (IntSupplier source : present) {
                highest = Math.max(highest, source.getAsInt());
            }
        }
        return highest;
    }

    /**
     * For locks: keeps the effective priority at or above what the source supplies, which it must do without blocking.
     * Follow this, and each change of the source's value, with {@link #notifyInheritanceChanged}.
     */
    public final void inheritFrom(IntSupplier source) {
        updateSources(list -> list.add(source));
    }

    /** Undoes {@link #inheritFrom}. */
    public final void stopInheritingFrom(IntSupplier source) {
        updateSources(list -> list.remove(source));
    }

    /** Moves the fiber to where its effective priority now puts it. The caller must hold no {@link SpinLock}. */
    public final void notifyInheritanceChanged() {
        notifyChanged();
    }

    /**
     * Says that a value that affects the order has changed. If the fiber is ready, a carrier calls
     * {@link AlgorithmWithProperties#propertyChange} before its next pick. If it waits for admission or in a
     * {@link WaitQueue}, that queue is told.
     */
    protected void notifyChanged() {
        context.propertiesChanged();
    }

    private void updateSources(Consumer<List<IntSupplier>> change) {
        List<IntSupplier> before;
        List<IntSupplier> after;
        do {
            before = sources;
            after = before == null ? new ArrayList<>(1) : new ArrayList<>(before);
            change.accept(after);
        } while (!SOURCES.compareAndSet(this, before, after.isEmpty() ? null : after));
    }
}
