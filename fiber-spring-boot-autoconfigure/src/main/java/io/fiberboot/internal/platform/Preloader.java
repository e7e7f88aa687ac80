package io.fiberboot.internal.platform;

import static java.util.Objects.requireNonNull;

import io.fiberboot.internal.concurrent.Deadlines;
import io.fiberboot.internal.concurrent.Parker;
import java.io.IOException;
import java.io.InputStream;
import java.lang.classfile.ClassFile;
import java.lang.classfile.constantpool.ClassEntry;
import java.lang.classfile.constantpool.PoolEntry;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.HashSet;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Initialises the runtime's classes before they are needed. The JVM would do that at their first use, which may come
 * when the heap is full. A class whose initialiser fails then is broken for good, and a wake-up that must load one never
 * gets through while the fiber that it is for holds the memory.
 */
public final class Preloader {
    private static final Set<Class<?>> DONE = ConcurrentHashMap.newKeySet();

    private Preloader() {}

    /**
     * Initialises every class that can be reached through the runtime's own code, from this one or a superclass.
     *
     * @throws IllegalStateException if this JDK cannot run fibers
     */
    public static void load(Class<?> root) {
        VirtualThreads.requireSupport();
        if (DONE.isEmpty()) {
            rehearseCallback();
        }
        Set<Class<?>> found = new HashSet<>();
        Queue<Class<?>> unread = new ArrayDeque<>();
        for (Class<?> type = root; type != null; type = type.getSuperclass()) {
            unread.add(type);
        }
        try {
            for (Class<?> type = unread.poll(); type != null; type = unread.poll()) {
                if (isOurs(type) && !DONE.contains(type) && found.add(type)) {
                    initialiseUsedBy(type, unread);
                }
            }
        } catch (IOException | ClassNotFoundException e) {
            throw new IllegalStateException("The fiber runtime cannot read its own classes: " + e, e);
        }
        DONE.addAll(found);
    }

    /** A timeout and its log need this, and with it classes of the JDK that the runtime's own code does not name. */
    private static void rehearseCallback() {
        Parker ran = new Parker();
        FallbackPool.runCallback(null, () -> {
            var _ = new Throwable().getStackTrace();
            ran.unpark();
        });
        ran.parkUntil(Deadlines.after(Duration.ofSeconds(1)));
    }

    private static boolean isOurs(Class<?> type) {
        return type.getName().startsWith("io.fiberboot.")
                && type.getProtectionDomain() == Preloader.class.getProtectionDomain();
    }

    private static void initialiseUsedBy(Class<?> type, Queue<Class<?>> used)
            throws IOException, ClassNotFoundException {
        String file = "/" + type.getName().replace('.', '/') + ".class";
        try (InputStream bytes = requireNonNull(type.getResourceAsStream(file), file)) {
            for (PoolEntry entry : ClassFile.of().parse(bytes.readAllBytes()).constantPool()) {
                if (entry instanceof ClassEntry named) {
                    used.add(Class.forName(named.asInternalName().replace('/', '.'), true, type.getClassLoader()));
                }
            }
        }
    }
}
