package io.fiberboot.fiber;

import java.lang.System.Logger.Level;

/** The runtime's log. A carrier's loop and the supervisor never call it: a fiber may hold the logger's lock. */
final class Log {
    private static final String NAME = "io.fiberboot.fiber";

    private Log() {}

    static void warn(String message) {
        System.getLogger(NAME).log(Level.WARNING, message);
    }

    static void error(String message, Throwable cause) {
        System.getLogger(NAME).log(Level.ERROR, message, cause);
    }

    /** Runs a callback whose failure must not disturb the caller. */
    static void guard(String what, Runnable callback) {
        try {
            callback.run();
        } catch (Throwable failure) {
            error(what + " failed", failure);
        }
    }
}
