package io.fiberboot.scheduler;

import io.fiberboot.fiber.Fiber;
import io.fiberboot.fiber.FiberState;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Who waits for whom, from one group's holders on. A fiber can finish only after all that it needs, and a queued one
 * only after its group has moved. A group moves when any one of its holders finishes.
 */
final class WaitGraph {
    private final GroupAdmission root;

    /** For each fiber and each group, what it waits for. */
    private final Map<Object, List<?>> edges = new HashMap<>();

    private final Map<Fiber<?>, List<Object>> waits = new HashMap<>();

    WaitGraph(GroupAdmission root) {
        this.root = root;
        Deque<Object> pending = new ArrayDeque<>(List.of(root));
        for (Object node = pending.poll(); node != null; node = pending.poll()) {
            if (!edges.containsKey(node)) {
                List<?> awaited = node instanceof Fiber<?> fiber ? record(fiber) : holdersOf((GroupAdmission) node);
                edges.put(node, awaited);
                pending.addAll(awaited);
            }
        }
    }

    /** Returns the holders of a group that has a queue, or none if it is plainly moving. */
    static List<Fiber<?>> holdersOf(GroupAdmission group) {
        return group
                .queue
                .holdersIfContended(first -> first.fiber().orElseThrow().fiberState() == FiberState.BLOCKED)
                .stream()
                .<Fiber<?>>map(holder -> holder.fiber().orElseThrow())
                .toList();
    }

    private List<?> record(Fiber<?> fiber) {
        GroupAdmission.Wait wait = GroupAdmission.waitOf(fiber);
        List<?> awaited = wait != null ? List.of(wait.group()) : fiber.needs();
        waits.put(fiber, List.of(fiber.blocker(), awaited));
        return awaited;
    }

    /** Returns what each fiber is parked on and needs, to be compared with a later graph's. */
    Map<Fiber<?>, List<Object>> waits() {
        return waits;
    }

    /** Returns the fibers in the root's queue that its own holders are waiting for, if none of those can ever finish. */
    List<Fiber<?>> deadlocked() {
        Set<Object> free = free();
        if (free.contains(root)) {
            return List.of();
        }
        List<Fiber<?>> deadlocked = new ArrayList<>();
        Set<Object> seen = new HashSet<>();
        Deque<Object> pending = new ArrayDeque<>(List.of(root));
        for (Object node = pending.poll(); node != null; node = pending.poll()) {
            if (!free.contains(node) && seen.add(node)) {
                List<?> awaited = edges.getOrDefault(node, List.of());
                if (node instanceof Fiber<?> fiber && awaited.contains(root)) {
                    deadlocked.add(fiber);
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
            missing.put(node, node instanceof GroupAdmission ? 1 : awaited.size());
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
