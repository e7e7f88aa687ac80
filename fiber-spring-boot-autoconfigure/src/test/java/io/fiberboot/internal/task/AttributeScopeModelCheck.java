package io.fiberboot.internal.task;

import io.fiberboot.fiber.Fiber;
import io.fiberboot.internal.concurrent.CallAttributes;
import io.fiberboot.testing.ModelCheck;
import org.junit.jupiter.api.Test;

class AttributeScopeModelCheck extends ModelCheck {
    @Test
    void aPromotionThatRacesAScopeIsNeverUndone() {
        explore(() -> {
            RuntimeContext context = RuntimeContext.of(Fiber.completed(0).context());

            return inParallel(
                            () -> new AttributeScope(context, CallAttributes.DEFAULT.withPriority(7)).close(),
                            () -> context.promote(10))
                    .then(() -> check(context.properties().getPriority() == 10, "the promotion stays"));
        });
    }
}
