package io.fiberboot.fiber;

import java.util.List;

/** Declares that the algorithms of another factory share work. */
record SharingFactory(AlgorithmFactory algorithms, boolean keepsWorkNearby) implements AlgorithmFactory {
    @Override
    public List<? extends Algorithm> create(int threads) {
        return algorithms.create(threads);
    }

    @Override
    public boolean sharesWork() {
        return true;
    }
}
