package io.fiberboot.benchmarks.overload;

/** How a client asks. Each closes its connection when its timeout is up. */
public enum Manner {
    GET(1),

    /** Tries again at once when it is refused or its timeout is up. */
    RETRY(3),

    /** Sends a body, and its timeout in {@code Expect-Within}. */
    POST(1);

    final int tries;

    Manner(int tries) {
        this.tries = tries;
    }
}
