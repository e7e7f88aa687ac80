package io.fiberboot.fiber;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.fiberboot.algorithm.RoundRobin;
import io.fiberboot.testing.ForkedJvm;
import io.fiberboot.testing.Managers;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

@EnabledOnOs(OS.LINUX)
class ThreadPriorityTest {
    private static final String NATIVE_ACCESS = "--enable-native-access=ALL-UNNAMED";
    private static final boolean ROOT = System.getProperty("user.name").equals("root");

    /** Reads the nice value from a thread's folder under /proc. */
    private static int nice(Path thread) {
        try {
            String status = Files.readString(thread.resolve("stat"));
            return Integer.parseInt(
                    status.substring(status.lastIndexOf(')') + 2).split(" ", -1)[16]);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static int ownNice() {
        return nice(Path.of("/proc/thread-self"));
    }

    private static FiberManager start(String name, ThreadPriority priority) {
        return FiberManager.builder(RoundRobin.factory())
                .name(name)
                .threads(2)
                .threadPriority(priority)
                .build();
    }

    @Test
    void lowCarriersAreNicerAndNoThreadOfTheRuntimeOrOfADependentStageInheritsThat() throws Exception {
        assumeTrue(ownNice() <= 9, "there is room for a higher nice value");
        assertThat(ForkedJvm.run(Low.class, NATIVE_ACCESS))
                .isEqualToIgnoringNewLines("dependent stage +0, [fiber-low-0 +10, fiber-low-1 +10]");
    }

    static final class Low {
        public static void main(String[] arguments) throws Exception {
            int base = ownNice();
            try (FiberManager low = start("low", ThreadPriority.LOW)) {
                Fiber<FiberManager> fiber = low.spawn(() -> {
                    FiberContext.active().suspend();
                    Thread.sleep(1);
                    Thread.startVirtualThread(Thread::onSpinWait).join();
                    new CompletableFuture<>()
                            .completeOnTimeout(1, 1, TimeUnit.MILLISECONDS)
                            .join();
                    FiberManager normal = start("normal", ThreadPriority.NORMAL);
                    normal.spawn(() -> {}).join();
                    return normal;
                });
                CompletableFuture<Integer> dependent = fiber.thenApply(_ -> ownNice());
                fiber.context().setReady();
                System.out.print("dependent stage +" + (dependent.join() - base) + ", " + nicerThan(base));
                fiber.join().close();
            }
        }

        private static List<String> nicerThan(int base) throws IOException {
            List<String> nicer = new ArrayList<>();
            try (Stream<Path> threads = Files.list(Path.of("/proc/self/task"))) {
                for (Path thread : threads.toList()) {
                    try {
                        String name = Files.readString(thread.resolve("comm")).strip();
                        int difference = nice(thread) - base;
                        if (difference != 0) {
                            nicer.add(name + " +" + difference);
                        }
                    } catch (IOException | UncheckedIOException ended) {
                        Managers.eventually().until(() -> Files.notExists(thread));
                    }
                }
            }
            return nicer.stream().sorted().toList();
        }
    }

    @Test
    void highCarriersAreLessNiceAndThreadsThatTheyStartAreNot() throws Exception {
        String printed = ForkedJvm.run(High.class, NATIVE_ACCESS);
        assumeTrue(!printed.contains("refused") && ownNice() == 0, "the process may raise priorities, from 0");
        assertThat(printed).isEqualToIgnoringNewLines("carrier -10, child 0");
    }

    @Test
    void startUpFailsAndSaysWhatIsNeededIfLinuxRefuses() throws Exception {
        List<String> unprivileged = new ArrayList<>(List.of("prlimit", "--nice=0"));
        if (ROOT) {
            unprivileged.addAll(List.of("setpriv", "--bounding-set=-sys_nice", "--inh-caps=-sys_nice"));
        }
        assertThat(ForkedJvm.run(unprivileged, High.class, NATIVE_ACCESS))
                .contains("Fiber manager 'high' cannot start", "refused", "CAP_SYS_NICE");
    }

    static final class High {
        public static void main(String[] arguments) {
            try (FiberManager high = start("high", ThreadPriority.HIGH)) {
                System.out.print(high.spawn(() -> "carrier " + ownNice() + ", child "
                                + CompletableFuture.supplyAsync(ThreadPriorityTest::ownNice, Thread.ofPlatform()::start)
                                        .join())
                        .join());
            } catch (IllegalStateException refused) {
                System.out.print(refused.getMessage());
            }
        }
    }
}
