package io.fiberboot.fiber;

import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A result in the shape of a fiber. Its context exists only if someone asks for it, and changes to it do nothing. */
final class CompletedFiber<T extends @Nullable Object> extends Fiber<T> {
    private @Nullable FiberContext context;

    @Override
    public synchronized FiberContext context() {
        if (context == null) {
            context = new EndedContext();
            context.initProperties(new FiberProperties(context));
        }
        return context;
    }

    @Override
    public String name() {
        return "completed";
    }

    private final class EndedContext extends FiberContext {
        @Override
        public boolean is(ContextType type) {
            return type == ContextType.WORKER;
        }

        @Override
        public boolean isTerminated() {
            return true;
        }

        @Override
        public Optional<Fiber<?>> fiber() {
            return Optional.of(CompletedFiber.this);
        }

        @Override
        void park(Object blocker, long deadline) {
            throw illegalState("has ended");
        }

        @Override
        void unpark() {}

        @Override
        public String toString() {
            return "Fiber " + id() + " (" + name() + ")";
        }
    }
}
