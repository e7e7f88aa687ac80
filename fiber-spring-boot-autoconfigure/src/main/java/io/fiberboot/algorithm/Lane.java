package io.fiberboot.algorithm;

import io.fiberboot.fiber.ReadyQueue;
import org.jspecify.annotations.Nullable;

/** The fibers of one priority, in the order of their tickets. */
final class Lane extends ReadyQueue {
    final Lanes owner;
    final int priority;

    /** The priority again, boxed beforehand so that dropping the lane needs no memory. */
    final Integer key;

    /** The ticket of the first fiber. */
    long ticket;

    /** The next ticket when this priority last had a share. The lane counts as no older than that. */
    long lastShare;

    /** For a lane that competes with others of its priority. */
    final EqualsOrder order = new EqualsOrder();

    /** For a lane of {@link PartyLines}: how many of its lines have each pace. */
    int quickLines;

    int slowLines;
    int lines;

    int priorityIndex;
    int ageIndex;

    Lane(Lanes owner, int priority) {
        this.owner = owner;
        this.priority = priority;
        this.key = priority;
    }

    long age() {
        return Math.max(ticket, lastShare);
    }

    /** Returns the lane whose first fiber has the higher priority or, among equals, came earlier. */
    static @Nullable Lane higher(@Nullable Lane first, @Nullable Lane second) {
        if (first == null || second == null) {
            return first == null ? second : first;
        }
        boolean firstWins =
                first.priority == second.priority ? first.ticket < second.ticket : first.priority > second.priority;
        return firstWins ? first : second;
    }

    /** Returns the lane that has waited longer. */
    static @Nullable Lane older(@Nullable Lane first, @Nullable Lane second) {
        if (first == null || second == null) {
            return first == null ? second : first;
        }
        return first.age() < second.age() ? first : second;
    }
}
