package io.fiberboot.proof;

import static io.fiberboot.testing.Managers.awaitState;
import static io.fiberboot.testing.Managers.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.fiberboot.algorithm.RoundRobin;
import io.fiberboot.fiber.Algorithm;
import io.fiberboot.fiber.Fiber;
import io.fiberboot.fiber.FiberContext;
import io.fiberboot.fiber.FiberManager;
import io.fiberboot.fiber.FiberState;
import io.fiberboot.internal.concurrent.Deadlines;
import io.fiberboot.scheduler.GroupLimits;
import io.fiberboot.scheduler.ScheduleGroup;
import io.fiberboot.scheduler.Scheduler;
import io.fiberboot.scheduler.SchedulerPolicy;
import io.fiberboot.testing.BuiltIn;
import io.fiberboot.testing.ForkedJvm;
import java.io.InputStream;
import java.lang.classfile.ClassFile;
import java.lang.classfile.CodeModel;
import java.lang.classfile.MethodModel;
import java.lang.classfile.instruction.InvokeDynamicInstruction;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A process whose heap is full for a moment loses no work, and recovers. */
class FullHeapTest {
    @SuppressWarnings("UnusedVariable") // It keeps the heap full.
    private static volatile Object[] held;

    @ParameterizedTest
    @EnumSource
    void aBodyThatFillsTheHeapHarmsNoScheduler(BuiltIn algorithm) throws Exception {
        assertThat(runInSmallHeap(FullHeap.class, "-Dalgorithm=" + algorithm)).contains("Survived");
    }

    static final class FullHeap {
        public static void main(String[] arguments) throws Exception {
            FiberManager manager = FiberManager.builder(
                            BuiltIn.valueOf(System.getProperty("algorithm")).factory())
                    .threads(2)
                    .build();
            try {
                prepareTheTestsOwnClasses();
                // The first round leaves the heap alone, so that the test's own lambdas are linked.
                for (int round = 0; round < 4; round++) {
                    boolean fills = round > 0;
                    Queue<Runnable> starts = new ArrayDeque<>();
                    List<Fiber<?>> fibers = new ArrayList<>();
                    for (int index = 0; index < 50; index++) {
                        CompletableFuture<Void> start = new CompletableFuture<>();
                        fibers.add(manager.fiber()
                                .priority(1000 * round + index)
                                .deferUntil(start)
                                .spawn(() -> {}));
                        starts.add(() -> start.complete(null));
                    }
                    fibers.add(manager.spawn(() -> fillHeapAndRun(fills, starts)));
                    // An iterator would need memory.
                    for (int index = 0; index < fibers.size(); index++) {
                        while (!fibers.get(index).isDone()) {
                            LockSupport.parkNanos(1_000_000);
                        }
                    }
                    assertThat(manager.failure()).isEmpty();
                }
                assertThat(manager.spawn(() -> "Survived").get()).satisfies(System.out::println);
                eventually().until(() -> manager.statistics().unfinished() == 0);
            } finally {
                manager.closeNow();
            }
        }

        /** Has the carriers queue and start other fibers while there is no memory at all. */
        private static int fillHeapAndRun(boolean fills, Queue<Runnable> starts) {
            Object[] hoard = fills ? fillHeap() : null;
            for (Runnable start = starts.poll(); start != null; start = starts.poll()) {
                start.run();
            }
            spin(100);
            return new Object[][] {hoard, new Object[fills ? 1 << 16 : 0]}.length;
        }
    }

    @ParameterizedTest
    @EnumSource
    void theRuntimeLoadsNoClassOfItsOwnOnceAManagerIsBuilt(BuiltIn algorithm) throws Exception {
        String log = ForkedJvm.run(FirstUses.class, "-Xlog:class+load", "-Dalgorithm=" + algorithm);

        assertThat(log.lines().dropWhile(line -> !line.equals("Built")).toList())
                .contains("Used")
                .filteredOn(line -> !line.contains("$$Lambda") && !line.contains("$$TypeSwitch"))
                .noneMatch(Pattern.compile("] io\\.fiberboot\\.(fiber|algorithm|internal)\\.")
                        .asPredicate());
    }

