package io.fiberboot.fiber;

import static io.fiberboot.testing.Managers.eventually;
import static io.fiberboot.testing.Managers.threadsOf;
import static org.assertj.core.api.Assertions.assertThat;

import io.fiberboot.algorithm.RoundRobin;
import io.fiberboot.algorithm.SharedWork;
import io.fiberboot.internal.concurrent.Deadlines;
import io.fiberboot.testing.ForkedJvm;
import io.fiberboot.testing.Gate;
import io.fiberboot.testing.LogRecords;
import io.fiberboot.testing.Managers;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Each of these would hang its only carrier for good, if the watchdog did not hand the carrier to a spare thread. */
@DisabledOnOs(OS.WINDOWS)
class BlockedCarrierTest {
    private static final Lock LOCK = new ReentrantLock();

    @RegisterExtension
    final Managers managers = new Managers();

    @TempDir
    Path folder;

    private final List<Stall> stalls = new CopyOnWriteArrayList<>();

    private FiberManager start(int spareThreads) {
        FiberManager manager = managers.start(
                FiberManager.builder(SharedWork.factory()).threads(1).spareThreads(spareThreads));
        manager.addListener(new FiberListener() {
            @Override
            public void stalled(Stall stall) {
                stalls.add(stall);
            }
        });
        return manager;
    }

    private FiberManager start() {
        return start(FiberManager.Builder.DEFAULT_SPARE_THREADS);
    }

    private long count(Stall.Kind kind) {
        return stalls.stream().filter(stall -> stall.kind() == kind).count();
    }

    private static int underLock() {
        LOCK.lock();
        try {
            return 1;
        } finally {
            LOCK.unlock();
        }
    }

    private static final class First {
        static final int VALUE = underLock();
    }

    private static final class Second {
        static final int VALUE = underLock();
    }

    private void initialiseBehindASleepingLockHolder(Callable<Integer> initialise, int fibers) {
        FiberManager manager = start();
        AtomicInteger begun = new AtomicInteger();
        Callable<Integer> user = () -> {
            begun.incrementAndGet();
            return initialise.call();
        };
        Fiber<List<Fiber<Integer>>> holder = manager.spawn(() -> {
            LOCK.lock();
            try {
                List<Fiber<Integer>> users =
                        Stream.generate(() -> manager.spawn(user)).limit(fibers).toList();
                // On Java 25 each of them holds its carrier. From 26 on, only the one in the initialiser does.
                while (begun.get() < fibers) {
                    Thread.sleep(1);
                }
                return users;
            } finally {
                LOCK.unlock();
            }
        });
        assertThat(holder.join()).extracting(Fiber::join).containsOnly(1);

        eventually().until(() -> count(Stall.Kind.HANDED_OFF) > 0);
        eventually()
                .untilAsserted(() -> assertThat(threadsOf(manager))
                        .as("after the spares retire")
                        .hasSize(1));
        assertThat(manager.statistics().spareThreads()).isZero();
    }

    @Test
    void anInitialiserWaitsForALockThatASleepingFiberHolds() {
        initialiseBehindASleepingLockHolder(() -> First.VALUE, 1);
    }

    @Test
    void eightMoreFibersWaitForThatClass() {
        initialiseBehindASleepingLockHolder(() -> Second.VALUE, 9);
    }

    private Path namedPipe(String name) throws Exception {
        Path pipe = folder.resolve(name);
        assertThat(new ProcessBuilder("mkfifo", pipe.toString()).start().waitFor())
                .isZero();
        return pipe;
    }

    private static int read(Path pipe) throws IOException {
        try (InputStream in = new FileInputStream(pipe.toFile())) {
            return in.read();
        }
    }

