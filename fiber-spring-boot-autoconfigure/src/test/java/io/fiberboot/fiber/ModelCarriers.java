package io.fiberboot.fiber;

import io.fiberboot.algorithm.RoundRobin;
import java.lang.reflect.Field;
import java.time.Duration;

/** Real carriers and fibers without their threads, so that a model check can take the steps of the loop itself. */
public final class ModelCarriers {
    private static final Field HOST = loopField("HOST");
    private static final Field LOOPING = loopField("looping");

    final CarrierGroup carriers;

    /** Creates one carrier, for checks that only need fibers. */
    public ModelCarriers() {
        this(RoundRobin.factory(), 1);
    }

    ModelCarriers(AlgorithmFactory algorithm, int threads) {
        ManagerSettings settings =
                new ManagerSettings("model", threads, 0, 100, ThreadPriority.NORMAL, Duration.ZERO, null, null, false);
        carriers = new CarrierGroup(null, settings, algorithm, false);
    }

    /** Returns a fiber that waits for admission. */
    public FiberContext fiber(int priority) {
        return fiber(priority, 0, false);
    }

    VirtualThreadContext fiber(int priority, int home, boolean pinned) {
        VirtualThreadContext fiber = new SpawnedFiber<>("fiber", carriers.members[home], pinned, null).context;
        fiber.initProperties(new FiberProperties(fiber));
        fiber.properties().setPriority(priority);
        return fiber;
    }

    /** Makes the calling thread count as the loop of a carrier, which alone may detach and attach fibers. */
    @SuppressWarnings("unchecked")
    Carrier become(int index) {
        HostContext host = new HostContext(carriers.members[index]);
        try {
            LOOPING.setBoolean(host.loop, true);
            ((ThreadLocal<HostContext>) HOST.get(null)).set(host);
        } catch (IllegalAccessException e) {
            throw new LinkageError("CarrierLoop", e);
        }
        return host.home;
    }

    private static Field loopField(String name) {
        try {
            Field field = CarrierLoop.class.getDeclaredField(name);
            field.setAccessible(true);
            return field;
        } catch (NoSuchFieldException e) {
            throw new LinkageError(name, e);
        }
    }
}
