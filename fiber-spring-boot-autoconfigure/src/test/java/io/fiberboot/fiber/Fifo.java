package io.fiberboot.fiber;

/** The smallest algorithm, for tests to extend. */
class Fifo extends Algorithm {
    final ReadyQueue ready = new ReadyQueue();

    @Override
    public void awakened(FiberContext fiber) {
        fiber.readyLink(ready);
    }

    @Override
    public FiberContext pickNext() {
        return ready.poll();
    }

    @Override
    public boolean hasReadyFibers() {
        return !ready.isEmpty();
    }
}
