package io.fiberboot.internal.platform;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** What the operating system says about one platform thread. */
public final class OsThread {
    static final boolean LINUX = System.getProperty("os.name").equals("Linux");

    private volatile @Nullable Path status;

    /** Makes this stand for the calling thread. */
    public void identify() {
        if (LINUX) {
            try {
                status = Path.of("/proc/thread-self/stat").toRealPath();
            } catch (IOException e) {
                status = null; // Without /proc, the thread is judged by its CPU time alone.
            }
        }
    }

    /** Tells whether the thread is known to want a core, which on a crowded machine it may not have had for long. */
    public boolean isRunnable() {
        Path path = status;
        if (path == null) {
            return false;
        }
        try {
            String line = Files.readString(path, StandardCharsets.ISO_8859_1);
            return line.startsWith(") R", line.lastIndexOf(')'));
        } catch (IOException e) {
            return false;
        }
    }
}
