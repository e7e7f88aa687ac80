package io.fiberboot.sample.deadline;

import io.fiberboot.fiber.FiberContext;
import io.fiberboot.fiber.FiberProperties;
import java.time.Instant;
import java.util.Objects;

/** When a fiber's work is due. Until that is set, the fiber goes last. */
public final class Deadline extends FiberProperties {
    private volatile Instant due = Instant.MAX;

    Deadline(FiberContext fiber) {
        super(fiber);
    }

    public Instant getDue() {
        return due;
    }

    public void setDue(Instant due) {
        this.due = Objects.requireNonNull(due);
        notifyChanged();
    }
}
