package io.fiberboot.proof;

import static io.fiberboot.testing.Managers.awaitState;
import static io.fiberboot.testing.Managers.eventually;
import static io.fiberboot.testing.Managers.threadsOf;
import static org.assertj.core.api.Assertions.assertThat;

import io.fiberboot.algorithm.RoundRobin;
import io.fiberboot.algorithm.SharedWork;
import io.fiberboot.fiber.Algorithm;
import io.fiberboot.fiber.Fiber;
import io.fiberboot.fiber.FiberContext;
import io.fiberboot.fiber.FiberManager;
import io.fiberboot.fiber.FiberState;
import io.fiberboot.testing.ForkedJvm;
import io.fiberboot.testing.Managers;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A process that is short of threads or stack for a moment loses no work, and recovers. */
class ShortageTest {
    private static final Duration LONG = Duration.ofSeconds(60);

    @RegisterExtension
    final Managers managers = new Managers();

    @Test
    @EnabledOnOs(OS.LINUX)
    void aSpareThatCannotStartIsLoggedAndTriedAgain() throws Exception {
        assertThat(ForkedJvm.run(NoThreads.class, "-Xss1g", "-Xmx64m", "-XX:+UseSerialGC"))
                .contains("keeps trying", "unable to create native thread", "completed 100, timed out true, works on");
    }

    /** Root is exempt from a limit on threads. So the stacks are huge, and it is the address space that runs out. */
    static final class NoThreads {
        public static void main(String[] arguments) throws Exception {
            FiberManager manager =
                    FiberManager.builder(SharedWork.factory()).threads(1).build();
            Process cat = new ProcessBuilder("cat").start();
            CompletableFuture<Void> limited = new CompletableFuture<>();
            Fiber<Integer> reader = manager.fiber()
                    .deferUntil(limited)
                    .spawn(() -> cat.getInputStream().read());
            // The stack of a thread that ends is free for the next, so none may end or be left over under the limit.
            eventually().until(() -> !hasCallbackThread());
            String size = Files.readAllLines(Path.of("/proc/self/status")).stream()
                    .filter(line -> line.startsWith("VmSize"))
                    .findFirst()
                    .orElseThrow();
            limitAddressSpace(String.valueOf(Long.parseLong(size.replaceAll("\\D", "")) * 1024 + (600L << 20)));
            useUpThreads();
            limited.complete(null);
            awaitState(reader, FiberState.RUNNING);
            List<Fiber<Integer>> behind =
                    Stream.generate(() -> manager.spawn(() -> 1)).limit(100).toList();
            Fiber<?> timed =
                    manager.fiber().timeout(Duration.ofMillis(10)).spawn(() -> new CompletableFuture<>().get());
            eventually()
                    .during(Duration.ofSeconds(1))
                    .until(() -> behind.stream().noneMatch(Fiber::isDone));

            limitAddressSpace("unlimited");

            int completed = behind.stream().mapToInt(Fiber::join).sum();
            boolean timedOut = timed.handle((_, failure) -> failure instanceof TimeoutException)
                    .join();
            cat.getOutputStream().close();
            reader.join();
            System.out.println("completed " + completed + ", timed out " + timedOut + ", "
                    + manager.spawn(() -> "works on").join());
            eventually().until(() -> !hasCallbackThread());
        }

        /** Asks the kernel, for which a thread lives a little longer than for Java. */
        private static boolean hasCallbackThread() throws IOException {
            try (DirectoryStream<Path> tasks = Files.newDirectoryStream(Path.of("/proc/self/task"))) {
                for (Path task : tasks) {
                    try {
                        if (Files.readString(task.resolve("comm")).startsWith("fiber-callback")) {
                            return true;
                        }
                    } catch (IOException ended) {
                        // The thread is gone.
                    }
                }
                return false;
            }
        }

        private static void useUpThreads() {
            try {
                while (true) {
                    Thread.ofPlatform().daemon().start(new Semaphore(0)::acquireUninterruptibly);
                }
            } catch (OutOfMemoryError noThread) {
                // That was the aim.
            }
        }

        private static void limitAddressSpace(String bytes) throws Exception {
            assertThat(new ProcessBuilder(
                                    "prlimit",
                                    "--pid",
                                    String.valueOf(ProcessHandle.current().pid()),
                                    "--as=" + bytes + ":")
                            .start()
                            .waitFor())
                    .isZero();
        }
    }

    @Test
    void aWakeUpThatOverflowsItsCallersStackIsRepeatedThoughTheSupervisorIsDormant() {
        AtomicBoolean overflows = new AtomicBoolean();
        Algorithm algorithm = new RoundRobin() {
            @Override
            public void wakeUp() {
                if (overflows.getAndSet(false)) {
                    throw new StackOverflowError();
                }
                super.wakeUp();
            }
        };
        FiberManager manager = managers.start(_ -> List.of(algorithm), 1);
        Fiber<?> fiber = manager.spawn(() -> FiberContext.active().suspend());
        eventually()
                .until(() -> threadsOf(manager).stream().allMatch(thread -> thread.getState() == Thread.State.WAITING)
                        && fiber.fiberState() == FiberState.BLOCKED);
        overflows.set(true);

        fiber.context().setReady();

        assertThat(fiber).succeedsWithin(LONG);
        assertThat(overflows).isFalse();
    }

    @Test
    @DisabledOnOs(OS.WINDOWS)
    void virtualThreadsThatAFiberOrATimeoutStartsMayAllBlockTheirThreads() {
        FiberManager manager = managers.start(SharedWork.factory(), 2);
        int callers = 2 * Runtime.getRuntime().availableProcessors() + 8;
        CyclicBarrier allReading = new CyclicBarrier(2 * callers);
        List<CompletableFuture<Integer>> piped = new ArrayList<>();
        for (int index = 0; index < callers; index++) {
            piped.add(manager.spawn(() -> pipeThroughCat(allReading)));
            CompletableFuture<Void> never = new CompletableFuture<>();
            Fiber<?> late = manager.fiber()
                    .deferUntil(never)
                    .timeout(Duration.ofMillis(100))
                    .spawn(() -> {});
            piped.add(late.handle((_, _) -> pipeThroughCat(allReading)));
        }

        assertThat(piped)
                .allSatisfy(result -> assertThat(result).succeedsWithin(LONG).isEqualTo(1 << 18));
    }

    private static int pipeThroughCat(CyclicBarrier allReading) {
        try (ExecutorService threads = Executors.newVirtualThreadPerTaskExecutor()) {
            Process cat = new ProcessBuilder("cat").start();
            Future<byte[]> read = threads.submit(() -> cat.getInputStream().readAllBytes());
            threads.submit(() -> {
                try (OutputStream out = cat.getOutputStream()) {
                    allReading.await();
                    out.write(new byte[1 << 18]);
                }
                return null;
            });
            return read.get().length;
        } catch (IOException | InterruptedException | ExecutionException e) {
            throw new IllegalStateException(e);
        }
    }
}
