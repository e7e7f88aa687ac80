package io.fiberboot.proof;

import static io.fiberboot.testing.Managers.eventually;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.fiberboot.fiber.FiberManager;
import io.fiberboot.internal.carrier.RuntimeManager;
import io.fiberboot.internal.concurrent.CallAttributes;
import io.fiberboot.internal.concurrent.Route;
import io.fiberboot.internal.support.Drain;
import io.fiberboot.scheduler.GroupLimits;
import io.fiberboot.scheduler.ScheduleGroup;
import io.fiberboot.scheduler.Scheduler;
import io.fiberboot.scheduler.SchedulerPolicy;
import io.fiberboot.testing.BuiltIn;
import io.fiberboot.testing.Managers;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.SplittableRandom;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.Collectors;

/**
 * The life of one scheduler. Several threads spawn {@link ChaosFiber}s and meddle with them, and one shuts the
 * scheduler down while the others carry on. Rounds are short, since later work would cover up a lost wake-up.
 */
final class ChaosRound {
    private static final int DRIVERS = 4;
    private static final int PATIENCE_SECONDS = 90;

    /** A group, with the number of its bodies that are running by their own account. */
    record Group(ScheduleGroup group, AtomicInteger inside) {}

    private enum Ending {
        RELEASE,
        DRAIN,
        CLOSE_NOW
    }

    final FiberManager manager;
    private final List<Route> routes = List.of(new Route("quick"), new Route("ordinary"), new Route("slow"));
    final List<Group> groups;
    final ChaosLocks locks = new ChaosLocks();
    final LongAdder operations = new LongAdder();
    final Queue<ChaosFiber> accepted = new ConcurrentLinkedQueue<>();
    final Queue<ChaosFiber> refused = new ConcurrentLinkedQueue<>();
    final Queue<Throwable> violations = new ConcurrentLinkedQueue<>();
    volatile boolean cancellingAll;

    private final BuiltIn algorithm;
    private final Scheduler scheduler;
    private final SplittableRandom random;
    private final Ending ending;
    private final int stepsPerDriver;
    private final int window;
    private final boolean hasTenants;
    private final AtomicReferenceArray<ChaosFiber> targets = new AtomicReferenceArray<>(256);

    ChaosRound(BuiltIn algorithm, SplittableRandom random) {
        this.algorithm = algorithm;
        this.random = random;
        ending = Ending.values()[random.nextInt(Ending.values().length)];
        stepsPerDriver = 16 << random.nextInt(8);
        window = 1 << random.nextInt(8);
        hasTenants = random.nextBoolean();
        scheduler = Scheduler.create(SchedulerPolicy.builder()
                .algorithm(algorithm.factory())
                .threads(random.nextInt(1, 5))
                .capacity(random.nextInt(4) == 0 ? 32 : 10_000)
                .spareThreads(random.nextInt(4) == 0 ? 1 : 256)
                .timeSlice(Duration.ofNanos(random.nextInt(20_000)))
                .build());
        manager = scheduler.manager();
        groups = List.of(
                group("narrow", new GroupLimits(random.nextInt(1, 4), 16, Duration.ofMillis(2))),
                group("wide", GroupLimits.of(random.nextInt(4, 32))));
    }

    private Group group(String name, GroupLimits limits) {
        return new Group(scheduler.createScheduleGroup(name, limits), new AtomicInteger());
    }

    void play() throws Exception {
        CountDownLatch destroyed = new CountDownLatch(1);
        scheduler.registerShutdownEvent(destroyed::countDown);
        try {
            List<FutureTask<Void>> drivers = new ArrayList<>();
            for (int index = 0; index < DRIVERS; index++) {
                SplittableRandom own = random.split();
                boolean shutsDown = index == 0;
                FutureTask<Void> driver = new FutureTask<>(() -> drive(own, shutsDown));
                Thread.ofPlatform().daemon().start(driver);
                drivers.add(driver);
            }
            for (FutureTask<Void> driver : drivers) {
                driver.get(2 * PATIENCE_SECONDS, SECONDS);
            }
            assertThat(destroyed.await(PATIENCE_SECONDS, SECONDS))
                    .as("destroyed")
                    .isTrue();
            verify();
        } catch (Exception | AssertionError failure) {
            throw new AssertionError(describeLeftovers(), failure);
        } finally {
            manager.closeNow();
        }
    }

