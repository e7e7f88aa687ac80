package io.fiberboot.observe;

import io.fiberboot.fiber.ThisFiber;
import io.fiberboot.internal.aop.FiberAsyncObserver;
import io.fiberboot.internal.support.Body;
import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationRegistry;
import org.jspecify.annotations.Nullable;

/**
 * Makes one observation of each {@code @FiberAsync} call. It starts on the caller, so it is a child of the caller's
 * and covers the waits, and it is the current observation while the method runs.
 *
 * @hidden
 */
public final class FiberCallObserver implements FiberAsyncObserver {
    private static final FiberCallConvention DEFAULT_CONVENTION = new FiberCallConvention();

    private final ObservationRegistry registry;
    private final @Nullable FiberCallConvention convention;

    /** Creates an observer. Without a convention it uses the registry's global one, or else the default. */
    public FiberCallObserver(ObservationRegistry registry, @Nullable FiberCallConvention convention) {
        this.registry = registry;
        this.convention = convention;
    }

    @Override
    public @Nullable Watch called(Call call) {
        if (registry.isNoop()) {
            return null;
        }
        FiberCallContext context = new FiberCallContext(call);
        Observation observation = Observation.start(convention, DEFAULT_CONVENTION, () -> context, registry);
        return observation.isNoop() ? null : new ObservedCall(observation, context);
    }

    private record ObservedCall(Observation observation, FiberCallContext context) implements Watch {
        @Override
        public @Nullable Object around(Body body) throws Throwable {
            ThisFiber.current().ifPresent(context::startedOn);
            try (Observation.Scope _ = observation.openScope()) {
                return body.run();
            }
        }

        @Override
        public void ended(@Nullable Throwable failure) {
            context.ended(failure);
            if (failure != null && context.outcome() != FiberCallContext.Outcome.CANCELLED) {
                observation.error(failure);
            }
            observation.stop();
        }
    }
}
