package io.fiberboot.fiber;

import io.fiberboot.algorithm.RoundRobin;
import java.lang.reflect.Field;
import java.time.Duration;

/** Real carriers and fibers without their threads, so that a model check can take the steps of the loop itself. */
public final class ModelCrew {
    private static final Field HOST = runnerField("HOST");
    private static final Field LOOPING = runnerField("looping");

    final Crew crew;

    /** Creates one carrier, for checks that only need fibers. */
    public ModelCrew() {
        this(RoundRobin.factory(), 1);
    }

    ModelCrew(AlgorithmFactory algorithm, int threads) {
        ManagerSettings settings =
                new ManagerSettings("model", threads, 0, 100, ThreadPriority.NORMAL, Duration.ZERO, null, null, false);
        crew = new Crew(null, settings, algorithm, false);
    }

    /** Returns a fiber that waits for admission. */
    public FiberContext fiber(int priority) {
        return fiber(priority, 0, false);
    }

    Worker fiber(int priority, int home, boolean pinned) {
        Worker fiber = new Task<>("fiber", crew.carriers[home], pinned).worker;
        fiber.initProperties(new FiberProperties(fiber));
        fiber.properties().setPriority(priority);
        return fiber;
    }

    /** Makes the calling thread count as the loop of a carrier, which alone may detach and attach fibers. */
    @SuppressWarnings("unchecked")
    Carrier become(int index) {
        HostContext host = new HostContext(crew.carriers[index]);
        try {
            LOOPING.setBoolean(host.runner, true);
            ((ThreadLocal<HostContext>) HOST.get(null)).set(host);
        } catch (IllegalAccessException e) {
            throw new LinkageError("Runner", e);
        }
        return host.home;
    }

    private static Field runnerField(String name) {
        try {
            Field field = Runner.class.getDeclaredField(name);
            field.setAccessible(true);
            return field;
        } catch (NoSuchFieldException e) {
            throw new LinkageError(name, e);
        }
    }
}