    private Void drive(SplittableRandom own, boolean shutsDown) throws Exception {
        Queue<ChaosFiber> unfinished = new ArrayDeque<>();
        int steps = shutsDown ? own.nextInt(stepsPerDriver / 2, stepsPerDriver) : stepsPerDriver;
        for (int step = 0; step < steps; step++) {
            operations.increment();
            if (own.nextInt(3) == 0) {
                meddle(own);
                continue;
            }
            ChaosFiber fiber = new ChaosFiber(this, own.split(), 0);
            if (fiber.spawn(true)) {
                unfinished.add(fiber);
            }
            if (unfinished.size() >= window) {
                while (!unfinished.isEmpty()) {
                    unfinished.remove().fiber.terminated().get(PATIENCE_SECONDS, SECONDS);
                }
            }
        }
        if (shutsDown) {
            shutDown();
        }
        return null;
    }

    private void shutDown() throws InterruptedException {
        operations.increment();
        cancellingAll = ending != Ending.RELEASE;
        if (ending == Ending.DRAIN) {
            Drain drain = Drain.begin(List.of(manager));
            drain.cancelRemaining();
            assertThat(drain.await(Duration.ofSeconds(PATIENCE_SECONDS)))
                    .as("drained")
                    .isTrue();
            drain.reopen();
        } else if (ending == Ending.CLOSE_NOW) {
            manager.closeNow();
        }
        scheduler.release();
    }

    /** Returns a request of some route, or work of none. Routes change their pace and their order meanwhile. */
    CallAttributes anyRoute(SplittableRandom random) {
        if (random.nextInt(3) == 0) {
            return CallAttributes.DEFAULT;
        }
        Route route = routes.get(random.nextInt(routes.size()));
        route.setNewestFirst(random.nextBoolean());
        for (int turns = random.nextInt(8); turns > 0; turns--) {
            route.turnEnded(routes.indexOf(route) * 60_000_000L);
        }
        return CallAttributes.ofRequest(route);
    }

    /** Returns one of a few names, or null for no tenant. */
    String anyTenant(SplittableRandom own) {
        int number = hasTenants ? own.nextInt(5) : 0;
        return number == 0 ? null : "tenant-" + number;
    }

    void expose(ChaosFiber fiber, SplittableRandom own) {
        accepted.add(fiber);
        targets.set(own.nextInt(2 * window), fiber);
    }

    /** Does something to a recent fiber, whatever state it is in. */
    void meddle(SplittableRandom own) {
        int slot = own.nextInt(2 * window);
        int action = own.nextInt(10);
        int priority = own.nextInt(-3, 4);
        ChaosFiber target = targets.get(slot);
        if (target == null) {
            manager.statistics();
            RuntimeManager.of(manager).weights().change(Map.of("tenant-1", priority + 4));
            return;
        }
        switch (action) {
            case 0 -> target.cancel(true);
            case 1 -> target.cancel(false);
            case 2 -> target.interrupt();
            case 3, 4 -> target.fiber.stackTrace();
            default -> target.fiber.properties().setPriority(priority);
        }
    }

    private void verify() throws InterruptedException {
        eventually().until(() -> manager.statistics().unfinished() == 0);
        assertThat(violations).isEmpty();
        assertThat(manager.fibers()).isEmpty();
        assertThat(manager.statistics().admitted()).as("admitted").isZero();
        eventually().until(() -> manager.statistics().spareThreads() == 0);
        accepted.forEach(ChaosFiber::verifyAccepted);
        refused.forEach(ChaosFiber::verifyRefused);
        for (Group group : groups) {
            assertThat(group.group().running()).as("permits held").isZero();
            assertThat(group.group().waiting()).as("waiting for a permit").isZero();
        }
        locks.verifyFree();
        eventually().until(() -> Managers.threadsOf(manager).isEmpty());
        assertThat(manager.failure()).isEmpty();
    }

    private String describeLeftovers() {
        return manager.fibers().stream()
                .limit(20)
                .map(fiber -> fiber + " " + fiber.stackTrace())
                .collect(Collectors.joining("\n", manager.statistics() + "\n", ""));
    }

    @Override
    public String toString() {
        return algorithm + " on " + manager.threads() + " carriers, capacity " + manager.capacity() + ", " + ending;
    }
}
