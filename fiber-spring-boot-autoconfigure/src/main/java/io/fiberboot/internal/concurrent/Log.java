package io.fiberboot.internal.concurrent;

import java.lang.System.Logger.Level;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The runtime's log. A carrier's loop and the supervisor never call it: a fiber may hold the logger's lock. */
public final class Log {
    private static final String NAME = "io.fiberboot.fiber";

    private Log() {}

    public static void warn(String message) {
        System.getLogger(NAME).log(Level.WARNING, message);
    }

    public static void error(String message, Throwable cause) {
        System.getLogger(NAME).log(Level.ERROR, message, cause);
    }

    /** Runs a callback whose failure must not disturb the caller. */
    public static void guard(String what, Runnable callback) {
        try {
            callback.run();
        } catch (Throwable failure) {
            failed(what, failure);
        }
    }

    /** Like {@link #guard(String, Runnable)}. It allocates nothing, so it works when the heap is full. */
    public static <T extends @Nullable Object> void guard(String what, Consumer<T> callback, T argument) {
        try {
            callback.accept(argument);
        } catch (Throwable failure) {
            failed(what, failure);
        }
    }

    /** Logs the failure of a callback, if there is memory for that. */
    public static void failed(String what, Throwable failure) {
        try {
            error(what + " failed", failure);
        } catch (OutOfMemoryError full) {
            // The caller's work matters more than the message.
        }
    }
}