    private static int write(Path pipe) throws IOException {
        try (OutputStream out = new FileOutputStream(pipe.toFile())) {
            out.write(42);
            return 42;
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 50})
    void aFiberComputesAndThenReadsAPipeThatALaterFiberWrites(int computeMillis) throws Exception {
        FiberManager manager = start();
        Path pipe = namedPipe("pipe");
        Fiber<Integer> reader = manager.fiber().name("reader").spawn(() -> {
            long end = Deadlines.after(Duration.ofMillis(computeMillis));
            while (!Deadlines.hasPassed(end)) {
                Thread.onSpinWait();
            }
            int value = read(pipe);
            // The displaced thread has to send the fiber back to the carrier.
            ThisFiber.yieldNow();
            ThisFiber.sleep(Duration.ofMillis(1));
            return value;
        });
        manager.spawn(() -> write(pipe));

        assertThat(reader.join()).isEqualTo(42);
        eventually()
                .untilAsserted(() -> assertThat(stalls).anySatisfy(stall -> {
                    assertThat(stall.kind()).isEqualTo(Stall.Kind.HANDED_OFF);
                    assertThat(stall.fiber()).isSameAs(reader);
                    assertThat(stall.stack().toString()).contains("FileInputStream");
                }));
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 2})
    void spareThreadsAreBoundedAndReachingTheBoundIsReported(int spareThreads) throws Exception {
        FiberManager manager = start(spareThreads);
        List<Path> pipes = new ArrayList<>();
        try (LogRecords log = new LogRecords()) {
            for (int index = 0; index <= spareThreads; index++) {
                Path pipe = namedPipe("pipe" + index);
                pipes.add(pipe);
                manager.spawn(() -> read(pipe));
            }
            Fiber<?> behind = manager.spawn(() -> {});
            eventually()
                    .until(() -> !log.containing("limit of " + spareThreads + " spare-threads")
                            .isEmpty());
            assertThat(count(Stall.Kind.NO_SPARE_THREAD)).isEqualTo(1);
            assertThat(manager.statistics().spareThreads()).isEqualTo(spareThreads);
            assertThat(behind).isNotDone();
        } finally {
            for (Path pipe : pipes) {
                write(pipe);
            }
        }
    }

    @Test
    void blockedTurnsLeaveSparesForUrgentFibers() throws Exception {
        FiberManager manager = start(64);
        List<Path> pipes = new ArrayList<>();
        for (int index = 0; index < 63; index++) {
            pipes.add(namedPipe("pipe" + index));
        }
        try {
            pipes.forEach(pipe -> manager.fiber().priority(-1).spawn(() -> read(pipe)));
            eventually().until(() -> count(Stall.Kind.NO_SPARE_THREAD) == 1);

            assertThat(manager.statistics().handOffs()).isEqualTo(62);
            assertThat(manager.spawn(() -> "urgent").join()).isEqualTo("urgent");
        } finally {
            for (Path pipe : pipes) {
                write(pipe);
            }
        }
    }

    @Test
    void aComputingFiberKeepsItsCarrierAndIsReportedOnceAtALimitedRate() {
        FiberManager manager = start();
        try (LogRecords log = new LogRecords()) {
            for (int reports : List.of(1, 2)) {
                try (Gate _ = Gate.hold(manager.fiber().name("cruncher"))) {
                    Fiber<?> behind = manager.spawn(() -> {});
                    eventually().until(() -> count(Stall.Kind.COMPUTING) == reports);
                    eventually().during(Duration.ofMillis(200)).until(() -> stalls.size() == reports);
                    assertThat(behind).isNotDone();
                }
            }
            assertThat(log.containing("cruncher")).singleElement().asString().contains("checkpoint()", "Gate");
        }
    }

    @Test
    void aPauseOfTheWholeJvmOnACrowdedMachineDisplacesNobody() throws Exception {
        assertThat(ForkedJvm.run(Paused.class)).contains("spare threads used: 0");
    }

    static final class Paused {
        public static void main(String[] arguments) throws Exception {
            int threads = 4 * Runtime.getRuntime().availableProcessors();
            FiberManager manager =
                    FiberManager.builder(RoundRobin.factory()).threads(threads).build();
            List<Gate> gates =
                    Stream.generate(() -> Gate.hold(manager)).limit(threads).toList();
            long self = ProcessHandle.current().pid();
            new ProcessBuilder("sh", "-c", "kill -STOP $0; sleep 0.5; kill -CONT $0; sleep 0.3", Long.toString(self))
                    .start()
                    .waitFor();
            int displaced = manager.statistics().spareThreads();
            gates.forEach(Gate::close);
            manager.close();
            System.out.print("spare threads used: " + displaced);
        }
    }
}
