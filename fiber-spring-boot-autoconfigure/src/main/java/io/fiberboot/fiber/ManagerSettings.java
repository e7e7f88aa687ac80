package io.fiberboot.fiber;

import java.time.Duration;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * How a manager is set up. {@link FiberManager.Builder} describes the components and checks them.
 *
 * @param onDemand whether the carriers' threads retire while the manager has no work
 */
record ManagerSettings(
        String name,
        int threads,
        int spareThreads,
        int capacity,
        ThreadPriority threadPriority,
        Duration timeSlice,
        @Nullable ClassLoader classLoader,
        @Nullable UnaryOperator<Runnable> decorator,
        boolean onDemand) {}
