package io.fiberboot.fiber;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Creates the algorithms of a manager. One factory may serve many managers. */
@FunctionalInterface
public interface AlgorithmFactory {

    /** Creates one new algorithm for each of a manager's threads. What they share, they share with no other manager. */
    List<? extends Algorithm> create(int threads);

    /**
     * Tells whether unpinned fibers move between carriers. If so, any carrier may be given a fiber that is new or has
     * woken, and idle carriers are woken while {@link Algorithm#hasReadyFibers} is true. If not, a fiber always
     * returns to the carrier that it is attached to.
     */
    default boolean sharesWork() {
        return false;
    }

    /**
     * Tells whether, with shared work, a fiber that another spawns or wakes should go to that one's carrier. Siblings
     * then take it only if they are idle, or now and then. That spares them contention, and loosens the order.
     */
    default boolean keepsWorkNearby() {
        return false;
    }

    /** Returns a factory of algorithms that share nothing. */
    static AlgorithmFactory perThread(Supplier<? extends Algorithm> algorithm) {
        requireNonNull(algorithm, "algorithm");
        return threads -> Stream.generate(algorithm).limit(threads).toList();
    }

    /** Returns a factory that {@linkplain #sharesWork shares work} among the algorithms that the given one creates. */
    static AlgorithmFactory sharing(AlgorithmFactory algorithms) {
        return new SharingFactory(requireNonNull(algorithms, "algorithms"), false);
    }

    /** Like {@link #sharing}, for algorithms that {@linkplain #keepsWorkNearby keep work nearby}. */
    static AlgorithmFactory stealing(AlgorithmFactory algorithms) {
        return new SharingFactory(requireNonNull(algorithms, "algorithms"), true);
    }
}
