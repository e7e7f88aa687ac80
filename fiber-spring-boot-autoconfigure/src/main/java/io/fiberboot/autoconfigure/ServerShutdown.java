package io.fiberboot.autoconfigure;

import io.fiberboot.internal.web.ServerCustomizer;
import org.springframework.context.SmartLifecycle;

/**
 * Interrupts the requests that are left once the server has stopped, as its own thread pool would. Their connections
 * are closed, and {@code server.shutdown} has given them what time they get, so the drain does not wait for them.
 */
final class ServerShutdown implements SmartLifecycle {
    /** That of Spring Boot's lifecycle which stops the server. */
    private static final int SERVER_PHASE = DEFAULT_PHASE - 2048;

    private final ServerCustomizer server;
    private final LongLivedTasks notDrained;
    private volatile boolean running;

    ServerShutdown(ServerCustomizer server, LongLivedTasks notDrained) {
        this.server = server;
        this.notDrained = notDrained;
    }

    @Override
    public void start() {
        running = true;
    }

    @Override
    public void stop() {
        running = false;
        server.runningTasks().forEach((thread, fiber) -> {
            notDrained.add(fiber);
            thread.interrupt();
        });
    }

    @Override
    public boolean isRunning() {
        return running;
    }

    @Override
    public int getPhase() {
        return SERVER_PHASE - 1;
    }

    /** The server goes on while Spring Framework 7 pauses the context. Framework 6 has no such method to override. */
    @SuppressWarnings({"MissingOverride", "UnusedMethod"})
    public boolean isPauseable() {
        return false;
    }
}
