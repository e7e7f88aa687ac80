package io.fiberboot.fiber;

import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** A thread of the manager's own that runs a carrier's loop. */
final class CarrierThread extends Thread {
    final Runner runner;

    /** Completes once the thread has its priority, or fails with why it cannot have it. */
    final CompletableFuture<@Nullable Void> prepared = new CompletableFuture<>();

    CarrierThread(Carrier carrier) {
        super(null, null, carrier.name, 0, false);
        runner = new Runner(carrier, this);
        setDaemon(true);
        setContextClassLoader(carrier.crew.settings.classLoader());
    }

    @Override
    public void run() {
        Crew crew = runner.carrier.crew;
        boolean displaced = false;
        try {
            runner.enter();
            OsPriority.applyToCurrentThread(crew.settings.threadPriority());
            prepared.complete(null);
            displaced = !runner.runUntilRetired();
        } catch (RuntimeException | Error failure) {
            prepared.completeExceptionally(failure);
            if (crew.isStarted()) {
                crew.failToStart(failure);
            }
        } finally {
            runner.leave();
            if (crew.settings.threadPriority() != ThreadPriority.NORMAL) {
                ThreadLauncher.release();
            }
            if (displaced) {
                crew.displacedThreads.decrementAndGet();
            }
        }
    }
}
