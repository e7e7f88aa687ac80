package io.fiberboot.observe;

import io.fiberboot.fiber.Fiber;
import io.fiberboot.fiber.FiberManager;
import io.fiberboot.fiber.FiberState;
import io.fiberboot.internal.concurrent.Tenant;
import io.fiberboot.internal.task.RuntimeContext;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * A tenant as the endpoint shows it.
 *
 * @param unfinished its fibers
 * @param waiting those of them that wait for admission or for a carrier
 * @hidden
 */
public record TenantDescriptor(String name, int weight, int unfinished, int waiting) {
    private static final int MOST_LISTED = 10;

    /** Returns the few tenants with the most fibers. */
    static List<TenantDescriptor> busiestOf(FiberManager manager) {
        Map<Tenant, TenantDescriptor> tenants = new HashMap<>();
        for (Fiber<?> fiber : manager.fibers()) {
            Tenant tenant = RuntimeContext.partyOf(fiber.context()).tenant();
            if (tenant != null) {
                FiberState state = Vocabulary.shown(fiber.fiberState());
                int waiting = state == FiberState.ADMITTING || state == FiberState.READY ? 1 : 0;
                tenants.merge(
                        tenant,
                        new TenantDescriptor(tenant.name(), tenant.weight(), 1, waiting),
                        TenantDescriptor::plus);
            }
        }
        return tenants.values().stream()
                .sorted(Comparator.comparingInt(TenantDescriptor::unfinished)
                        .reversed()
                        .thenComparing(TenantDescriptor::name))
                .limit(MOST_LISTED)
                .toList();
    }

    private TenantDescriptor plus(TenantDescriptor other) {
        return new TenantDescriptor(name, weight, unfinished + other.unfinished, waiting + other.waiting);
    }
}
