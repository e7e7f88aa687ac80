package io.fiberboot.internal.carrier;

import static java.util.Objects.requireNonNull;

import io.fiberboot.fiber.ThreadPriority;
import io.fiberboot.internal.concurrent.Memory;
import io.fiberboot.internal.concurrent.Parker;
import io.fiberboot.internal.platform.OsPriority;
import io.fiberboot.internal.platform.OsThread;
import io.fiberboot.internal.platform.ThreadLauncher;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** A thread of the manager's own. It runs a carrier's loop until another takes that over, and is a spare in between. */
final class CarrierThread extends Thread {
    /** Completes once the thread has its priority, or fails with why it cannot have it. */
    final CompletableFuture<@Nullable Void> prepared = new CompletableFuture<>();

    private final CarrierGroup carriers;
    private final @Nullable Carrier first;
    private final Parker parker = new Parker();
    private @Nullable CarrierLoop loop;

    /** Creates the thread of a carrier or, given null, a spare. */
    CarrierThread(CarrierGroup carriers, @Nullable Carrier first) {
        super(null, null, first != null ? first.name : "fiber-" + carriers.settings.name() + "-spare", 0, false);
        this.carriers = carriers;
        this.first = first;
        setDaemon(true);
        setContextClassLoader(carriers.settings.classLoader());
    }

    /** Returns the context in which this thread calls an algorithm. */
    DispatcherContext dispatcher() {
        return requireNonNull(loop).carrier.dispatcher;
    }

    @Override
    public void run() {
        ThreadPriority priority = carriers.settings.threadPriority();
        try {
            OsThread osThread = prepare(priority);
            prepared.complete(null);
            boolean staying = first == null || serve(first, osThread, false);
            for (boolean isNew = first == null; staying; isNew = false) {
                Carrier carrier = carriers.spares.awaitRequest(parker, isNew);
                staying = carrier != null && serve(carrier, osThread, true);
            }
        } catch (RuntimeException | Error failure) {
            prepared.completeExceptionally(failure);
            if (carriers.isStarted()) {
                carriers.failToStart(failure);
            }
        } finally {
            if (priority != ThreadPriority.NORMAL) {
                ThreadLauncher.release();
            }
        }
    }

    private static OsThread prepare(ThreadPriority priority) {
        if (priority != ThreadPriority.NORMAL) {
            OsPriority.applyToCurrentThread(priority == ThreadPriority.LOW);
        }
        while (true) {
            try {
                return new OsThread();
            } catch (OutOfMemoryError full) {
                Memory.awaitSome();
            }
        }
    }

    /** Returns true if the thread is a spare afterwards, and false if the carrier has let it go. */
    private boolean serve(Carrier carrier, OsThread osThread, boolean asSpare) {
        CarrierLoop own = CarrierLoop.open(carrier, osThread);
        loop = own;
        try {
            if (!asSpare) {
                carrier.loop = own;
            } else if (!watch(carrier, own)) {
                return true;
            }
            if (!getName().equals(carrier.name)) {
                setName(carrier.name);
            }
            return !own.runUntilRetired();
        } finally {
            own.leave();
        }
    }

    private static boolean watch(Carrier carrier, CarrierLoop own) {
        while (true) {
            try {
                return carrier.takeover.watch(own);
            } catch (OutOfMemoryError full) {
                Memory.awaitSome();
            }
        }
    }
}
