package io.fiberboot.internal.support;

import org.jspecify.annotations.Nullable;

/** A mistake in a setting or an annotation, which stops start-up. */
public final class FiberSetupException extends IllegalStateException {
    private static final long serialVersionUID = 1L;

    private final String problem;
    private final String cure;

    /** Creates one from two sentences: what is wrong, and what to do. */
    public FiberSetupException(String problem, String cure) {
        this(problem, cure, null);
    }

    /** Creates one that has a cause. */
    public FiberSetupException(String problem, String cure, @Nullable Throwable cause) {
        super(problem + "\n" + cure, cause);
        this.problem = problem;
        this.cure = cure;
    }

    /** Returns what is wrong, and where. */
    public String problem() {
        return problem;
    }

    /** Returns what to do about it. */
    public String cure() {
        return cure;
    }
}
