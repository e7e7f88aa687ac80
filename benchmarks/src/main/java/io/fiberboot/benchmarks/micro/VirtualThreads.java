package io.fiberboot.benchmarks.micro;

import java.util.concurrent.Callable;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;

/** Virtual threads on the JDK's scheduler, started directly: an executor service would add its own bookkeeping. */
final class VirtualThreads extends Blocking {
    @Override
    public void execute(Runnable task) {
        Thread.startVirtualThread(task);
    }

    @Override
    Future<Long> fork(int depth, Callable<Long> body) {
        FutureTask<Long> task = new FutureTask<>(body);
        execute(task);
        return task;
    }

    @Override
    public void close() {}
}
