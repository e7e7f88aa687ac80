package io.fiberboot.internal.platform;

import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** What the operating system says about one platform thread. */
public final class OsThread {
    static final boolean LINUX = System.getProperty("os.name").equals("Linux");

    /** The load is that of the whole machine, also in a container, so it is compared with all of its cores. */
    private static final long CORES = countCores();

    private static final ThreadMXBean THREADS = ManagementFactory.getThreadMXBean();

    private static final char UNKNOWN = '?';
    private static final char RUNNABLE = 'R';

    private final long id = Thread.currentThread().threadId();
    private final @Nullable Path status = findStatus();

    private long lastCpuNanos;

    /** Stands for the calling thread. */
    public OsThread() {}

    /** Tells whether the thread is known to be waiting in the kernel, which only Linux says. */
    public boolean isAsleep() {
        char state = state();
        return state != UNKNOWN && state != RUNNABLE;
    }

    /** Tells whether the machine would have an idle core without the calling thread, or Linux does not say. */
    public static boolean isAnyCoreIdle() {
        try {
            String line = Files.readString(Path.of("/proc/loadavg"), StandardCharsets.ISO_8859_1);
            int slash = line.indexOf('/');
            return Integer.parseInt(line, line.lastIndexOf(' ', slash) + 1, slash, 10) <= CORES;
        } catch (IOException e) {
            return true;
        }
    }

    /** Tells whether the thread is known to want a core, which on a crowded machine it may not have had for long. */
    boolean isRunnable() {
        return state() == RUNNABLE;
    }

    /** Tells whether the thread is waiting, and has used no CPU since the last call. One thread at a time asks. */
    boolean hasStoodStill() {
        long before = lastCpuNanos;
        lastCpuNanos = cpuNanos();
        return lastCpuNanos == before && !isRunnable();
    }

    public long cpuNanos() {
        return THREADS.getThreadCpuTime(id);
    }

    private char state() {
        if (status == null) {
            return UNKNOWN;
        }
        try {
            String line = Files.readString(status, StandardCharsets.ISO_8859_1);
            return line.charAt(line.lastIndexOf(')') + 2);
        } catch (IOException e) {
            return UNKNOWN;
        }
    }

    private static @Nullable Path findStatus() {
        try {
            return LINUX ? Path.of("/proc/thread-self/stat").toRealPath() : null;
        } catch (IOException e) {
            return null; // Without /proc, the thread is judged by its CPU time alone.
        }
    }

    private static long countCores() {
        try {
            return Files.readString(Path.of("/proc/stat"), StandardCharsets.ISO_8859_1)
                    .lines()
                    .filter(line -> line.startsWith("cpu") && !line.startsWith("cpu "))
                    .count();
        } catch (IOException e) {
            return Long.MAX_VALUE;
        }
    }
}
