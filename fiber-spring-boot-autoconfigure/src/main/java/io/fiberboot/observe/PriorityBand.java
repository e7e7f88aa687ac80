package io.fiberboot.observe;

import io.fiberboot.fiber.Fiber;

/** Stands for a priority in a tag, so that the number of series does not depend on the number of priorities. */
enum PriorityBand {
    LOW,
    NORMAL,
    HIGH;

    static PriorityBand of(int priority) {
        return priority < 0 ? LOW : priority == 0 ? NORMAL : HIGH;
    }

    static PriorityBand of(Fiber<?> fiber) {
        return of(fiber.properties().getPriority());
    }
}
