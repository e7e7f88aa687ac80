package io.fiberboot.scheduler;

import org.jspecify.annotations.Nullable;

/** The scheduler of callers that have attached none. Once it exists it stays, but it holds no thread while idle. */
final class DefaultScheduler {
    private static @Nullable SchedulerPolicy policy;
    private static volatile @Nullable Scheduler instance;

    private DefaultScheduler() {}

    static Scheduler get() {
        Scheduler present = instance;
        return present != null ? present : create();
    }

    private static synchronized Scheduler create() {
        Scheduler present = instance;
        if (present == null) {
            // The runtime's reference is an attachment that nobody can detach, so no release reaches it.
            SchedulerPolicy chosen =
                    policy != null ? policy : SchedulerPolicy.builder().build();
            present = new Scheduler(chosen, ReferenceCount.Kind.ATTACHED, true);
            instance = present;
        }
        return present;
    }

    static synchronized void setPolicy(SchedulerPolicy next) {
        if (instance != null) {
            throw new IllegalStateException("The default scheduler exists already, so its policy cannot be set."
                    + " Set it before the first use of CurrentScheduler.");
        }
        policy = next;
    }

    static synchronized void resetPolicy() {
        policy = null;
    }
}
