package io.fiberboot.internal.concurrent;

import static java.util.Comparator.reverseOrder;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toList;

import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * How far beyond a full queue's limit a newcomer may go, so that neither lower priorities nor a greedier tenant can get
 * it refused: by half the number of members that it outranks. Those are the lower priorities, and what other tenants
 * have at its own priority beyond its tenant's number. Nothing is dropped for it, and the queue never holds more than
 * twice its limit and one.
 *
 * <p>The members are counted only while the queue is full, and again only after a 64th of it may have changed. So a
 * queue with room pays nothing, and a refusal takes constant time on average.
 */
public final class ExtraPlaces {
    /** One place in the queue. */
    public record Member(int priority, Party party) {}

    private final Supplier<Stream<Member>> members;
    private volatile Census census = new Census(List.of(), 0);

    public ExtraPlaces(Supplier<Stream<Member>> members) {
        this.members = members;
    }

    /**
     * Returns how many places a newcomer has beyond the limit.
     *
     * @param changes a count that grows whenever a member is added or its priority changes
     */
    public int placesFor(Member newcomer, int limit, long changes) {
        Census present = census;
        int tolerance = limit / 64;
        if (changes - present.changes > tolerance || present.priorities.length < limit - tolerance) {
            present = new Census(members.get().toList(), changes);
            census = present;
        }
        int below = present.countBelow(newcomer.priority);
        // Each new tenant outranks all before it. Unless that ends at the limit, they take a higher priority's room.
        int outranked = Math.max(below, Math.min(below + present.surplusOver(newcomer), limit));
        return outranked == 0 ? 0 : outranked / 2 + 1;
    }

    private static final class Census {
        final int[] priorities;
        final long changes;
        final Map<Member, Integer> counts = new HashMap<>();

        /** For each priority and each count that a tenant has there, the sum of what the others have beyond that. */
        final Map<Integer, Map<Integer, Integer>> surpluses = new HashMap<>();

        Census(List<Member> members, long changes) {
            this.priorities = members.stream().mapToInt(Member::priority).toArray();
            this.changes = changes;
            Arrays.sort(priorities);
            members.forEach(member -> counts.merge(member, 1, Integer::sum));
            counts.keySet().stream()
                    .collect(groupingBy(Member::priority, mapping(counts::get, toList())))
                    .forEach((priority, ofTenants) -> surpluses.put(priority, surplusesAmong(ofTenants)));
        }

        private static Map<Integer, Integer> surplusesAmong(List<Integer> counts) {
            List<Integer> largestFirst = counts.stream().sorted(reverseOrder()).toList();
            Map<Integer, Integer> surpluses = new HashMap<>();
            int sum = 0;
            for (int larger = 0; larger < largestFirst.size(); larger++) {
                int count = largestFirst.get(larger);
                surpluses.put(count, sum - larger * count);
                sum += count;
            }
            surpluses.put(0, sum);
            return surpluses;
        }

        int surplusOver(Member newcomer) {
            return surpluses
                    .getOrDefault(newcomer.priority, Map.of())
                    .getOrDefault(counts.getOrDefault(newcomer, 0), 0);
        }

        int countBelow(int priority) {
            int low = 0;
            int high = priorities.length;
            while (low < high) {
                int middle = (low + high) >>> 1;
                if (priorities[middle] < priority) {
                    low = middle + 1;
                } else {
                    high = middle;
                }
            }
            return low;
        }
    }
}
