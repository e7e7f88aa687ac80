package io.fiberboot.internal.platform;

import java.util.concurrent.CompletionException;
import java.util.concurrent.Semaphore;

/**
 * Keeps carriers from sharing a cache line inside the JVM. HotSpot gives each new thread the next half of a line for
 * its handles, and writes one of them twice in every switch. Two carriers that are started back to back would take that
 * line from each other each time, which halves their speed. So a thread that does nothing is started between them.
 */
public final class ThreadSpacer implements AutoCloseable {
    private final ManagerThreads spacers = new ManagerThreads();
    private final Semaphore dismissed = new Semaphore(0);

    /** No more carriers than this run at once. */
    private int left = Runtime.getRuntime().availableProcessors();

    /** Takes the place beside the thread that was started last, until {@link #close}. */
    public void leaveGap() {
        if (--left <= 0) {
            return;
        }
        try {
            spacers.start(Thread.ofPlatform()
                    .name("fiber-spacer")
                    .daemon()
                    .inheritInheritableThreadLocals(false)
                    .unstarted(dismissed::acquireUninterruptibly));
        } catch (CompletionException noThread) {
            left = 0; // If the next carrier cannot start either, it says why.
        }
    }

    @Override
    public void close() {
        dismissed.release(Integer.MAX_VALUE);
        spacers.awaitExit();
    }
}
