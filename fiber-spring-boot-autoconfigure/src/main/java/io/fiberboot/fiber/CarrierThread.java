package io.fiberboot.fiber;

import io.fiberboot.internal.platform.OsPriority;
import io.fiberboot.internal.platform.ThreadLauncher;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** A thread of the manager's own that runs a carrier's loop. */
final class CarrierThread extends Thread {
    final CarrierLoop loop;

    /** Completes once the thread has its priority, or fails with why it cannot have it. */
    final CompletableFuture<@Nullable Void> prepared = new CompletableFuture<>();

    CarrierThread(Carrier carrier) {
        super(null, null, carrier.name, 0, false);
        loop = new CarrierLoop(carrier, this);
        setDaemon(true);
        setContextClassLoader(carrier.carriers.settings.classLoader());
    }

    @Override
    public void run() {
        CarrierGroup carriers = loop.carrier.carriers;
        boolean displaced = false;
        try {
            loop.enter();
            if (carriers.settings.threadPriority() != ThreadPriority.NORMAL) {
                OsPriority.applyToCurrentThread(carriers.settings.threadPriority() == ThreadPriority.LOW);
            }
            prepared.complete(null);
            displaced = !loop.runUntilRetired();
        } catch (RuntimeException | Error failure) {
            prepared.completeExceptionally(failure);
            if (carriers.isStarted()) {
                carriers.failToStart(failure);
            }
        } finally {
            loop.leave();
            if (carriers.settings.threadPriority() != ThreadPriority.NORMAL) {
                ThreadLauncher.release();
            }
            if (displaced) {
                carriers.displacedThreads.decrementAndGet();
            }
        }
    }
}
