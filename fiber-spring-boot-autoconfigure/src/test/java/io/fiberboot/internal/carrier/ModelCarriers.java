package io.fiberboot.internal.carrier;

import io.fiberboot.algorithm.RoundRobin;
import io.fiberboot.fiber.AlgorithmFactory;
import io.fiberboot.fiber.FiberContext;
import io.fiberboot.fiber.FiberProperties;
import io.fiberboot.internal.concurrent.CallAttributes;
import io.fiberboot.internal.concurrent.TenantWeights;
import io.fiberboot.internal.platform.WakeCause;
import io.fiberboot.internal.task.RuntimeContext;
import java.lang.reflect.Field;
import java.time.Duration;

/** Real carriers and fibers without their threads, so that a model check can take the steps of the loop itself. */
public final class ModelCarriers {
    private static final Field ATTRIBUTES = field(RuntimeContext.class, "attributes");
    private static final Field LOOPING = field(CarrierLoop.class, "looping");
    private static final Field CONTINUATION = field(VirtualThreadContext.class, "continuation");

    final CarrierGroup carriers;

    /** Creates one carrier, for checks that only need fibers. */
    public ModelCarriers() {
        this(RoundRobin.factory(), 1);
    }

    public ModelCarriers(AlgorithmFactory algorithm, int threads) {
        this(algorithm, threads, 0);
    }

    ModelCarriers(AlgorithmFactory algorithm, int threads, int spareThreads) {
        ManagerSettings settings = new ManagerSettings(algorithm)
                .name("model")
                .threads(threads)
                .spareThreads(spareThreads)
                .timeSlice(Duration.ZERO);
        carriers = new CarrierGroup(null, settings, false);
        carriers.spinsBeforeIdle = 0;
    }

    /** Returns a fiber that waits for admission. */
    public FiberContext fiber(int priority) {
        return fiber(priority, 0, false);
    }

    VirtualThreadContext fiber(int priority, int home, boolean pinned) {
        VirtualThreadContext fiber =
                new VirtualThreadContext("fiber", carriers.members[home], pinned, CallAttributes.DEFAULT, null);
        fiber.initProperties(new FiberProperties(fiber));
        fiber.properties().setPriority(priority);
        return fiber;
    }

    /** Returns a ready fiber that has started, and that a lock has woken if so wished. */
    public FiberContext started(int priority, boolean wokeFromLock) {
        VirtualThreadContext fiber = blocked(priority, () -> {});
        fiber.wakeCause = wokeFromLock ? WakeCause.LOCK : WakeCause.OTHER;
        fiber.setState(ScheduledContext.READY);
        return fiber;
    }

    /** Returns a ready fiber that has started, and that a socket has woken. */
    public FiberContext answered(int priority) {
        VirtualThreadContext fiber = (VirtualThreadContext) started(priority, false);
        fiber.wakeCause = WakeCause.EVENT;
        return fiber;
    }

    public static FiberContext withTenant(FiberContext fiber, String tenant) {
        return with(fiber, RuntimeContext.attributesOf(fiber).withTenant(new TenantWeights().tenant(tenant)));
    }

    public static FiberContext with(FiberContext fiber, CallAttributes attributes) {
        try {
            ATTRIBUTES.set(fiber, attributes);
        } catch (IllegalAccessException e) {
            throw new LinkageError("attributes", e);
        }
        return fiber;
    }

    /** Returns a blocked fiber that has started, whose turns run the action instead of a virtual thread. */
    VirtualThreadContext blocked(int priority, Runnable turn) {
        VirtualThreadContext fiber = fiber(priority, 0, false);
        try {
            CONTINUATION.set(fiber, turn);
        } catch (IllegalAccessException e) {
            throw new LinkageError("continuation", e);
        }
        fiber.setState(ScheduledContext.BLOCKED);
        return fiber;
    }

    /** Makes the calling thread count as the loop of a carrier, which alone may detach and attach fibers. */
    Carrier become(int index) {
        Carrier carrier = carriers.members[index];
        carrier.loop = loopFor(index);
        return carrier;
    }

    /** The same, for a spare thread that has yet to take the carrier over. */
    CarrierLoop loopFor(int index) {
        HostContext host = new HostContext(carriers.members[index]);
        try {
            LOOPING.setBoolean(host.loop, true);
            RuntimeContext.HOST.set(host);
        } catch (IllegalAccessException e) {
            throw new LinkageError("CarrierLoop", e);
        }
        return host.loop;
    }

    private static Field field(Class<?> type, String name) {
        try {
            Field field = type.getDeclaredField(name);
            field.setAccessible(true);
            return field;
        } catch (NoSuchFieldException e) {
            throw new LinkageError(name, e);
        }
    }
}
