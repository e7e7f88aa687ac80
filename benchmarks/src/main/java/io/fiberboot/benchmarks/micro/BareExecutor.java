package io.fiberboot.benchmarks.micro;

import io.fiberboot.benchmarks.trial.Trial;
import java.lang.reflect.Constructor;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Queue;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.concurrent.locks.LockSupport;

/**
 * The JDK's part of the cost of a fiber: virtual threads that are created when their turn comes, and run from a plain
 * {@link ArrayDeque}. This is no usable scheduler. It has no order, future or limit, polls when idle, and breaks if a
 * task is woken from another thread.
 */
final class BareExecutor extends Blocking {
    private final Loop[] loops = new Loop[Trial.threads()];
    private volatile boolean closed;
    private int spawned;

    BareExecutor() {
        Arrays.setAll(loops, _ -> new Loop());
        for (Loop loop : loops) {
            Thread.ofPlatform().daemon().start(loop);
            // Keeps the loops' handles in the JVM on separate cache lines, as a manager does for its carriers.
            Thread.ofPlatform().daemon().start(LockSupport::park);
        }
    }

    @Override
    public void execute(Runnable task) {
        loops[spawned++ % loops.length].unstarted.add(task);
    }

    @Override
    Future<Long> fork(int depth, Callable<Long> body) {
        throw new UnsupportedOperationException("A child would wake its parent from another thread");
    }

    @Override
    public void close() {
        closed = true;
    }

    private static Thread.Builder threadsOn(Executor executor) {
        try {
            Constructor<?> constructor = Class.forName("java.lang.ThreadBuilders$VirtualThreadBuilder")
                    .getDeclaredConstructor(Executor.class);
            constructor.setAccessible(true);
            return (Thread.Builder) constructor.newInstance(executor);
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("This JDK cannot run a virtual thread on another executor", e);
        }
    }

    private final class Loop implements Runnable {
        final Queue<Runnable> unstarted = new ConcurrentLinkedQueue<>();

        @Override
        public void run() {
            Queue<Runnable> ready = new ArrayDeque<>();
            Thread.Builder threads = threadsOn(ready::add);
            while (!closed) {
                Runnable task = unstarted.poll();
                if (task != null) {
                    threads.start(task);
                }
                Runnable next = ready.poll();
                if (next != null) {
                    next.run();
                } else {
                    LockSupport.parkNanos(1);
                }
            }
        }
    }
}
