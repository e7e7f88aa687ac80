package io.fiberboot.fiber;

/** The operating system's priority for a manager's carriers, relative to the rest of the process. */
public enum ThreadPriority {
    /** On Linux, a nice value 10 higher. */
    LOW,
    /** Left as it is. */
    NORMAL,
    /** On Linux, a nice value 10 lower, which needs {@code CAP_SYS_NICE} or a raised {@code RLIMIT_NICE}. */
    HIGH
}