    static final class FirstUses {
        public static void main(String[] arguments) {
            try (FiberManager manager = FiberManager.builder(
                            BuiltIn.valueOf(System.getProperty("algorithm")).factory())
                    .threads(1)
                    .build()) {
                System.out.println("Built");
                Fiber<?> late = manager.fiber()
                        .tenant("one")
                        .timeout(Duration.ofMillis(10))
                        .spawn(() -> new CompletableFuture<>().get());
                Fiber<?> urgent = manager.fiber()
                        .priority(1)
                        .spawn(() -> late.handle((_, _) -> 0).join());
                urgent.join();
                System.out.println("Used");
            }
        }
    }

    /** The short times are likely to end while the heap fills, when a first use gets halfway. */
    @ParameterizedTest
    @ValueSource(ints = {10, 100, 1000})
    void aTimeoutOrAMaxWaitThatEndsWhileTheHeapIsFullIsNotLost(int millis) throws Exception {
        assertThat(runInSmallHeap(TimeoutInFullHeap.class, "-Dmillis=" + millis))
                .contains("Ended with [TimeoutException, FiberRejectedException]");
    }

    static final class TimeoutInFullHeap {
        public static void main(String[] arguments) {
            prepareTheTestsOwnClasses();
            Duration limit = Duration.ofMillis(Integer.getInteger("millis"));
            ScheduleGroup group = Scheduler.create(SchedulerPolicy.builder().build())
                    .createScheduleGroup("one", GroupLimits.of(1).withMaxWait(limit));
            CompletableFuture<Void> end = new CompletableFuture<>();
            Fiber<?> holder = group.fiber().spawn(() -> end.join());
            awaitState(holder, FiberState.BLOCKED);
            // A callback can begin in this much, but an exception with so long a message does not fit.
            byte[][] room = {new byte[1 << 18]};
            String name = "x".repeat(2 << 20);
            List<Fiber<?>> late = List.of(
                    group.fiber().name(name).deferUntil(end).timeout(limit).spawn(() -> {}),
                    group.fiber().name(name).spawn(() -> {}));
            held = fillHeap();
            room[0] = null;
            spin(limit.toMillis() + 500);
            held = null;
            System.out.println("Ended with "
                    + late.stream()
                            .map(fiber -> fiber.handle(
                                            (_, failure) -> failure.getClass().getSimpleName())
                                    .join())
                            .toList());
            end.complete(null);
        }
    }

    @Test
    void aTimeoutNeedsLittleRoomAsItMayBeWhatFreesTheHeap() throws Exception {
        assertThat(runInSmallHeap(TimeoutInLittleRoom.class)).contains("Timed out");
    }

    static final class TimeoutInLittleRoom {
        public static void main(String[] arguments) {
            try (FiberManager manager =
                    FiberManager.builder(RoundRobin.factory()).threads(1).build()) {
                for (int round = 0; round < 2; round++) {
                    byte[][] room = {new byte[1 << 17]};
                    held = round == 0 ? null : fillHeap();
                    room[0] = null;
                    manager.fiber()
                            .deferUntil(new CompletableFuture<>())
                            .timeout(Duration.ofMillis(10))
                            .spawn(() -> {})
                            .handle((_, failure) -> failure)
                            .join();
                    held = null;
                }
                System.out.println("Timed out");
            }
        }
    }

    /** Memory comes back in crumbs, so that the wind-up gets a little further with each. */
    @ParameterizedTest
    @ValueSource(ints = {32, 128, 256})
    void anAlgorithmThatFailsWhileTheHeapIsFullStillEndsEveryFiber(int crumbBytes) throws Exception {
        assertThat(runInSmallHeap(FailureInFullHeap.class, "-Dcrumb=" + crumbBytes))
                .contains("Ended with", "its algorithm", "broken on purpose");
    }

    static final class FailureInFullHeap {
        private static volatile boolean broken;

        public static void main(String[] arguments) {
            prepareTheTestsOwnClasses();
            RuntimeException fault = new IllegalStateException("broken on purpose");
            Algorithm algorithm = new RoundRobin() {
                @Override
                public FiberContext pickNext() {
                    if (broken) {
                        throw fault;
                    }
                    return super.pickNext();
                }
            };
            FiberManager manager =
                    FiberManager.builder(_ -> List.of(algorithm)).threads(1).build();
            Fiber<?> waiting =
                    manager.fiber().deferUntil(new CompletableFuture<>()).spawn(() -> {});
            byte[][] crumbs = new byte[150][Integer.getInteger("crumb")];
            algorithm.wakeUp();
            held = fillHeap();
            broken = true;
            algorithm.wakeUp();
            giveBack(crumbs);
            System.out.println(
                    "Ended with " + waiting.handle((_, failure) -> failure).join());
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {256, 512, 1024})
    void fibersThatTimeOutWhileMemoryComesBackInCrumbsEndAndReturnTheirPermits(int crumbBytes) throws Exception {
        assertThat(runInSmallHeap(TimeoutsInCrumbs.class, "-Dcrumb=" + crumbBytes))
                .contains("Admitted the next");
    }

