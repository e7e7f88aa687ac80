package io.fiberboot.internal.platform;

import static java.util.Objects.requireNonNull;

import java.lang.reflect.Constructor;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** Creates virtual threads that run on an executor of ours, through an internal constructor of the JDK. */
public final class VirtualThreads {
    private static final String BUILDER = "java.lang.ThreadBuilders$VirtualThreadBuilder";

    private static volatile boolean proven;

    private VirtualThreads() {}

    /** Holds the constructor as a constant, which lets the compiler inline the call. */
    private static final class Access {
        static final Constructor<?> CONSTRUCTOR = findConstructor(BUILDER);
    }

    public static Thread create(Executor scheduler, String name, @Nullable ClassLoader classLoader, Runnable body) {
        return create(scheduler, name, classLoader, body, false);
    }

    public static Thread create(
            Executor scheduler, String name, @Nullable ClassLoader classLoader, Runnable body, boolean inheritsLocals) {
        Thread.Builder.OfVirtual builder;
        try {
            builder = (Thread.Builder.OfVirtual) Access.CONSTRUCTOR.newInstance(scheduler);
        } catch (ReflectiveOperationException e) {
            if (e.getCause() instanceof VirtualMachineError noHeapOrStack) {
                throw noHeapOrStack;
            }
            throw unsupported(e);
        }
        Thread thread = builder.name(name)
                .inheritInheritableThreadLocals(inheritsLocals)
                .unstarted(body);
        // Not inheriting thread locals also resets the loader, to one that cannot see into a repackaged jar.
        thread.setContextClassLoader(classLoader);
        return thread;
    }

    /**
     * Proves, once, that a virtual thread can run on our executor.
     *
     * @throws IllegalStateException if this JDK does not allow it
     */
    public static void requireSupport() {
        if (proven) {
            return;
        }
        findConstructor(BUILDER);
        // The caller may be a virtual thread, which can neither carry another nor be the parent of the pollers.
        Executor newThread = probe -> Thread.ofPlatform()
                .name("fiber-probe")
                .inheritInheritableThreadLocals(false)
                .start(probe);
        try {
            CompletableFuture.runAsync(VirtualThreads::probe, newThread).join();
        } catch (CompletionException e) {
            throw unsupported(requireNonNull(e.getCause()));
        }
        proven = true;
    }

    private static void probe() {
        // By default the pollers are virtual threads, and a fiber's socket waits for as long as the JDK's pool is busy.
        System.getProperties().putIfAbsent("jdk.pollerMode", "1");
        try {
            // If a fiber's socket wait started them they would inherit its executor, or its carrier's nice value.
            Class.forName("sun.nio.ch.Poller");
        } catch (ClassNotFoundException e) {
            throw new IllegalStateException(e);
        }

        startJdkTimer();
    }

    /**
     * Runs a virtual thread through a timed park on the calling platform thread. The JDK starts the timer thread that
     * serves a carrier on first use, from that carrier.
     */
    public static void startJdkTimer() {
        BlockingQueue<Runnable> submitted = new LinkedBlockingQueue<>();
        Thread thread = create(submitted::add, "fiber-probe", null, () -> LockSupport.parkNanos(1));
        thread.start();
        try {
            do {
                requireNonNull(submitted.poll(1, TimeUnit.MINUTES), "the executor was not used")
                        .run();
            } while (thread.isAlive());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    public static Constructor<?> findConstructor(String builderClass) {
        try {
            Class<?> type = Class.forName(builderClass);
            Constructor<?> constructor = type.getDeclaredConstructor(Executor.class);
            if (constructor.trySetAccessible()) {
                return constructor;
            }
            // The module jdk.unsupported exports this, so it needs no flag. It is called by name because javac warns
            // about it in a way that cannot be suppressed.
            Class<?> factory = Class.forName("sun.reflect.ReflectionFactory");
            return (Constructor<?>) factory.getMethod("newConstructorForSerialization", Class.class, Constructor.class)
                    .invoke(factory.getMethod("getReflectionFactory").invoke(null), type, constructor);
        } catch (ReflectiveOperationException | RuntimeException e) {
            throw unsupported(e);
        }
    }

    private static IllegalStateException unsupported(Throwable cause) {
        return new IllegalStateException(
                "Fibers need the JDK's internal constructor " + BUILDER + "(Executor), which Java "
                        + Runtime.version() + " does not offer here (" + cause + "). Run on Java 25 with the module"
                        + " jdk.unsupported, or with --add-opens java.base/java.lang=ALL-UNNAMED.",
                cause);
    }
}
