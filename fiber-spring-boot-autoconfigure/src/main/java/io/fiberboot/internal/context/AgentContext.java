package io.fiberboot.internal.context;

import java.util.List;
import java.util.concurrent.AbstractExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;

/**
 * Lets a tracing agent, such as OpenTelemetry's, attach the caller's trace to a task. An agent does that when the task
 * passes through one of the JDK's executors, and the application need have no API to ask it. So the task is given to
 * the JDK's delegating executor, and this one, behind it, keeps what arrives. Without an agent that is the task itself.
 */
final class AgentContext extends AbstractExecutorService {
    private Runnable task;

    private AgentContext(Runnable task) {
        this.task = task;
    }

    static Runnable attachTo(Runnable task) {
        AgentContext receiver = new AgentContext(task);
        Executors.unconfigurableExecutorService(receiver).execute(task);
        return receiver.task;
    }

    @Override
    public void execute(Runnable arrived) {
        task = arrived;
    }

    @Override
    public void shutdown() {}

    @Override
    public List<Runnable> shutdownNow() {
        return List.of();
    }

    @Override
    public boolean isShutdown() {
        return false;
    }

    @Override
    public boolean isTerminated() {
        return false;
    }

    @Override
    public boolean awaitTermination(long timeout, TimeUnit unit) {
        return false;
    }
}
