package io.fiberboot.internal.platform;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_INT;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.Arrays;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** Lowers or raises the calling thread's priority in the operating system. */
public final class OsPriority {
    private static final int NICE_STEP = 10;
    private static final int PRIO_PROCESS = 0;
    private static final int CALLING_THREAD = 0;
    private static final int SCHED_RESET_ON_FORK = 0x40000000;

    private OsPriority() {}

    @SuppressWarnings("ThreadPriorityCheck") // Elsewhere than on Linux, this is the way to ask.
    public static void applyToCurrentThread(boolean low) {
        if (!OsThread.LINUX) {
            Thread.currentThread().setPriority(low ? Thread.MIN_PRIORITY : Thread.MAX_PRIORITY);
            return;
        }
        // The JDK starts these threads on first use and keeps them, with the nice value of whoever came first.
        VirtualThreads.startJdkTimer();
        new CompletableFuture<Boolean>().orTimeout(1, TimeUnit.DAYS).complete(true);
        setNice(low);
    }

    private static void setNice(boolean low) {
        int step = low ? NICE_STEP : -NICE_STEP;
        int nice = Math.clamp(call("getpriority", PRIO_PROCESS, CALLING_THREAD) + (long) step, -20, 19);
        if (call("setpriority", PRIO_PROCESS, CALLING_THREAD, nice) != 0) {
            throw new IllegalStateException("Linux refused the nice value " + nice + " for thread-priority "
                    + (low ? "low" : "high") + ". Give the process CAP_SYS_NICE or an RLIMIT_NICE of "
                    + (20 - nice) + ", or leave this scheduler at normal and make the others low.");
        }
        if (nice < 0) {
            // Threads that a fiber starts then begin at 0. Linux has no such reset for a positive value.
            try (Arena arena = Arena.ofConfined()) {
                int policy = call("sched_getscheduler", CALLING_THREAD) | SCHED_RESET_ON_FORK;
                call("sched_setscheduler", CALLING_THREAD, policy, arena.allocateFrom(JAVA_INT, 0));
            }
        }
    }

    /** Calls a C function that takes integers and pointers, and returns an integer. */
    @SuppressWarnings("restricted")
    private static int call(String function, Object... arguments) {
        ValueLayout[] layouts = Arrays.stream(arguments)
                .map(argument -> argument instanceof MemorySegment ? ADDRESS : JAVA_INT)
                .toArray(ValueLayout[]::new);
        Linker linker = Linker.nativeLinker();
        try {
            return (int) linker.downcallHandle(
                            linker.defaultLookup().findOrThrow(function), FunctionDescriptor.of(JAVA_INT, layouts))
                    .invokeWithArguments(arguments);
        } catch (Throwable e) {
            throw new IllegalStateException(
                    "thread-priority needs to call " + function + " in the C library, which failed (" + e
                            + "). Run with --enable-native-access=ALL-UNNAMED, or leave thread-priority at normal.",
                    e);
        }
    }
}
