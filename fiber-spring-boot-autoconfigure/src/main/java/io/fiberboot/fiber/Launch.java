package io.fiberboot.fiber;

/** Who goes on after a spawn. */
public enum Launch {
    /** The child is queued and the parent goes on. */
    POST,
    /**
     * The child runs at once and the parent is queued. This acts as {@link #POST} from outside the manager, and when
     * the child has to wait for admission.
     */
    DISPATCH
}