    static final class TimeoutsInCrumbs {
        public static void main(String[] arguments) {
            prepareTheTestsOwnClasses();
            ScheduleGroup group =
                    Scheduler.create(SchedulerPolicy.builder().build()).createScheduleGroup("one", GroupLimits.of(1));
            byte[][] crumbs = new byte[150][Integer.getInteger("crumb")];
            CompletableFuture<Void> never = new CompletableFuture<>();
            Duration limit = Duration.ofSeconds(1);
            Fiber<?> holder = group.fiber().timeout(limit).spawn(() -> never.get());
            group.fiber().timeout(limit).spawn(() -> never.get());
            Fiber<String> next = group.fiber().spawn(() -> "Admitted the next");
            eventually().until(() -> holder.fiberState() == FiberState.BLOCKED || holder.isDone());
            held = fillHeap();
            spin(limit.toMillis());
            giveBack(crumbs);
            System.out.println(next.join());
        }
    }

    private static String runInSmallHeap(Class<?> main, String... options) throws Exception {
        return ForkedJvm.run(
                main,
                Stream.concat(Stream.of("-Xmx32m", "-XX:+UseSerialGC"), Stream.of(options))
                        .toArray(String[]::new));
    }

    /** A class whose initialiser meets a full heap is broken for good, and the application's log is not the runtime's to load. */
    private static void prepareTheTestsOwnClasses() {
        System.getLogger("test").log(System.Logger.Level.INFO, "Filling the heap", new Exception("at"));
        spin(1);
    }

    private static Object[] fillHeap() {
        Object[] hoard = null;
        for (int size = 1 << 16; size > 0; ) {
            try {
                Object[] more = new Object[size];
                more[0] = hoard;
                hoard = more;
            } catch (OutOfMemoryError full) {
                size /= 8;
            }
        }
        return hoard;
    }

    /** Frees the heap, at first crumb by crumb. */
    private static void giveBack(byte[][] crumbs) {
        for (int index = 0; index < crumbs.length; index++) {
            crumbs[index] = null;
            spin(3);
        }
        held = null;
    }

    private static void spin(long millis) {
        for (long end = Deadlines.after(millis * 1_000_000); !Deadlines.hasPassed(end); ) {
            Thread.onSpinWait();
        }
    }

    /** Linking a lambda or a concatenation takes memory, and the JVM remembers if that has failed. */
    @ParameterizedTest
    @ValueSource(
            strings = {
                "internal.carrier.Carrier",
                "internal.carrier.CarrierLoop",
                "internal.carrier.CarrierThread",
                "internal.carrier.CarrierSupervision",
                "internal.carrier.TakeoverWatch",
                "internal.carrier.SpareThreads",
                "internal.carrier.Overtakings",
                "internal.carrier.VirtualThreadContext",
                "internal.task.CompletionState",
                "algorithm.SharedWork",
                "algorithm.WorkStealing",
                "algorithm.RoundRobin",
                "algorithm.SharedQueue",
                "algorithm.TimeSharingQueue",
                "algorithm.Lanes",
                "algorithm.StartFloor",
                "algorithm.PartyLines",
                "internal.concurrent.Timers",
                "internal.concurrent.Memory",
                "internal.platform.Watchdog",
                "internal.platform.GrowingPool",
                "internal.platform.FallbackPool"
            })
    void whatKeepsASchedulerRunningLinksItsCallsBeforehand(String name) throws Exception {
        try (InputStream bytes = getClass().getResourceAsStream("/io/fiberboot/" + name.replace('.', '/') + ".class")) {
            assertThat(ClassFile.of().parse(bytes.readAllBytes()).methods())
                    .filteredOn(method -> !method.methodName().stringValue().matches("<.*>|lambda\\$static.*"))
                    .isNotEmpty()
                    .noneMatch(FullHeapTest::linksACall);
        }
    }

    private static boolean linksACall(MethodModel method) {
        return method.code().stream()
                .flatMap(CodeModel::elementStream)
                .anyMatch(element -> element instanceof InvokeDynamicInstruction);
    }
}
