package io.fiberboot.observe;

import static io.fiberboot.observe.Vocabulary.millis;
import static io.fiberboot.observe.Vocabulary.word;

import io.fiberboot.fiber.Fiber;
import io.fiberboot.internal.aop.FiberAsyncObserver.Call;
import io.micrometer.common.KeyValues;
import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationConvention;
import java.time.Duration;

/** Names and tags the observation of a {@code @FiberAsync} call. To change them, declare a subclass as a bean. */
public class FiberCallConvention implements ObservationConvention<FiberCallContext> {
    /** Creates the default convention. */
    public FiberCallConvention() {}

    @Override
    public boolean supportsContext(Observation.Context context) {
        return context instanceof FiberCallContext;
    }

    @Override
    public String getName() {
        return "fiber.call";
    }

    @Override
    public String getContextualName(FiberCallContext context) {
        return context.call().targetClass().getSimpleName() + "."
                + context.call().method().getName();
    }

    @Override
    public KeyValues getLowCardinalityKeyValues(FiberCallContext context) {
        Call call = context.call();
        return KeyValues.of(
                        "code.function",
                        call.method().getName(),
                        "code.namespace",
                        call.targetClass().getName())
                .and("scheduler", call.scheduler(), "group", Vocabulary.group(call.group()))
                .and("priority", word(PriorityBand.of(call.priority())), "outcome", word(context.outcome()));
    }

    @Override
    public KeyValues getHighCardinalityKeyValues(FiberCallContext context) {
        KeyValues priority =
                KeyValues.of("fiber.priority", Integer.toString(context.call().priority()));
        KeyValues all =
                context.fiber().map(fiber -> priority.and(describe(fiber))).orElse(priority);
        return context.connectionWait()
                .map(wait -> all.and("fiber.connection.wait.ms", text(wait)))
                .orElse(all);
    }

    private static KeyValues describe(Fiber<?> fiber) {
        KeyValues id = KeyValues.of("fiber.id", Long.toString(fiber.id()));
        return fiber.timings()
                .map(timings -> id.and(
                        "fiber.admission.wait.ms",
                        text(timings.admissionWait()),
                        "fiber.ready.wait.ms",
                        text(timings.readyWait())))
                .orElse(id);
    }

    private static String text(Duration duration) {
        return Double.toString(millis(duration));
    }
}
