package io.fiberboot.internal.task;

import io.fiberboot.fiber.ContextType;
import io.fiberboot.fiber.Fiber;
import io.fiberboot.fiber.FiberContext;
import io.fiberboot.fiber.FiberProperties;
import io.fiberboot.internal.concurrent.CallAttributes;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A result in the shape of a fiber, for its creator to complete. Its context exists only if someone asks for it, and changes to it do nothing. */
public final class CompletedFiber<T extends @Nullable Object> extends Fiber<T> {
    private @Nullable RuntimeContext context;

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

    private final class EndedContext extends RuntimeContext {
        EndedContext() {
            super(CallAttributes.DEFAULT);
        }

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
        public void park(Object blocker, long deadline) {
            throw illegalState("has ended");
        }

        @Override
        public void unpark() {}

        @Override
        public String toString() {
            return "Fiber " + id() + " (" + name() + ")";
        }
    }
}
