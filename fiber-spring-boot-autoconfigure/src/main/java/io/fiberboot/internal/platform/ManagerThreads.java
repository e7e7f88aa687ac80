package io.fiberboot.internal.platform;

import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Starts the platform threads of one manager, and waits for them at its end. */
public final class ManagerThreads {
    private final Set<Thread> started = ConcurrentHashMap.newKeySet();

    public void start(Thread thread) {
        started.removeIf(earlier -> earlier.getState() == Thread.State.TERMINATED);
        started.add(thread); // First, as a failure must mean that the thread does not run.
        try {
            ThreadLauncher.startAndWait(thread);
        } catch (RuntimeException | Error noThread) {
            if (thread.getState() == Thread.State.NEW) {
                started.remove(thread);
                throw noThread;
            }
        }
    }

    /** Waits for the threads, which have been told to leave, and keeps an interrupt for later. */
    public void awaitExit() {
        boolean interrupted = false;
        for (Thread thread : started) {
            while (thread.isAlive() && thread != Thread.currentThread()) {
                try {
                    thread.join();
                } catch (InterruptedException e) {
                    interrupted = true;
                }
            }
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }
}
