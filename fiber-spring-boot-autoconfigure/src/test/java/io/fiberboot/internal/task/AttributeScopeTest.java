package io.fiberboot.internal.task;

import static org.assertj.core.api.Assertions.assertThat;

import io.fiberboot.algorithm.RoundRobin;
import io.fiberboot.fiber.AlgorithmFactory;
import io.fiberboot.fiber.FiberContext;
import io.fiberboot.fiber.FiberManager;
import io.fiberboot.fiber.FiberProperties;
import io.fiberboot.fiber.ThisFiber;
import io.fiberboot.internal.carrier.Caller;
import io.fiberboot.internal.concurrent.CallAttributes;
import io.fiberboot.internal.concurrent.TenantWeights;
import io.fiberboot.testing.Managers;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class AttributeScopeTest {
    @RegisterExtension
    final Managers managers = new Managers();

    /** Keeps the priority in a field of its own, as Boost's example does. */
    private static final class OwnPriority extends FiberProperties {
        private volatile int priority;

        OwnPriority(FiberContext context) {
            super(context);
        }

        @Override
        public int getPriority() {
            return priority;
        }

        @Override
        public void setPriority(int priority) {
            this.priority = priority;
            notifyChanged();
        }
    }

    private static int priority() {
        return FiberContext.active().properties().getPriority();
    }

    @Test
    void propertiesThatKeepThePriorityThemselvesFollowScopesAndPromotions() {
        AlgorithmFactory algorithm = AlgorithmFactory.perThread(() -> new RoundRobin() {
            @Override
            protected FiberProperties newProperties(FiberContext fiber) {
                return new OwnPriority(fiber);
            }
        });
        List<Integer> seen = new ArrayList<>();

        managers.start(algorithm, 1)
                .fiber()
                .priority(3)
                .spawn(() -> {
                    try (AttributeScope _ = Caller.push(CallAttributes.DEFAULT.withPriority(-5))) {
                        seen.add(priority());
                    }
                    seen.add(Caller.attributes().priority());
                    try (AttributeScope _ = Caller.push(CallAttributes.DEFAULT)) {
                        ThisFiber.current().orElseThrow().promote(10);
                    }
                    seen.add(priority());
                })
                .join();

        assertThat(seen).containsExactly(-5, 3, 10);
    }

    @Test
    void aChildOfAPlainThreadHasTheTenantOfItsScope() {
        FiberManager manager = managers.start(RoundRobin.factory(), 1);
        Callable<String> tenant = () -> FiberContext.active().properties().getTenant();

        try (AttributeScope _ = Caller.push(CallAttributes.DEFAULT.withTenant(new TenantWeights().tenant("acme")))) {
            assertThat(manager.spawn(tenant).join()).isEqualTo("acme");
        }
        assertThat(manager.spawn(tenant).join()).isNull();
    }
}
