package io.fiberboot.internal.carrier;

/** Runs the real loop of a {@link ModelCarriers} carrier, step by step. */
final class ModelLoops {
    /** Thrown by a turn that is to last for ever, to let its thread go. */
    private static final class EndlessTurn extends RuntimeException {
        private static final long serialVersionUID = 1L;

        EndlessTurn() {
            super(null, null, false, false);
        }
    }

    private ModelLoops() {}

    @SuppressWarnings("DoNotCallSuggester")
    static void computeForEver() {
        throw new EndlessTurn();
    }

    /** Returns when a turn computes for ever, or the carrier has been taken away. */
    static void run(CarrierLoop loop) {
        try {
            loop.carrier.resumeWork();
            loop.runTurns();
        } catch (EndlessTurn expected) {
            // The carrier stays in that turn.
        }
    }
}
