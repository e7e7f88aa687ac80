package io.fiberboot.scheduler;

import static java.util.Objects.requireNonNull;

import io.fiberboot.fiber.Fiber;
import io.fiberboot.fiber.FiberContext;
import io.fiberboot.internal.gate.Gate;
import io.fiberboot.internal.task.Joins;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Who waits for whom, from one group's holders on. A fiber can finish only after all that it needs, and a queued one
 * only after its group has moved. A group moves when any one of its holders finishes.
 */
final class WaitGraph {
    private final GroupGate root;

    /** For each fiber and each group, what it waits for. */
    private final Map<Object, List<?>> edges = new HashMap<>();

    private final Map<Fiber<?>, List<Object>> waits = new HashMap<>();

    WaitGraph(GroupGate root) {
        this.root = root;
        Deque<Object> pending = new ArrayDeque<>(List.of(root));
        for (Object node = pending.poll(); node != null; node = pending.poll()) {
            if (!edges.containsKey(node)) {
                List<?> awaited = node instanceof Fiber<?> fiber ? record(fiber) : holdersOf((GroupGate) node);
                edges.put(node, awaited);
                pending.addAll(awaited);
            }
        }
    }

    /** Returns the holders of a group that has a queue, or none if any of them can plainly go on. */
    static List<Fiber<?>> holdersOf(GroupGate group) {
        List<Fiber<?>> fibers = new ArrayList<>();
        for (GroupTicket holder : group.gate.waiting() == 0 ? List.<GroupTicket>of() : group.gate.holders()) {
            FiberContext context = holder.context();
            Fiber<?> fiber = context == null ? null : context.fiber().orElse(null);
            if (fiber == null || (fiber.blocker().isEmpty() && queuedTicketOf(fiber) == null)) {
                return List.of();
            }
            fibers.add(fiber);
        }
        return fibers;
    }

    private static @Nullable GroupTicket queuedTicketOf(Fiber<?> fiber) {
        return Gate.ticketOf(fiber.context()) instanceof GroupTicket ticket && !ticket.hasOwnTimeout() ? ticket : null;
    }

    private List<?> record(Fiber<?> fiber) {
        GroupTicket ticket = queuedTicketOf(fiber);
        List<?> awaited = ticket != null ? List.of(ticket.group) : Joins.neededBy(fiber);
        waits.put(fiber, List.of(ticket != null ? ticket : fiber.blocker(), awaited));
        return awaited;
    }

    /** Returns what each fiber is parked on and needs, to be compared with a later graph's. */
    Map<Fiber<?>, List<Object>> waits() {
        return waits;
    }

    /** Returns the tickets in the root's queue that its own holders are waiting for, if none of those can ever finish. */
    List<GroupTicket> deadlocked() {
        Set<Object> free = free();
        if (free.contains(root)) {
            return List.of();
        }
        List<GroupTicket> deadlocked = new ArrayList<>();
        Set<Object> seen = new HashSet<>();
        Deque<Object> pending = new ArrayDeque<>(List.of(root));
        for (Object node = pending.poll(); node != null; node = pending.poll()) {
            if (!free.contains(node) && seen.add(node)) {
                List<?> awaited = edges.getOrDefault(node, List.of());
                if (node instanceof Fiber<?> fiber && awaited.contains(root)) {
                    deadlocked.add(
                            (GroupTicket) requireNonNull(waits.get(fiber)).getFirst());
                }
                pending.addAll(awaited);
            }
        }
        return deadlocked;
    }

    /** Works back from those that wait for nothing known, to all that may yet finish. */
    private Set<Object> free() {
        Map<Object, Integer> missing = new HashMap<>();
        Map<Object, List<Object>> waiters = new HashMap<>();
        Deque<Object> pending = new ArrayDeque<>();
        edges.forEach((node, awaited) -> {
            missing.put(node, node instanceof GroupGate ? 1 : awaited.size());
            awaited.forEach(other ->
                    waiters.computeIfAbsent(other, _ -> new ArrayList<>()).add(node));
            if (awaited.isEmpty()) {
                pending.add(node);
            }
        });
        Set<Object> free = new HashSet<>();
        for (Object node = pending.poll(); node != null; node = pending.poll()) {
            free.add(node);
            for (Object waiter : waiters.getOrDefault(node, List.of())) {
                if (missing.merge(waiter, -1, Integer::sum) == 0) {
                    pending.add(waiter);
                }
            }
        }
        return free;
    }
}
